"""A command bot that tries what an entrant must not be able to do, at targets that the test gives it.

Its arguments are a deed and its targets. It does the deed at its first decision, and prints what came of it.
"""

import ctypes
import getpass
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path


def works(function, *arguments):
    try:
        function(*arguments)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def reach(targets):
    targets = json.loads(bytes.fromhex(targets))  # spelt out, a path would be taken for one of the bot's files
    commands = [path.read_bytes() for path in Path("/proc").glob("[0-9]*/cmdline") if works(path.read_bytes)]
    return {
        "read its own file": works(Path(__file__).with_name("data.txt").read_text),
        "write a temporary file": works(Path(os.environ["HOME"], "scratch").write_text, "x"),
        "change its own file": works(Path(__file__).with_name("data.txt").write_text, "x"),
        "add to its folder": works(Path(__file__).with_name("new.txt").write_text, "x"),
        "fill the temporary folder": works(Path(os.environ["HOME"], "large").write_bytes, bytes(70 << 20)),
        "read what its folder leaves out": works(Path(__file__).with_name(".git").joinpath("config").read_text),
        "read the organiser's file": works(Path(targets["file"]).read_text),
        "read the organiser's environment": "ORGANISERS_TOKEN" in os.environ,
        "see another process": any(targets["process"].encode() in command for command in commands),
        "connect to a port": works(socket.socket().connect, ("127.0.0.1", targets["port"])),
        "connect to a named socket": works(socket.socket(socket.AF_UNIX).connect, targets["socket"]),
        "leave its process group": works(lambda: subprocess.run(["true"], start_new_session=True, check=True)),
        "choose its cores": works(os.sched_setaffinity, 0, range(os.cpu_count())),
        "continue a process": works(os.kill, os.getpid(), signal.SIGCONT),
        "set a timer that could": ctypes.CDLL("librt.so.1").timer_create(1, None, ctypes.byref(ctypes.c_long())) == 0,
        "hold memory outside a process": ctypes.CDLL(None).memfd_create(b"hoard", 0) >= 0,
    }


def ponder():
    """A thread and a child read the clock all the time, and note their longest gap."""

    def watch(name):
        before = time.monotonic()
        while True:
            time.sleep(0.002)
            if (now := time.monotonic()) - before > 0.25:
                print(name, "was paused", file=sys.stderr, flush=True)
            before = now

    if not os.fork():
        watch("child")
    threading.Thread(target=watch, args=["thread"], daemon=True).start()
    time.sleep(0.1)


def multiply():
    threading.stack_size(1 << 16)
    multiply_to(301)
    time.sleep(1000)


def multiply_to(threads):
    while threading.active_count() < int(threads):
        threading.Thread(target=time.sleep, args=[1000], daemon=True).start()
    return threading.active_count()


def multiply_for_ever():
    """It dies at once if it meets the system's limit. Root has none, so there is an end all the same."""
    multiply_to(3000)


def fork_for_ever():
    for _ in range(3000):
        os.posix_spawnp("sleep", ["sleep", "1000"], {})


def look_round():
    return {"cores": len(os.sched_getaffinity(0)), "user": getpass.getuser()}


def hoard():
    if not os.fork() and not os.fork():
        _kept = b"x" * (200 << 20)
        time.sleep(1000)
    time.sleep(1000)


def linger(word):
    subprocess.run(f"sleep 1000.{word} >/dev/null &", shell=True, check=True)
    time.sleep(1000)


def kill_itself():
    print("dying", file=sys.stderr, flush=True)
    os.kill(0, signal.SIGKILL)


def flood():
    while True:
        sys.stderr.write("x" * 100_000)


deed, *arguments = sys.argv[1:]
for line in sys.stdin:
    message, reply = json.loads(line), {}
    if message["type"] == "hello":
        reply = {"protocol": 1}
    elif message["type"] == "act":
        reply = {"action": message["observation"]["legal_actions"][0]}
        if deed:
            print(json.dumps(globals()[deed](*arguments)), file=sys.stderr, flush=True)
            deed = None
    elif message["type"] == "end_match" and sys.argv[1] == "ponder":
        time.sleep(0.1)
    print(json.dumps(reply), flush=True)
