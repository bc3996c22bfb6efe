"""Bots that misbehave on purpose. Each plays the first legal action when it behaves."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

from koikoi import Strategy


def hang_in_compiled_code():
    ctypes.PyDLL(None).sleep(1000)  # keeps the interpreter's lock, so no thread or signal handler can run


def hog_memory():
    hoard = [b"x" * (16 << 20) for _ in range(10)]
    time.sleep(1000)
    return hoard


DEEDS = {
    "raise": lambda: 1 / 0,
    "interrupt": lambda: signal.default_int_handler(signal.SIGINT, None),
    "illegal": lambda: "pass",
    "slow": lambda: time.sleep(0.3),
    "hang": lambda: time.sleep(1000),
    "hang-compiled": hang_in_compiled_code,
    "sys-exit": sys.exit,
    "exit": lambda: os._exit(3),
    "segfault": lambda: ctypes.string_at(0),
    "suicide": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "memory": hog_memory,
}
MATCHES = Counter()  # by process, since a fork inherits it from a debug run


class First(Strategy):
    def act(self, obs):
        return obs.legal_actions[0]


class Dice(Strategy):
    def __init__(self, pause: float = 0.0):
        self.pause = pause

    def start_match(self, obs):
        time.sleep(self.pause)

    def act(self, obs):
        return obs.legal_actions[self.rng.integers(len(obs.legal_actions))]


class Faulty(Strategy):
    """Does its deed in the matches in which it has seat 0, with the chance `rate`."""

    def __init__(self, deed: str, when: str = "act", rate: float = 1.0):
        self.deed, self.when, self.rate, self.is_due = DEEDS[deed], when, rate, False

    def start_match(self, obs):
        self.is_due = obs.seat == 0 and self.rng.random() < self.rate

    def act(self, obs):
        return (self.when == "act" and self.is_due and self.deed()) or obs.legal_actions[0]

    def end_match(self, obs):
        if self.when == "end_match" and self.is_due:
            self.deed()


class BadConstructor(First):
    made = 0

    def __init__(self):
        BadConstructor.made += 1
        if BadConstructor.made > 1:  # loading makes the first
            time.sleep(1000)


class AlwaysHangs(Strategy):
    def act(self, obs):
        time.sleep(1000)


class Saboteur(First):
    """Leaves a thread that does the deed once a `Victim` is thinking."""

    def __init__(self, deed: str):
        self.deed = DEEDS[deed]

    def start_match(self, obs):
        if obs.seat == 0:
            threading.Thread(target=self.lurk, daemon=True).start()

    def lurk(self):
        while not Path("victim-thinks").exists():
            time.sleep(0.01)
        Path("victim-thinks").unlink()
        self.deed()


class Victim(First):
    def end_round(self, obs):
        if obs.seat == 1:
            Path("victim-thinks").touch()
            time.sleep(20)


class Thinker(Dice):
    """While HOLD_FILE exists, the tenth match of a process waits, with a child, and says so in a file."""

    def start_round(self, obs):
        MATCHES[os.getpid()] += obs.month == 1
        hold = Path(os.environ["HOLD_FILE"])
        if MATCHES[os.getpid()] == 10 and hold.exists():
            child = subprocess.Popen(["sleep", "1000"])
            hold.with_name(f"thinking-{os.getppid()}-{os.getpid()}-{child.pid}").touch()
            hang_in_compiled_code()


class Noisy(First):
    def start_match(self, obs):
        print("to stdout \x1b[31m")
        os.write(2, b"to descriptor 2\n")
        logging.getLogger("bot").warning("to a logger")
        os.write(1, b"spam\n" * 200_000)


class SlowStarter(First):
    @classmethod
    def load(cls):
        time.sleep(0.5)


class LateCompiler(First):
    function = None

    def act(self, obs):
        if LateCompiler.function is None:
            import numba.extending

            def zero():
                """Takes the compiler longer than a move may."""

            numba.extending.overload(zero)(lambda: time.sleep(0.8) or (lambda: 0))
            LateCompiler.function = numba.njit(lambda: zero())
        return obs.legal_actions[LateCompiler.function()]


class Diarist(First):
    """Prints the calls that it gets."""

    def start_match(self, obs):
        self.calls = ["start_match"]

    def start_round(self, obs):
        self.calls.append(f"start_round:{obs.month}")

    def end_round(self, obs):
        self.calls.append(f"end_round:{obs.month}")

    def end_match(self, obs):
        print(*self.calls, f"end_match:{obs.seat}:{obs.outcome.score}:{obs.time_limit}")


class Forker(First):
    """Its forks come back into the caller's code: by returning, and by `sys.exit`."""

    @classmethod
    def load(cls):
        if child := os.fork():
            os.waitpid(child, 0)

    def start_match(self, obs):
        self.load()
        if not (child := os.fork()):
            sys.exit(3)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3


class Counted(First):
    """Says when it is loaded, and plays the legal action with this `index`."""

    def __init__(self, index: int = 0):
        self.index = index

    @classmethod
    def load(cls):
        print("loaded")

    def act(self, obs):
        return obs.legal_actions[self.index]


class Sharer(First):
    """Holds 60 MB, and forks four children that take `megabytes` more each. Its first match lasts a while."""

    def __init__(self, megabytes: int):
        self.megabytes = megabytes

    def start_match(self, obs):
        if not hasattr(Sharer, "table"):
            Sharer.table = b"x" * (60 << 20)
            for _ in range(4):
                if not os.fork():
                    self.own = b"y" * (self.megabytes << 20)
                    time.sleep(1000)
            time.sleep(1000 if self.megabytes else 0.6)


class Waiter(First):
    """While HOLD_FILE exists it stays in a decision, and says so in a file."""

    def act(self, obs):
        hold = Path(os.environ["HOLD_FILE"])
        if hold.exists():
            hold.with_name(f"thinking-{os.getppid()}-{os.getpid()}").touch()
        while hold.exists():
            time.sleep(0.002)
        return obs.legal_actions[0]
