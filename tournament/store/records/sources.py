"""Where matches are read from: a run, a record file, or a folder of record files."""

import os
from collections.abc import Iterator
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.tournament.store import STORE_FILE, Store
from koikoi.tournament.store.database import is_sqlite, refuse_folder_of_runs
from koikoi.tournament.store.records.files import WrittenMatch, numbered_matches, record_files
from koikoi.tournament.store.records.record import MatchRecord
from koikoi.tournament.store.records.stored import StoredRecords


def load_match(source: str | os.PathLike[str], match: int | None = None) -> MatchRecord:
    """A match of a run's folder, of a JSON-lines file or of a KoiKoi-AI file; by default the first."""
    if is_run(path := Path(source)):
        with Store.open(path) as store:
            return StoredRecords(store).match(match)
    numbers = set()
    for written in numbered_matches(path):
        if match in (None, written.number):
            return written.record()
        numbers.add(written.number)
    held = f"only match {min(numbers)}" if len(numbers) == 1 else f"numbers from {min(numbers)} to {max(numbers)}"
    raise InputError(f"{path} has no match {match}: it has {held}")


def iter_matches(source: str | os.PathLike[str], *, player: str | None = None) -> Iterator[MatchRecord]:
    """The matches of a run, a record file or a folder of them, one at a time; or only those of one `player`."""
    if is_run(path := Path(source)):
        with Store.open(path) as store:
            yield from StoredRecords(store, player)
    else:
        yield from (each for each in map(WrittenMatch.record, numbered_matches(path)) if player in (None, *each.names))


def is_run(path: Path) -> bool:
    """Whether a source is a run, and not records. Raises if it is neither."""
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist: name a run's folder or a record file")
        if path.is_file():
            return is_sqlite(path)
        if not path.is_dir():
            raise InputError(f"{path} is not a regular file: save the records to one first")
        if (path / STORE_FILE).exists():
            return True
        if record_files(path):
            return False
        refuse_folder_of_runs(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    raise InputError(f"{path} holds no matches: a run's {STORE_FILE} is missing, and so is any .json or .jsonl")
