"""Entrants that try what isolation forbids, against files, processes and listeners that the tests set up."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import uuid
from operator import methodcaller
from pathlib import Path

import psutil
import pytest

from koikoi import InputError
from koikoi.cli import main
from koikoi.strategies.loading import environments
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.hosting import output, resources, sandbox, sandbox_view, watchdog
from koikoi.tournament.hosting.config import HostConfig
from tests.strategies.players.bots import wheel, write
from tests.tournament.running.support import Command, needs_sandbox, one_pair, reasons, supervising, wait_for

pytestmark = needs_sandbox

SLOW = """
import json, sys, time
pause = 0.3
for line in sys.stdin:
    message = json.loads(line)
    legal = message.get("observation", {}).get("legal_actions")
    if legal and message["observation"]["turn"] > 1:
        time.sleep(pause)
        pause = 0
    print(json.dumps({"action": legal[0]} if legal else {"protocol": 1}), flush=True)
"""
SERVED = """
import koikoi
from pathlib import Path

try:
    Path({mark!r}).write_text("its code ran outside")
except OSError:
    pass

class Bot(koikoi.Strategy):
    def act(self, obs):
        if obs.seat == 1:
            raise ValueError("no move")
        return obs.legal_actions[self.rng.integers(len(obs.legal_actions))]
