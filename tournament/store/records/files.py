"""Record files: the JSON values in one, which format each has, and what is wrong with one that has neither."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from koikoi.engine.errors import InputError
from koikoi.engine.text import open_text
from koikoi.tournament.store.records.jsonl import FORMAT, FORMAT_VERSION, Line
from koikoi.tournament.store.records.koikoi_ai import KoiKoiAiFile
from koikoi.tournament.store.records.rebuilding import MismatchError
from koikoi.tournament.store.records.record import MatchRecord

MAX_RECORD_LENGTH = 1_000_000  # characters

_SUFFIXES = (".json", ".jsonl")
_GAP = re.compile(r"[\s\ufeff]+")  # files that were joined have byte-order marks inside
_NOT_A_RECORD = "is not a match record: name a run's folder, the JSON lines of `koikoi export`, or a KoiKoi-AI file"


class WrittenMatch(NamedTuple):
    """A match in a file, not yet played through."""

    path: Path
    line: int
    number: int
    document: Line | KoiKoiAiFile

    @property
    def is_forfeited(self) -> bool:
        return isinstance(self.document, Line) and self.document.forfeit is not None

    @property
    def opponent(self) -> str | None:
        """The player as it was typed, in a match that `play` saved."""
        return self.document.opponent.player if isinstance(self.document, Line) and self.document.opponent else None

    def rebuild(self) -> MatchRecord:
        """Play it through. Raises `MismatchError` where the engine disagrees."""
        with _damage(self.path, self.line):
            return self.document.rebuild(self.number)

    def record(self) -> MatchRecord:
        """As `rebuild`, for a reader to whom a disagreement is bad input."""
        try:
            return self.rebuild()
        except MismatchError as error:
            raise InputError(f"{self.path} does not follow the rules: match {self.number}, {error}") from None

    def count_rounds(self) -> int:
        """The number of rounds that are recorded as over."""
        with _damage(self.path, self.line):
            return self.document.count_rounds()


def record_files(folder: Path) -> list[Path]:
    """Sorted as people count: 2.json before 10.json."""
    try:
        paths = [each for each in folder.iterdir() if each.suffix.lower() in _SUFFIXES and each.is_file()]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    visible = [each for each in paths if not each.name.startswith(".")]
    return sorted(visible, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def written_matches(source: Path) -> Iterator[WrittenMatch]:
    """Those of a file or a folder of files, each with the number that its file gives it."""
    for path in record_files(source) if source.is_dir() else [source]:
        yield from _in_file(path)


def numbered_matches(source: Path) -> Iterator[WrittenMatch]:
    """As `written_matches`, but a folder's are counted from 1, so that no two have one number."""
    if not source.is_dir():
        return written_matches(source)
    return (each._replace(number=number) for number, each in enumerate(written_matches(source), 1))


def _in_file(path: Path) -> Iterator[WrittenMatch]:
    position = 0
    for position, (line, value) in enumerate(_json_objects(path), 1):
        if is_ours := value.get("format") == FORMAT:
            if isinstance(version := value.get("version"), int) and version > FORMAT_VERSION:
                newer = f"its format is version {version}, and this one reads up to {FORMAT_VERSION}"
                raise _error(path, line, f"is from a newer koikoi: {newer}. Upgrade koikoi")
        elif not {"info", "record"} <= value.keys():
            raise _error(path, line, _NOT_A_RECORD)
        kind: type[Line | KoiKoiAiFile] = Line if is_ours else KoiKoiAiFile
        with _damage(path, line):
            document = msgspec.convert(value, kind)
        yield WrittenMatch(path, line, getattr(document, "match", None) or position, document)
    if not position:
        raise InputError(f"{path} is empty: it holds no match record")


def _json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with the line on which it starts. msgspec's decoder would need them one to a line."""
    text, start, line = "", 0, 1
    with open_text(path, "record file") as file:
        while True:
            if len(text) - start <= MAX_RECORD_LENGTH and (more := file.read(2 * MAX_RECORD_LENGTH)):
                text, start = text[start:] + more, 0
            if start == len(text):
                return
            if gap := _GAP.match(text, start):
                end = gap.end()
            else:
                value, end = _decode(text, start, path, line)
                yield line, value
            line, start = line + text.count("\n", start, end), end


def _decode(text: str, start: int, path: Path, line: int) -> tuple[dict[str, Any], int]:
    if text[start] != "{":
        is_array = re.compile(r"\[\s*\{").match(text, start)
        raise _error(path, line, "is a JSON array: `jq -c '.[]'` converts it" if is_array else _NOT_A_RECORD)
    try:
        value, end = json.JSONDecoder(parse_float=_number).raw_decode(text, start)
    except json.JSONDecodeError as error:
        value, end = None, error.pos
        if end - start <= MAX_RECORD_LENGTH:
            line += text.count("\n", start, end)
            raise _error(path, line, f"is damaged or cut short: it is not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):  # a number of thousands of digits, or brackets as deep
        raise _error(path, line, _NOT_A_RECORD) from None
    if end - start > MAX_RECORD_LENGTH:
        raise _error(path, line, f"is too large: a match record has at most {MAX_RECORD_LENGTH:,} characters")
    return value, end


def _number(text: str) -> float:
    """A JSON number with a point, as an int if it is whole: pandas and spreadsheets write 12 as 12.0."""
    return int(value) if (value := float(text)).is_integer() else value


def _error(path: Path, line: int, what: str) -> InputError:
    return InputError(f"{path}, line {line}, {what}")


@contextmanager
def _damage(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        raise _error(path, line, f"is damaged: {error}") from None
