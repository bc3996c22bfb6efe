"""Writing a file whole or not at all, and locking one against other processes."""

import errno
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from koikoi.engine.errors import InputError

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_NAME_KEPT = 48  # in a draft's name, which must fit wherever the file's does


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once the block ends without an error.

    Its folder is made, a link is followed, and an old file's permissions are kept. A pipe or a device is written to
    as it is.
    """
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"{target.name[:_NAME_KEPT]}.{token_hex(4)}{_draft_suffix(target)}")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # there may be no old file, and FAT has no permissions
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _draft_suffix(target: Path) -> str:
    return f"-{zlib.crc32(os.fsencode(target.name)):08x}.part"


def remove_drafts(path: Path) -> None:
    """Delete what a process that was killed while `replacing` this file left. Nobody else may be writing it."""
    target = Path(os.path.realpath(path))
    for draft in target.parent.glob(f"*{_draft_suffix(target)}"):
        draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Replace a file by `text`, in UTF-8 and with its line ends as they are."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def lock(path: Path, what: str, timeout: float) -> ExitStack:
    """Hold the lock file `path`, which guards `what`, until the result is closed or the process dies."""
    import filelock  # slow to import, and most commands need no lock

    held, advice = ExitStack(), "wait until it ends, or stop it"
    try:
        try:
            held.enter_context(filelock.FileLock(path, timeout=timeout, thread_local=False, fallback_to_soft=False))
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
            # Here a file's existence is the lock. It cannot be `path`, which flock's users leave behind.
            marker = path.with_suffix(".pid")
            advice += f". If none is running, on any machine, delete {marker}"
            held.enter_context(filelock.SoftFileLock(marker, timeout=timeout, thread_local=False))
    except filelock.Timeout:
        raise InputError(f"another process holds {what}: {advice}") from None
    except OSError as error:
        raise InputError(f"cannot write to {path.parent}: {error.strerror}") from None
    return held
