"""The SQLite file: how it is opened, and what its failures mean."""

import os
import shutil
import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from koikoi.engine.errors import InputError
from koikoi.engine.files import replacing
from koikoi.tournament.store import schema

STORE_FILE = "run.sqlite"
_APPLICATION_ID = int.from_bytes(b"KoiK", "big")
_SQLITE_MAGIC = b"SQLite format 3\0"
_UNLOCKED_VFS = "win32-none" if sys.platform == "win32" else "unix-none"
# What SQLite says when it cannot make the two files that go with a write-ahead log.
_NO_ROOM_FOR_LOG = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_FULL")


class StoreError(InputError):
    """A store that cannot be read or written."""


def create(path: Path, config: str) -> None:
    """The file appears whole or not at all."""
    with writing(path), replacing(path) as draft, closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        connection.executescript(f"PRAGMA journal_mode = MEMORY; PRAGMA application_id = {_APPLICATION_ID}")
        schema.prepare(connection)
        schema.upgrade(connection)
        connection.execute("INSERT INTO run VALUES (?, '[]')", [config])
        connection.execute("PRAGMA journal_mode = WAL")


def find(source: Path) -> Path:
    """The store of a run, given its folder or the file itself."""
    try:
        path = source / STORE_FILE if source.is_dir() else source
        if path.is_file():
            return path
        if not source.exists():
            raise StoreError(f"{source} does not exist: name the folder of a run")
        refuse_folder_of_runs(source)
    except OSError as error:
        raise StoreError(f"cannot read {source}: {error.strerror}") from None
    raise StoreError(f"{source} is not the folder of a run: its store, {STORE_FILE}, is missing")


def refuse_existing(folder: Path) -> None:
    if os.path.lexists(folder / STORE_FILE):
        raise StoreError(
            f"{folder} holds a run already: choose another folder, or continue it with `koikoi resume` or --extend"
        )


def refuse_folder_of_runs(folder: Path) -> None:
    """Refuse a folder such as `results`, which is easily named in place of a run within it."""
    if inner := max(folder.glob(f"*/{STORE_FILE}"), default=None):
        raise StoreError(f"{folder} is not a run, but a folder of runs: name one of them, such as {inner.parent}")


def open_to_read(path: Path) -> sqlite3.Connection:
    """The connection sees the run as it is now, whatever is written later."""
    with reading(path):
        # SQLite gives the log's files the store's permissions, so those of a write-protected one would block writers.
        if os.access(path, os.W_OK) or Path(f"{path}-shm").exists():
            try:
                return _connect(path, "mode=rw", "PRAGMA query_only = ON; BEGIN")  # rw, to tidy the log away at the end
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith(_NO_ROOM_FOR_LOG):
                    raise
        # The store or its folder is read-only, or the disk is full. So nobody is writing, and it needs no locks.
        if _has_log(path):
            return _connect(path, f"mode=ro&vfs={_UNLOCKED_VFS}", "BEGIN", exclusive=True)
        return _connect(path, "immutable=1", "BEGIN")


def open_to_write(path: Path) -> sqlite3.Connection:
    if not os.access(path, os.W_OK):
        raise StoreError(f"cannot write to {path}: it is write-protected")
    for suffix in ("-wal", "-shm"):  # another reader may have left them while the store was protected
        with suppress(OSError):
            shutil.copymode(path, f"{path}{suffix}")
    # NORMAL syncs only at checkpoints: a power cut may lose the last batches, but never damages the file.
    with writing(path):
        return _connect(path, "mode=rw", "PRAGMA synchronous = NORMAL")


def file_uri(path: PurePath) -> str:
    """`Path.as_uri` makes a host of the server in a UNC path, which SQLite refuses."""
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"


def _connect(path: Path, options: str, setup: str, *, exclusive: bool = False) -> sqlite3.Connection:
    uri = f"{file_uri(path.absolute())}?{options}"
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    try:
        if exclusive:  # before the first read, so that the log needs no shared memory
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        _check_format(path, connection)
        schema.prepare(connection)
        connection.executescript(setup)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_format(path: Path, connection: sqlite3.Connection) -> None:
    application, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != _APPLICATION_ID:
        raise _foreign(path)
    if version > schema.VERSION:
        raise StoreError(
            f"{path} is from a newer koikoi: its format is version {version}, and this one reads up to "
            f"{schema.VERSION}. Upgrade koikoi"
        )
    # SQLite pads a last page that was cut short. That is right only if the log still has the page.
    is_cut = path.stat().st_size % connection.execute("PRAGMA page_size").fetchone()[0] and not _has_log(path)
    if version < 1 or is_cut:
        raise damaged(path, "it is cut short" if is_cut else "it has no version")


def _has_log(path: Path) -> bool:
    try:
        return Path(f"{path}-wal").stat().st_size > 0
    except FileNotFoundError:
        return False


def is_sqlite(path: Path) -> bool:
    if path.suffix == Path(STORE_FILE).suffix:  # closing a file would drop the process's SQLite locks on it
        return True
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    except OSError as error:
        raise StoreError(f"cannot read {path}: {error.strerror}") from None


def refuse_overwriting(path: Path) -> None:
    """Raise if writing an export or a page to `path` would destroy a store."""
    if path.name.startswith(STORE_FILE) or (os.path.isfile(path) and is_sqlite(path)):
        raise StoreError(f"{path} is a run's store or another database, and is never overwritten: choose another file")


def damaged(path: Path, how: object) -> StoreError:
    return StoreError(f"{path} is damaged ({how}): restore it from a copy, or play the run again")


def _foreign(path: Path) -> StoreError:
    return StoreError(f"{path} is not a koikoi store, or has lost its beginning: name the folder of a run")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Explains what SQLite, or a decoder of its rows, raises."""
    try:
        yield
    except StoreError:
        raise
    except sqlite3.Error as error:
        if (name := getattr(error, "sqlite_errorname", "")) == "SQLITE_NOTADB":
            raise _foreign(path) from None
        if name.startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_IOERR")):
            raise StoreError(f"cannot read {path}: {error}") from None
        raise damaged(path, error) from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, zlib.error) as error:
        raise damaged(path, error) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Explains a failure to write."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(
            f"cannot write to {path}: {cause}. Nothing stored is lost: check that the disk is not full and that "
            "the folder is writable, then " + ("continue with `koikoi resume`" if path.exists() else "start again")
        ) from None
    except sqlite3.DatabaseError as error:
        raise damaged(path, error) from None
