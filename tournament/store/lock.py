"""One writer to a run. The operating system releases the lock of a process that dies."""

from contextlib import ExitStack
from pathlib import Path

from koikoi.tournament.store.database import StoreError

LOCK_FILE = "run.lock"
_PATIENCE_SECONDS = 2.0  # a killed runner's forked workers share its lock until they notice and exit


def hold(folder: Path) -> ExitStack:
    """Lock the run until the result is closed."""
    import filelock  # slow to import, and readers need no lock

    held = ExitStack()
    try:
        held.enter_context(filelock.FileLock(folder / LOCK_FILE, timeout=_PATIENCE_SECONDS, thread_local=False))
    except filelock.Timeout:
        raise StoreError(f"another process holds the run {folder}: wait until it ends, or stop it") from None
    except OSError as error:
        raise StoreError(f"cannot write to {folder}: {error.strerror}") from None
    return held
