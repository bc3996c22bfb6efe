"""Rule sets by preset name or from a TOML file."""

import json
import os
import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from koikoi.engine.core.options import MAX_MONTHS
from koikoi.engine.errors import InputError, check_range, concerning, quoted
from koikoi.engine.rules import PRESETS, Rules
from koikoi.engine.text import read_text
from koikoi.engine.yaku_tables import fold

MAX_RULES_FILE_BYTES = 65_536
_LONGEST_VALUE = 50  # in lines: a list of every card, one to a line
_STRING = r"""(?:"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?)"""
_PIECES = re.compile(rf"""{_STRING}|[^"']+""")
# TOML has no TRUE, so bare values are put in lower case. Strings and comments are matched only to be passed over.
_BARE_VALUES = re.compile(rf"(?P<value>=[ \t]*\w+)|{_STRING}|#.*")

RulesLike = Rules | str | os.PathLike[str]


def load_rules(source: RulesLike = "classic", *, months: int | None = None) -> Rules:
    """The rules of a preset or of a rules file, for `months` rounds if that is given."""
    if isinstance(source, Rules):
        rules = source
    elif not isinstance(source, str | os.PathLike):
        raise InputError(f"rules must be a Rules, a preset's name or a file's path, not {quoted(source)}")
    elif isinstance(source, str) and (source.lower() in PRESETS or not _looks_like_a_path(source)):
        rules = Rules.preset(source)
    else:
        rules = _read(Path(source))
    return rules if months is None else _lasting(rules, check_range("months", months, 1, MAX_MONTHS))


@lru_cache(maxsize=64)
def _lasting(rules: Rules, months: int) -> Rules:
    """Cached, since a script may ask for each `Match`."""
    return rules.replace(months=months)


def _looks_like_a_path(text: str) -> bool:
    return any(mark in text for mark in "./\\") or os.path.isfile(text)


def rules_text(rules: Rules) -> str:
    """A rules file that gives `rules`."""
    base = rules.nearest_preset()
    changes = {"base": base, **rules.changes_from(PRESETS[base])}
    yaku = changes.pop("yaku", None)
    return "\n".join([*_assignments(changes), *(["", "[yaku]", *_assignments(yaku)] if yaku else []), ""])


def _assignments(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        name = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)
        yield f"{name} = " + (
            f"{{ {', '.join(_assignments(value))} }}" if isinstance(value, dict) else json.dumps(value)
        )


def _read(path: Path) -> Rules:
    text = _PIECES.sub(_unless_quoted, read_text(path, "rules file", MAX_RULES_FILE_BYTES))
    text = _BARE_VALUES.sub(lambda found: found[0].lower() if found["value"] else found[0], text)
    try:
        return Rules.from_dict(_respelt(tomllib.loads(text)))
    except InputError as error:
        line = _line_of(error.keys, text.split("\n"))
        raise InputError(f"{path}{f', line {line}' if line else ''}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Lines look like: base = "classic". '
            'A name with more than A to Z, digits, - and _ goes in quotes: [yaku."five birds"]'
        ) from None


def _unless_quoted(piece: re.Match[str]) -> str:
    """A whole string may be the name of a yaku, which stays as it was written."""
    text = piece[0]
    return text if text[0] == text[-1] in "\"'" else _narrowed(text)


def _narrowed(text: str) -> str:
    """Text from a web page has no-break spaces, and a Japanese keyboard gives full-width letters and digits."""
    return unicodedata.normalize("NFKC", text)


def _respelt(table: Mapping[str, Any], *, of_yaku: bool = False) -> dict[str, Any]:
    """With every key and word in its usual spelling, but for the names of yaku, which are the user's."""
    respelt: dict[str, Any] = {}
    for key, value in table.items():
        name = key if of_yaku else fold(key)
        with concerning(name):
            if isinstance(value, dict):
                value = _respelt(value, of_yaku=not of_yaku and name in ("yaku", "yaku_tables"))
            if name in respelt:
                first = respelt[name]
                if not (isinstance(first, dict) and isinstance(value, dict)) or first.keys() & value.keys():
                    raise InputError(f"{name} is set twice")
                value = first | value
        respelt[name] = list(map(_as_word, value)) if isinstance(value, list) else _as_word(value)
    return respelt


def _as_word(value: object) -> object:
    return _narrowed(value).lower() if isinstance(value, str) else value


def _line_of(keys: Sequence[object], lines: Sequence[str]) -> int | None:
    """The line that sets the value at `keys`, or else its table. tomllib keeps no places, so this parses prefixes."""

    def depth(length: int) -> int:
        for end in range(length, length + _LONGEST_VALUE):
            with suppress(tomllib.TOMLDecodeError):
                return _depth(tomllib.loads("\n".join(lines[:end])), keys)
        return len(keys)

    return bisect_left(range(len(lines)), depth(len(lines)), key=depth) or None


def _depth(table: object, keys: Sequence[object], level: int = 0) -> int:
    """How many of `keys` lead down from `table`. The second is the name of a yaku, as it was written."""
    if level == len(keys) or not isinstance(table, dict):
        return level
    found = (value for key, value in table.items() if keys[level] == (key if level == 1 else fold(key)))
    return max((_depth(value, keys, level + 1) for value in found), default=level)
