"""Where matches are read from: a run, a record file, or a folder of record files."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.tournament.config.lineup import MAX_MATCHES
from koikoi.tournament.store import STORE_FILE, Store
from koikoi.tournament.store.database import is_sqlite, refuse_folder_of_runs
from koikoi.tournament.store.records.files import WrittenMatch, record_files, written_matches
from koikoi.tournament.store.records.record import MatchRecord
from koikoi.tournament.store.records.stored import StoredRecords


def load_match(source: str | os.PathLike[str], match: int | None = None) -> MatchRecord:
    """A match of a run's folder, of a JSON-lines file or of a KoiKoi-AI file; by default the first."""
    with open_source(source) as opened:
        return opened.match(match)


def iter_matches(source: str | os.PathLike[str], *, player: str | None = None) -> Iterator[MatchRecord]:
    """The matches of a run, a record file or a folder of them, one at a time; or only those of one `player`."""
    with open_source(source, player) as opened:
        yield from opened


@contextmanager
def open_source(source: str | os.PathLike[str], player: str | None = None) -> Iterator["StoredRecords | FileRecords"]:
    if is_run(path := Path(source)):
        with Store.open(path) as store:
            yield StoredRecords(store, player)
    else:
        yield FileRecords(path, player)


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


class FileRecords:
    """A file's matches keep the numbers that they state. Those of a folder of files are counted from 1."""

    def __init__(self, path: Path, player: str | None = None) -> None:
        self._path, self._player = path, player

    def __iter__(self) -> Iterator[MatchRecord]:
        return (each for each in map(WrittenMatch.record, self.numbered()) if self._player in (None, *each.names))

    def match(self, number: int | None = None) -> MatchRecord:
        lowest, highest = MAX_MATCHES, 1
        for written in self.numbered():
            if number in (None, written.number):
                return written.record()
            lowest, highest = min(lowest, written.number), max(highest, written.number)
        held = f"only match {lowest}" if lowest == highest else f"numbers from {lowest} to {highest}"
        raise InputError(f"{self._path} has no match {number}: it has {held}")

    def written(self) -> Iterator[WrittenMatch]:
        for path in record_files(self._path) if self._path.is_dir() else [self._path]:
            yield from written_matches(path)

    def numbered(self) -> Iterator[WrittenMatch]:
        if not self._path.is_dir():
            return self.written()
        return (dataclasses.replace(each, number=number) for number, each in enumerate(self.written(), 1))