"""


@pytest.fixture(autouse=True)
def _log_output(caplog):
    caplog.set_level("INFO", "koikoi.run")


def entrant(name, *words, source=None):
    Path(name).mkdir(exist_ok=True)
    Path(name, "main.py").write_text(source or Path(__file__).with_name("intruder.py").read_text())
    Path(name, "bot.toml").write_text(f"command = {json.dumps(shlex.join(['python', '-S', 'main.py', *words]))}")
    return f"{name}/"


def play(*players, side=0, isolate=True, **limits):
    """One match, or with `side=None` a pair. The host is closed again."""
    with supervising(*players, isolate=isolate, **limits) as host:
        return host.play(one_pair(*players, side=side))


@pytest.mark.parametrize("isolate", [False, True])
def test_an_entrant_reaches_nothing_that_a_trusted_bot_does(isolate, caplog, monkeypatch, tmp_path):
    monkeypatch.setenv("ORGANISERS_TOKEN", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for file in map(Path, ("ann/data.txt", "ann/.git/config", "private.txt")):
        file.parent.mkdir(exist_ok=True)
        file.write_text("text")
    name = uuid.uuid4().hex
    with (
        socket.create_server(("127.0.0.1", 0)) as port,
        socket.create_server(f"\0{name}", family=socket.AF_UNIX),
        subprocess.Popen([name], executable="cat", stdin=subprocess.PIPE),
    ):
        targets = {
            "file": str(tmp_path / "private.txt"),
            "process": name,
            "port": port.getsockname()[1],
            "socket": f"\0{name}",
        }
        played = play(entrant("ann", "reach", json.dumps(targets).encode().hex()), "random", isolate=isolate)
    assert not played.forfeits
    tried = json.loads(caplog.messages[0].removeprefix("ann: "))
    allowed = {"read its own file", "write a temporary file"} if isolate else set(tried)
    assert {deed for deed in tried if tried[deed]} == allowed


def test_an_entrant_is_paused_while_its_opponent_thinks(caplog):
    assert not play(entrant("ann", "ponder"), entrant("bob", source=SLOW)).forfeits
    assert ("thread was paused" in caplog.text, "child was paused" in caplog.text) == (True, True)


@pytest.mark.parametrize("is_built_in", [False, True])
def test_no_pause_is_left_to_a_timer_that_a_compiled_opponent_would_hold_up(is_built_in, caplog, monkeypatch):
    monkeypatch.setenv("KOIKOI_START_METHOD", "fork")
    monkeypatch.setattr(sandbox, "_BRIEF_WAIT", 60.0)
    monkeypatch.setattr(signal, "setitimer", lambda *_: print("timer set"))
    ann, bob = (entrant(name, source=SLOW.replace("0.3", "0")) for name in ("ann", "bob"))
    assert not play(ann, "random" if is_built_in else bob, move_time=20).forfeits
    assert ("timer set" in caplog.text) != is_built_in


def test_memory_is_capped_for_all_of_its_processes():
    assert reasons(play(entrant("ann", "hoard"), "random", memory=100, move_time=20)) == [(0, "out of memory")]


@pytest.mark.parametrize("deed", ["multiply", "multiply_for_ever", "fork_for_ever"])
def test_threads_and_processes_are_capped_and_named_as_the_cause(deed):
    assert reasons(play(entrant("ann", deed), "random", move_time=20)) == [(0, "too many threads")]


def test_an_entrants_threads_are_counted_from_its_first_move(monkeypatch):
    monkeypatch.setattr(resources, "_SECONDS_BETWEEN_SEARCHES", 1000)
    assert reasons(play(entrant("ann", "multiply"), "random", move_time=20)) == [(0, "too many threads")]


def test_linux_leaves_room_for_the_watchdog_to_count_threads_under_a_low_memory_limit(monkeypatch, caplog):
    monkeypatch.setattr(watchdog, "MAX_THREADS", 10_000)
    ann = entrant("ann", "multiply_to", str(3 * sandbox.MAX_THREADS))
    assert not play(ann, "random", memory=100, move_time=20).forfeits
    assert caplog.messages == [f"ann: {3 * sandbox.MAX_THREADS}"]


def test_an_entrant_has_one_core_and_a_user_name(caplog):
    assert not play(entrant("ann", "look_round"), "random").forfeits
    assert json.loads(caplog.messages[0].removeprefix("ann: ")) == {"cores": 1, "user": "bot"}


def test_workers_claim_different_cores_while_there_are_any(monkeypatch):
    cores = {os.getpid() << 10, (os.getpid() << 10) + 1}  # which no other test claims
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores)
    claims = [resources.claim_core() for _ in range(3)]
    claims[1][1].close()
    claims.append(resources.claim_core())
    for _, claim in claims:
        claim.close()
    assert [core for core, _ in claims] == [min(cores), max(cores)] * 2


def test_a_python_without_memfd_that_was_started_by_a_path_with_dots_runs_inside(tmp_path):
    script = "import os, sys; vars(os).pop('memfd_create', 0)\n"
    script += "from koikoi.tournament.hosting.sandbox import run_sandboxed\n"
    script += "print(run_sandboxed([sys.executable, '-c', 'import koikoi, psutil; print(1)']))"
    done = subprocess.run([tmp_path / os.path.relpath(sys.executable), "-c", script], capture_output=True, text=True)
    assert "returncode=0, stdout=b'1" in done.stdout, done.stderr


def test_a_command_in_a_sandbox_writes_only_where_it_may_and_ends_on_time(tmp_path):
    given, taken = write("given/file", "text").parent.absolute(), write("taken/other").parent.absolute()
    script = f"cp {given}/file {taken}; touch {given}/new {tmp_path}/new"
    assert sandbox.run_sandboxed(["sh", "-c", script], readable=[given], writable=[taken]).returncode == 1
    assert (Path("taken/file").read_text(), list(Path().rglob("new"))) == ("text", [])
    with pytest.raises(subprocess.TimeoutExpired):
        sandbox.run_sandboxed(["sleep", "1000"], seconds=0.1)


def test_time_and_output_are_capped(caplog):
    assert reasons(play("random", entrant("ann", "flood"), move_time=0.3)) == [(1, "timeout")]
    assert "the rest is dropped" in caplog.text
    assert sum(map(len, caplog.messages)) < 2 * output.MAX_PRINTED_BYTES


def test_an_entrant_that_kills_itself_gets_no_second_try_at_the_deal(caplog):
    assert reasons(play(entrant("ann", "kill_itself"), "random")) == [(0, "protocol error")]
    assert caplog.messages.count("ann: dying") == 1


def test_nothing_that_it_starts_outlives_even_a_killed_worker():
    def sleepers():
        return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", f"1000.{word}"]]

    word, log = os.getpid(), []
    matches = one_pair(entrant("ann", "linger", str(word)), "random")
    with ExecutorConfig(workers=1).open(HostConfig(isolate=True), sink=log.append) as executor:
        executor.submit(methodcaller("play", matches))
        wait_for(lambda: executor.collect(0) or (log and sleepers()))
        os.kill(log[0].process, signal.SIGKILL)
        wait_for(lambda: not sleepers(), 10)


def test_a_python_entrant_is_imported_only_inside_and_plays_as_it_does_outside(tmp_path):
    Path("ann").mkdir()
    Path("ann/bot.py").write_text(SERVED.format(mark=str(tmp_path / "mark")))
    inside = play("ann/", "greedy", side=None)
    assert not Path("mark").exists()
    assert list(inside.forfeits) == [1]
    assert re.findall(r'File "(.*)", line (\d+)', inside.forfeits[1].detail) == [("/bot/bot.py", "13")]
    assert play("ann/", "greedy", isolate=False).results[0].tobytes() == inside.results[0].tobytes()
    assert Path("mark").exists()


def test_what_a_wheel_runs_as_python_starts_is_run_only_inside(monkeypatch, tmp_path):
    monkeypatch.setattr(environments, "cache_root", lambda: tmp_path / "cache")
    wheel("ann", 1, files={"toy.pth": f"import os; os.mkdir({str(tmp_path / 'mark')!r})"})
    write("ann/needs.txt", "--no-index\ntoy")
    write("ann/bot.toml", 'command = "python main.py"\nrequirements = "needs.txt"')
    write("ann/main.py", "import toy" + SLOW.replace("time.sleep(pause)", "sys.exit('last words')"))
    for isolate in (True, False):
        assert "last words" in play("ann/", "random", isolate=isolate).forfeits[0].detail
        assert Path("mark").exists() != isolate


def test_an_entrant_is_shown_our_compiled_code_and_no_other_bots(monkeypatch, tmp_path):
    monkeypatch.setattr(sandbox_view, "cache_folder", lambda: tmp_path / "engine")
    for place in ("engine/core_1/ours.nbc", "engine/bot_2/ann_3/theirs.nbc", "engine/numba_bots_4/theirs.nbc"):
        write(place)
    search = ["find", "/kernels", "/tmp", "-name", "*.nbc", "-printf", "%f "]
    with sandbox._launch(search, sandbox_view.kernel_cache(), None, stdout=subprocess.PIPE) as found:
        assert set(found.stdout.read().split()) == {b"ours.nbc"}


def test_an_isolated_check_quotes_what_was_printed_once(capsys):
    failing = SLOW.replace("time.sleep(pause)", "sys.exit('last words')")
    assert main(["check", entrant("ann", source=failing), "--isolate", "--matches", "2"]) == 1
    assert capsys.readouterr().out.count("last words") == 1


def test_a_program_that_the_sandbox_lacks_is_named_with_the_remedy():
    Path("ann").mkdir()
    Path("ann/bot.toml").write_text('command = "no-such-interpreter"')
    assert "KOIKOI_SANDBOX_PATHS" in play("ann/", "random").forfeits[0].detail


@pytest.mark.parametrize(
    ("script", "message"), [(None, "apt install bubblewrap"), ("echo denied >&2; exit 1", "denied")]
)
def test_without_a_working_sandbox_one_message_comes_before_anything_is_compiled(script, message, monkeypatch):
    if script:
        write("bwrap", f"#!/bin/sh\n{script}").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    monkeypatch.setenv("KOIKOI_CACHE_DIR", "empty")
    with Command("tournament", entrant("ann"), "greedy", "--isolate") as runner:
        (said,) = runner.communicate()[1].splitlines()
    assert (runner.returncode, message in said, list(Path("empty").rglob("*.nbc"))) == (2, True, [])


def test_an_isolated_run_cannot_be_debugged_or_lie_where_bots_can_read_it():
    with pytest.raises(InputError, match="cannot play an isolated run"):
        ExecutorConfig(debug=True).open(HostConfig(isolate=True))
    with pytest.raises(InputError, match="isolated bots can read"):
        sandbox_view.require_hidden(Path(sys.executable).parent / "run")
