"""Starting processes so that none is left behind, and ending them with all that they started.

On POSIX a worker leads a session, and each of its players' processes leads a group within it.
"""

import ctypes
import io
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn, TypeAlias

import psutil

from koikoi.engine.errors import unknown

Line: TypeAlias = "Connection[Any, Any]"

_START_METHODS = ("spawn",) if sys.platform == "win32" else ("fork", "spawn")
_PARENT_CHECK_SECONDS = 0.05
_PR_SET_PDEATHSIG = 1
_starting = threading.Lock()


def choose_start_method() -> str:
    """Fork, which shares the compiled code, where that is safe and the caller has not asked for another way."""
    if chosen := os.environ.get("KOIKOI_START_METHOD", "").strip().lower():
        if chosen not in _START_METHODS:
            raise unknown("KOIKOI_START_METHOD", chosen, _START_METHODS)
        return chosen
    asked_to_spawn = multiprocessing.get_start_method(allow_none=True) == "spawn"
    return "fork" if sys.platform == "linux" and not asked_to_spawn else "spawn"


def start(method: str, target: Callable[..., None], *arguments: object) -> tuple[BaseProcess, Line]:
    """Run `target(line, *arguments)` in a new process. Returns the process and the other end of its line."""
    context: Any = multiprocessing.get_context(method)
    # Daemons, such as Dask's workers, may start no process lest it be orphaned. Ours follow their parent.
    multiprocessing.current_process().daemon = False
    # One at a time, or a fork in another thread would inherit the far end, and hide this process's death.
    with _starting, _holding_interrupts(method):
        near, far = context.Pipe()
        process = context.Process(target=_enter, args=(target, far, *arguments), name="koikoi", daemon=True)
        process.start()
        far.close()
    return process, near


@contextmanager
def _holding_interrupts(method: str) -> Iterator[None]:
    """A new process inherits the mask, so that Ctrl-C cannot make it print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    if method == "spawn":
        resource_tracker.ensure_running()  # its first start clears the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _enter(target: Callable[..., None], *arguments: object) -> None:
    global _starting
    _starting = threading.Lock()  # a fork copies it held
    signal.signal(signal.SIGINT, signal.SIG_IGN if sys.platform == "win32" else signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    multiprocessing.current_process().daemon = False  # a bot may start processes of its own
    target(*arguments)


def lead_session() -> None:
    """Leave the terminal's Ctrl-C to the parent, and take every descendant along when the parent dies."""
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=_follow_parent, daemon=True).start()


def keep_from_children(line: Line) -> None:
    """Have every fork close its copy, so that the line breaks when this process dies."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=line.close)


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and (sys.platform == "win32" or os.getppid() == parent.pid):
        time.sleep(_PARENT_CHECK_SECONDS)
    end_session()


def end_session() -> NoReturn:
    _kill(_descendants(os.getpid()) + followers(os.getpid()))
    os._exit(0)


def end_stray_fork(error: BaseException | None = None) -> NoReturn:
    """For a bot's fork that has left the bot's code, and would referee and answer beside its parent."""
    status = error.code if isinstance(error, SystemExit) else error
    os._exit(status if isinstance(status, int) else int(status is not None))


def lead_group() -> None:
    """Mark this process's descendants as its own. On Linux, die with the parent even while stuck in compiled code."""
    if sys.platform != "win32":
        os.setpgid(0, 0)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        _take_group_along()
    parent = multiprocessing.parent_process()
    if sys.platform != "win32" and parent and os.getppid() != parent.pid:
        os._exit(0)


def _take_group_along() -> None:
    """Have Linux kill this process's group when it dies, for nobody may be left to do so.

    It holds both ends of a pipe. Whichever its death closes first, the other's owner is sent the signal.
    """
    if sys.platform == "linux":
        import fcntl

        for end in os.pipe():
            fcntl.fcntl(end, fcntl.F_SETOWN, -os.getpid())
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
            os.register_at_fork(after_in_child=io.FileIO(end).close)  # or a fork would hold it open


def followers(leader: int) -> list[psutil.Process]:
    """The rest of a group or a session, found even after its leader's death. Windows has only descendants."""
    if sys.platform == "win32":
        return _descendants(leader)
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid != leader and leader in (os.getpgid(pid), os.getsid(pid)):
                members.append(psutil.Process(pid))
    return members


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill(process: BaseProcess) -> None:
    """End a process and its family at once."""
    assert process.pid
    descendants = _descendants(process.pid) if process.is_alive() else []  # some may have left its group
    process.kill()
    _kill(descendants)
    process.join()
    _kill(followers(process.pid))


def _kill(members: list[psutil.Process]) -> None:
    for member in members:
        with suppress(psutil.Error):
            member.kill()


def may_be_from_outside(status: int | None) -> bool:
    """Whether an exit status is one that `kill`, a terminal or the system's memory killer gives."""
    if sys.platform == "win32" or status is None:
        return True
    return -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)


def describe_exit(status: int | None) -> str:
    if status is None:
        return "stopped answering"
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"
