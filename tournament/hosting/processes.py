"""Starting processes so that none is left behind, and ending them with all that they started.

Each leads a process group, which keeps the terminal's Ctrl-C from it. It stays in the caller's session, by which
Linux shares out the processors, so that `nice` holds for it.
"""

import ctypes
import io
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn, TypeAlias

import psutil

Pipe: TypeAlias = "Connection[Any, Any]"

_PR_SET_PDEATHSIG = 1
_WINDOWS_FAULTS = 0xC000_0000  # exit statuses from here on are Windows' kind of fatal signal
_starting = threading.Lock()  # a start changes the whole process for a moment

forks = 0
"""How many forks lie behind this process. To compare it is many times quicker than to ask for the process's number."""


def _count_fork() -> None:
    global forks
    forks += 1


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_count_fork)


def choose_start_method() -> str:
    """Fork, which shares the compiled code, where that is safe, and spawn elsewhere.

    A fork lacks its parent's other threads, and whatever waits for them hangs, as torch does for OpenMP's.
    """
    if chosen := os.environ.get("KOIKOI_START_METHOD"):  # for tests
        return "fork" if chosen == "fork" else "spawn"
    return "fork" if sys.platform == "linux" and not _has_threads() else "spawn"


def _has_threads() -> bool:
    """Whether any other thread would outlast a fork. Those of numpy's OpenBLAS do not: it ends them first."""
    if sys.platform == "linux" and threading.active_count() == 1 and psutil.Process().num_threads() > 1:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            os.waitpid(os.fork() or os._exit(0), 0)
    return psutil.Process().num_threads() > 1


def start(method: str, target: Callable[..., None], *arguments: object) -> tuple[BaseProcess, Pipe]:
    """Run `target(pipe, *arguments)` in a process that dies with this one. Returns it, and the pipe's other end."""
    context: Any = multiprocessing.get_context(method)
    # Daemons, such as Dask's workers, may start no process lest it be orphaned. Ours follow their parent.
    multiprocessing.current_process().daemon = False
    with _starting, _holding_interrupts(method), _leaving_the_caller_alone():
        near, far = context.Pipe()
        with far:
            process = context.Process(target=_enter, args=(target, far, *arguments), name="koikoi", daemon=True)
            process.start()
    return process, near


@contextmanager
def _leaving_the_caller_alone() -> Iterator[None]:
    """Keep a spawn from running the caller's script again, and from fixing the caller's own start method."""
    main, method = sys.modules["__main__"], multiprocessing.get_start_method(allow_none=True)
    spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)  # as of a __main__.py, which is never run again
    try:
        yield
    finally:
        main.__spec__ = spec
        multiprocessing.set_start_method(method, force=True)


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


def _enter(target: Callable[..., None], pipe: Pipe, *arguments: object) -> None:
    global _starting
    _starting = threading.Lock()  # a fork copies it held
    signal.signal(signal.SIGINT, signal.SIG_IGN if sys.platform == "win32" else signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        os.set_inheritable(pipe.fileno(), False)
        os.register_at_fork(after_in_child=pipe.close)  # so that the pipe breaks when this process dies
    multiprocessing.current_process().daemon = False  # a bot may start processes of its own
    _follow_parent()
    target(pipe, *arguments)


def _follow_parent() -> None:
    """Linux can end a process that is stuck in compiled code, and needs no thread, after which forking is unsafe."""
    parent = multiprocessing.parent_process()
    assert parent
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        _take_group_along()
        if os.getppid() == parent.pid:  # or it has died already
            return

    def follow() -> None:
        parent.join()
        exit_with_family()

    threading.Thread(target=follow, daemon=True).start()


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


def outlive_parent_to_clean_up() -> None:
    """When the parent dies, end even descendants that left their group. For a process that runs no bot's code."""
    if sys.platform == "linux":
        signal.signal(signal.SIGTERM, lambda *_: exit_with_family(128 + signal.SIGTERM))
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def exit_with_family(status: int = 0) -> NoReturn:
    _kill_all(family_of(os.getpid()))
    os._exit(status)


def exit_stray_fork(error: BaseException | None = None) -> NoReturn:
    """End a bot's fork that has left the bot's code, and would referee and answer beside its parent."""
    status = error.code if isinstance(error, SystemExit) else error
    os._exit(status if isinstance(status, int) else int(status is not None))


def family_of(leader: int) -> set[psutil.Process]:
    """A process's descendants, and the orphans in its group."""
    family: set[psutil.Process] = set()
    with suppress(psutil.Error):
        family.update(psutil.Process(leader).children(recursive=True))
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if pid != leader == os.getpgid(pid):
                    family.add(psutil.Process(pid))
    return family


def kill(process: BaseProcess) -> None:
    """End a process and its family at once."""
    assert process.pid
    family = family_of(process.pid)
    process.kill()
    _kill_all(family)
    process.join()


def _kill_all(members: set[psutil.Process]) -> None:
    for member in members:
        with suppress(psutil.Error):
            member.kill()


def may_be_from_outside(status: int | None) -> bool:
    """Whether an exit status is one that `kill`, a terminal or the system's memory killer gives."""
    if sys.platform == "win32" or status is None:
        return True
    return -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)


def is_own_exit(status: int | None) -> bool:
    """Whether a process chose to end, and was not ended by a signal or a fault."""
    return status is not None and 0 <= status < _WINDOWS_FAULTS


def describe_exit(status: int | None) -> str:
    if status is None:
        return "stopped answering"
    if status >= _WINDOWS_FAULTS:
        return f"was ended by the fault 0x{status:X}"
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"
