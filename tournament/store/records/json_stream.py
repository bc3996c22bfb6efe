"""The JSON values in a file, one after another, however they are laid out over lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from koikoi.engine.errors import InputError
from koikoi.engine.text import open_text

MAX_RECORD_LENGTH = 1_000_000  # characters

_AGAIN = "Copy or export it again"
_GAP = re.compile(r"[\s\ufeff]*")  # files that were joined have byte-order marks inside
_CUT_WORD = re.compile(r"[\w.\\+-]*\s*")


def json_values(path: Path) -> Iterator[tuple[int, object]]:
    """Each with the line on which it starts. The file is read a part at a time."""
    with open_text(path, "record file") as text:
        yield from _values(path, text)


def _values(path: Path, file: TextIO) -> Iterator[tuple[int, object]]:
    decoder, text, start, line = json.JSONDecoder(parse_float=_number), "", 0, 1
    while True:
        if len(text) - start <= MAX_RECORD_LENGTH and (more := file.read(2 * MAX_RECORD_LENGTH)):
            text, start = text[start:] + more, 0
        if start == len(text):
            return
        if (end := _GAP.match(text, start).end()) == start:  # type: ignore[union-attr]
            value, end = _decode(decoder, text, start, path, line)
            yield line, value
        line, start = line + text.count("\n", start, end), end


def _decode(decoder: json.JSONDecoder, text: str, start: int, path: Path, line: int) -> tuple[object, int]:
    try:
        value, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        is_cut = error.msg.startswith("Unterminated") or _CUT_WORD.fullmatch(text, error.pos)
        place = at_line(path, line + text.count("\n", start, start if is_cut else error.pos))
        if text[start] not in "{[":
            raise not_a_record(place) from None
        if not is_cut:
            raise InputError(f"{place} is damaged: it is not valid JSON ({error.msg}). {_AGAIN}") from None
        if len(text) - start <= MAX_RECORD_LENGTH:
            raise InputError(f"{place} is truncated: it ends inside a record. {_AGAIN}") from None
        value, end = None, len(text)
    except (ValueError, RecursionError):  # a number of thousands of digits, or brackets as deep
        raise not_a_record(at_line(path, line)) from None
    if end - start > MAX_RECORD_LENGTH:
        raise InputError(
            f"{at_line(path, line)} is too large to be a match record, which has at most {MAX_RECORD_LENGTH:,} "
            "characters. If it is an array of records, `jq -c '.[]'` converts it"
        )
    return value, end


def _number(text: str) -> float:
    """pandas and spreadsheets write 12 as 12.0."""
    return int(value) if (value := float(text)).is_integer() else value


def at_line(path: Path, line: int) -> str:
    return f"{path}, line {line},"


def not_a_record(place: str) -> InputError:
    return InputError(
        f"{place} is not a match record: name a run's folder, the JSON lines of `koikoi export`, or a KoiKoi-AI file"
    )
