"""Writing a run out, as CSV or as JSON lines."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import TextIO

from koikoi.engine.errors import InputError
from koikoi.tournament.store import Store
from koikoi.tournament.store.database import refuse_overwriting
from koikoi.tournament.store.records.csv_table import write_csv
from koikoi.tournament.store.records.stored_lines import stored_lines


def export(store: Store, format: str, file: TextIO) -> None:
    if format == "csv":
        write_csv(store, file)
    else:
        file.writelines(stored_lines(store))


def export_to_file(store: Store, format: str, path: Path) -> None:
    refuse_overwriting(path)
    # Excel reads UTF-8 only after a byte-order mark, which some other readers trip on.
    marked = format == "csv" and not "".join(store.config.names).isascii()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            _replacing(path) as draft,
            draft.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file,
        ):
            export(store, format, file)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A draft that becomes `path` once it is whole. A link, a pipe or a device is written to as it is."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        yield path
        return
    draft = path.with_name(f".koikoi-{token_hex(4)}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
