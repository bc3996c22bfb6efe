"""Record files: which format one is, and what is wrong with one that is neither."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from koikoi.engine.errors import InputError, check_range
from koikoi.tournament.config.lineup import MAX_MATCHES
from koikoi.tournament.store.records import jsonl, koikoi_ai
from koikoi.tournament.store.records.fields import Fields
from koikoi.tournament.store.records.json_stream import at_line, json_values, not_a_record
from koikoi.tournament.store.records.record import MatchRecord

_SUFFIXES = (".json", ".jsonl")


@dataclass(frozen=True)
class WrittenMatch:
    """A match in a file, not yet played through."""

    path: Path
    line: int
    number: int
    document: Fields
    format: ModuleType

    def rebuild(self) -> MatchRecord:
        """Raises `MismatchError` where the engine disagrees."""
        with _damage(self.path, self.line):
            record: MatchRecord = self.format.read(self.document, self.number)
            return record

    def names(self) -> tuple[str, str]:
        with _damage(self.path, self.line):
            names: tuple[str, str] = self.format.read_names(self.document)
            return names

    def is_forfeited(self) -> bool:
        with _damage(self.path, self.line):
            return self.document.optional("forfeit", dict) is not None

    def count_rounds(self) -> int:
        """Those that are recorded as over."""
        with _damage(self.path, self.line):
            return int(self.format.count_rounds(self.document))


def record_files(folder: Path) -> list[Path]:
    """Sorted as people count: 2.json before 10.json."""
    try:
        paths = [each for each in folder.iterdir() if each.suffix.lower() in _SUFFIXES and each.is_file()]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    visible = [each for each in paths if not each.name.startswith(".")]
    return sorted(visible, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def written_matches(path: Path) -> Iterator[WrittenMatch]:
    position = 0
    for position, (line, values) in enumerate(json_values(path), 1):
        yield _written(path, line, position, values)
    if not position:
        raise InputError(f"{path} is empty: it holds no match record")


def _written(path: Path, line: int, position: int, values: object) -> WrittenMatch:
    if isinstance(values, list) and values and isinstance(values[0], dict):
        raise InputError(f"{at_line(path, line)} is a JSON array, not a record: `jq -c '.[]'` converts it")
    if not isinstance(values, dict) or not (values.get("format") == jsonl.FORMAT or {"info", "record"} <= set(values)):
        raise not_a_record(at_line(path, line))
    document = Fields("a record", values)
    if values.get("format") != jsonl.FORMAT:
        return WrittenMatch(path, line, position, document, koikoi_ai)
    with _damage(path, line):
        if (version := document.get("version", int)) < 1:
            raise InputError(f"there is no version {version} of the format")
    if version > jsonl.FORMAT_VERSION:
        raise InputError(
            f"{at_line(path, line)} is from a newer koikoi: its format is version {version}, and this one reads up "
            f"to {jsonl.FORMAT_VERSION}. Upgrade koikoi"
        )
    with _damage(path, line):
        number = document.optional("match", int)
        number = position if number is None else check_range("match", number, 1, MAX_MATCHES)
    return WrittenMatch(path, line, number, document, jsonl)


@contextmanager
def _damage(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{at_line(path, line)} is damaged: {error}") from None
