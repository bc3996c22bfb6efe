"""A bot that is not trusted runs under bubblewrap, and is spoken to by the bot protocol alone.

sandbox_view.py has what it can see, and seccomp.py the system calls that it is refused.
"""

import dataclasses
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.copies import moved_to
from koikoi.strategies.loading.environments import environment_of
from koikoi.strategies.loading.loader import LoadedPlayer, command_of, load_player
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.protocol.client import Connection
from koikoi.tournament.hosting import sandbox_view
from koikoi.tournament.hosting.sandbox_view import HOME, SHOWN_VARIABLE
from koikoi.tournament.hosting.seccomp import write_filter

MAX_THREADS = 256
"""In all of a bot's processes together."""

# The watchdog holds a bot to its memory and threads, and names the cause. Linux's limits lie well beyond, since a bot
# that meets one just fails in its own way. They only bound what it can take between two looks.
_LIMITS = (f"--nproc={8 * MAX_THREADS}", "--nofile=1024", "--core=0", "--msgqueue=0")
_SPARE_MEGABYTES = 4 * MAX_THREADS * 8  # Linux counts each thread's whole stack, 8 MB as a rule
_BRIEF_WAIT, _TIMER_SECONDS = 0.001, 0.004
_LEAST_MOVE_TIME = 0.5  # below which the 5 ms that a bot may run on would be more than a hundredth of its rival's move
_NAMESPACES = ("--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "koikoi", "--cap-drop", "ALL")


@cache
def require_sandbox() -> None:
    """Raise an `InputError` unless a sandbox really starts here."""
    if sys.platform != "linux":
        raise InputError("--isolate needs Linux, with bubblewrap: use a virtual machine, or a Dask worker on Linux")
    if not shutil.which("bwrap"):
        raise InputError("--isolate needs bubblewrap 0.8 or later: install it, as with `apt install bubblewrap`")
    with _launch(["true"], [], None, stderr=subprocess.PIPE) as trial:
        said = trial.communicate()[1].decode(errors="replace").strip()
    if trial.returncode:
        raise InputError(
            f"--isolate cannot start a sandbox here ({said}). It needs bubblewrap 0.8 or later, util-linux's "
            "prlimit, and permission to make user namespaces, which a container or AppArmor may withhold"
        )


def run_sandboxed(
    command: Sequence[str],
    *,
    readable: Iterable[Path] = (),
    writable: Iterable[Path] = (),
    seconds: float | None = None,
) -> "subprocess.CompletedProcess[bytes]":
    """As `subprocess.run` with its output captured, in a sandbox that also holds these paths, under their own names."""
    require_sandbox()
    view = [*sandbox_view.bind(*readable), *sandbox_view.bind(*writable, writable=True), "--chdir", "/tmp"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with _launch(command, view, None, **streams) as process:
        try:
            printed, said = process.communicate(timeout=seconds)
        finally:
            process.kill()
    return subprocess.CompletedProcess(command, process.returncode, printed, said)


def load_isolated(spec: PlayerSpec, megabytes: int | None, move_time: float | None) -> LoadedPlayer:
    """As `load_player`, with none of the bot's code run outside its sandbox."""
    inside = moved_to(spec, HOME)
    directory = inside.directory if Path(inside.directory).is_relative_to(HOME) else str(HOME)
    try:
        environment = sandbox_view.bind(environment_of(spec, run_sandboxed)) if spec.requirements else []
        command = command_of(dataclasses.replace(inside, directory=spec.directory, files=spec.files)).command
        view = sandbox_view.own_files(spec)
        view += environment
        view += sandbox_view.kernel_cache() if spec.form != Form.COMMAND else []
    except InputError as error:
        raise InputError(f"cannot load {spec.name}: {error}") from None
    if os.sep not in command[0] and not shutil.which(command[0], path=sandbox_view.environment()["PATH"]):
        raise InputError(
            f"cannot load {spec.name}: the sandbox has no program {command[0]!r}. If it is installed outside /usr, "
            f"name its folder in {SHOWN_VARIABLE}"
        )
    view += ["--dir", directory, "--chdir", directory]
    return load_player(spec, IsolatedConnection(command, view, megabytes, move_time))


class IsolatedConnection(Connection):
    """The bot's processes are paused between its moves, so that it can neither ponder nor slow its rival.

    A pause costs more than a quick move. So while it is asked again at once, a timer pauses it only if a wait drags on.
    """

    def __init__(
        self, command: Sequence[str], view: Sequence[str], megabytes: int | None, move_time: float | None
    ) -> None:
        super().__init__(command, HOME)
        self._view, self._megabytes = view, megabytes
        self._brief = _BRIEF_WAIT if (move_time or math.inf) >= _LEAST_MOVE_TIME else 0.0
        self._answered, self._is_paused, self._is_timed = -math.inf, False, False
        self.may_run_on = False
        """Whether the timer can be relied on. Its handler must wait for any compiled code in this process."""
        signal.signal(signal.SIGALRM, self._on_timer)

    def exchange(self, kind: str, message: bytes) -> bytes:
        answered, self._answered = self._answered, math.inf  # from here on, the timer leaves it alone
        waited = time.monotonic() - answered
        if self._is_paused:
            self._set_paused(False)
        reply = Connection.exchange(self, kind, message)
        if waited >= self._brief or not self.may_run_on:
            self._set_paused(True)
        elif not self._is_timed:
            self._is_timed = True
            signal.setitimer(signal.ITIMER_REAL, _TIMER_SECONDS, _TIMER_SECONDS)
        self._answered = time.monotonic()
        return reply

    def close(self) -> None:
        self._set_paused(False)
        self._answered = -math.inf
        super().close()

    def _start(self) -> "subprocess.Popen[bytes]":
        return _launch(self._command, self._view, self._megabytes, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _on_timer(self, *_: object) -> None:
        if self._is_timed and time.monotonic() - self._answered > self._brief:
            self._set_paused(True)

    def _set_paused(self, is_paused: bool) -> None:
        if self._is_timed:
            signal.setitimer(signal.ITIMER_REAL, 0)
        self._is_paused, self._is_timed = is_paused, False
        if self._process and self._process.returncode is None:  # until it is reaped, the group is still its own
            os.killpg(self._process.pid, signal.SIGSTOP if is_paused else signal.SIGCONT)


def _launch(
    command: Sequence[str], view: Sequence[str], megabytes: int | None, **streams: Any
) -> "subprocess.Popen[bytes]":
    limits = [*_LIMITS, f"--data={(2 * megabytes + _SPARE_MEGABYTES) << 20}"] if megabytes else _LIMITS
    program = str(sandbox_view.without_dots(Path(command[0]))) if Path(command[0]).is_absolute() else command[0]
    with tempfile.TemporaryFile() as rules, tempfile.TemporaryFile() as users:
        write_filter(rules)
        users.write(f"bot:x:{os.getuid()}:{os.getgid()}::/tmp:/bin/sh\n".encode())  # many libraries ask who runs them
        rules.seek(0)
        users.seek(0)
        words = [str(shutil.which("bwrap")), *_NAMESPACES, "--die-with-parent", "--seccomp", str(rules.fileno())]
        words += [*sandbox_view.system(), "--ro-bind-data", str(users.fileno()), "/etc/passwd", *view]
        words += ["--remount-ro", "/", "--", "prlimit", *limits, "--", program, *command[1:]]
        process = subprocess.Popen(
            words,
            cwd="/",
            env=sandbox_view.environment(),
            pass_fds=[rules.fileno(), users.fileno()],
            start_new_session=True,  # which takes the terminal away, and makes a process group that it cannot leave
            **streams,
        )
    with suppress(OSError):  # a new session would otherwise escape the caller's `nice`
        Path(f"/proc/{process.pid}/autogroup").write_text(str(os.nice(0)))
    return process
