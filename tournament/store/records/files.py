"""Record files: which format one is, and what is wrong with one that is neither."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from types import ModuleType

from koikoi.engine.errors import InputError
from koikoi.engine.rules import check_range
from koikoi.tournament.config.run_config import MAX_MATCHES
from koikoi.tournament.store.records import jsonl, koikoi_ai
from koikoi.tournament.store.records.fields import Fields
from koikoi.tournament.store.records.record import MatchRecord

MAX_RECORD_LENGTH = 1_000_000  # characters: a line of ours, or a whole file of KoiKoi-AI's
_SUFFIXES = (".json", ".jsonl")
_ARRAY_START = re.compile(r"\[\s*\{")
_CUT_WORD = re.compile(r"[\w.\\+-]*\s*")


@dataclass(frozen=True)
class WrittenMatch:
    """A match in a file, not yet played through. `line` is None if it is the whole file."""

    path: Path
    line: int | None
    number: int
    document: Fields
    format: ModuleType

    def rebuild(self) -> MatchRecord:
        """Raises `MismatchError` where the engine disagrees."""
        with _damage(self.path, self.line):
            record: MatchRecord = self.format.read(self.document, self.number)
            return record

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
    lines = _lines(path)
    head = list(islice(lines, 2))
    if not head:
        raise InputError(f"{path} is empty: it holds no match record")
    if _ARRAY_START.match("".join(text for _, text in head)):
        raise InputError(f"{path} is a JSON array, not a record to a line: `jq -c '.[]'` converts it")
    if not head[0][1].startswith("{"):
        raise _foreign(path)
    if not head[0][1].endswith("}") and not head[-1][1].startswith("{"):  # one match, laid out over lines
        yield _written(path, None, 1, _joined(path, chain(head, lines)))
        return
    for position, (line, text) in enumerate(chain(head, lines), 1):
        yield _written(path, line, position, text)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    try:
        with path.open("rb") as file:
            wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with path.open(encoding="utf-16" if wide else "utf-8", errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_LENGTH + 1), ""), 1):
                if len(line) > MAX_RECORD_LENGTH:
                    raise _too_large(_place(path, number))
                if text := line.removeprefix("\ufeff").strip():  # files that were joined have marks inside
                    yield number, text
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _joined(path: Path, lines: Iterator[tuple[int, str]]) -> str:
    parts, length = [], 0
    for _, text in lines:
        parts.append(text)
        if (length := length + len(text)) > MAX_RECORD_LENGTH:
            raise _too_large(str(path))
    return " ".join(parts)


def _written(path: Path, line: int | None, position: int, text: str) -> WrittenMatch:
    values = _parse(_place(path, line), text)
    if not isinstance(values, dict) or not (values.get("format") == jsonl.FORMAT or {"info", "record"} <= set(values)):
        raise _foreign(path if position == 1 else _place(path, line))
    document = Fields("a record", values)
    if values.get("format") != jsonl.FORMAT:
        return WrittenMatch(path, None, position, document, koikoi_ai)
    with _damage(path, line):
        if (version := document.get("version", int)) < 1:
            raise InputError(f"there is no version {version} of the format")
    if version > jsonl.FORMAT_VERSION:
        raise InputError(
            f"{_place(path, line)} is from a newer koikoi: its format is version {version}, and this one reads up "
            f"to {jsonl.FORMAT_VERSION}. Upgrade koikoi"
        )
    with _damage(path, line):
        number = document.optional("match", int)
        number = position if number is None else check_range("match", number, 1, MAX_MATCHES)
    return WrittenMatch(path, line, number, document, jsonl)


def _parse(place: str, text: str) -> object:
    try:
        return json.loads(text, parse_float=_number)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text[error.pos] == "{":
            raise InputError(f"{place} holds several records, but not one to a line: `jq -c .` makes it so") from None
        at_the_end = error.msg.startswith("Unterminated") or _CUT_WORD.fullmatch(text, error.pos)
        if at_the_end and text.startswith("{") and error.msg != "Extra data":
            raise InputError(f"{place} is truncated: it ends inside a record. Copy or export it again") from None
        raise InputError(f"{place} is damaged: it is not valid JSON ({error.msg}). Copy or export it again") from None
    except (ValueError, RecursionError):  # a number of thousands of digits, or brackets as deep
        raise _foreign(place) from None


def _number(text: str) -> float:
    """pandas and spreadsheets write 12 as 12.0."""
    return int(value) if (value := float(text)).is_integer() else value


def _place(path: Path, line: int | None) -> str:
    return f"{path}, line {line}," if line else str(path)


def _foreign(place: Path | str) -> InputError:
    return InputError(
        f"{place} is not a match record: name a run's folder, the JSON lines of `koikoi export`, or a KoiKoi-AI file"
    )


def _too_large(place: str) -> InputError:
    return InputError(f"{place} is too large to be a match record, which has at most {MAX_RECORD_LENGTH:,} characters")


@contextmanager
def _damage(path: Path, line: int | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{_place(path, line)} is damaged: {error}") from None
