"""Rule sets by preset name or from a TOML file."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import tomli_w

from koikoi.engine.core.options import MAX_MONTHS
from koikoi.engine.errors import InputError, check_range, quoted
from koikoi.engine.rules import PRESETS, Rules
from koikoi.engine.text import folded, read_toml
from koikoi.engine.yaku_tables import fold

RulesLike = Rules | str | os.PathLike[str]

_EXAMPLE = """base = "classic". A name with more than A to Z, digits, - and _ goes in quotes: [yaku."five birds"]"""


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
    """The rules for so many months. Cached, since a script may ask for each `Match`."""
    return rules.replace(months=months)


def _looks_like_a_path(text: str) -> bool:
    return any(mark in text for mark in "./\\") or os.path.isfile(text)


def rules_text(rules: Rules) -> str:
    """A rules file that gives `rules`."""
    base = rules.nearest_preset()
    return tomli_w.dumps({"base": base, **rules.changes_from(PRESETS[base])})


def _read(path: Path) -> Rules:
    table = read_toml(path, "rules file", _EXAMPLE)
    try:
        return Rules.from_dict(_respelt(table))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _respelt(table: Mapping[str, Any], *, of_yaku: bool = False) -> dict[str, Any]:
    """The table with every key and word in its usual spelling, but for the names of yaku, which are the user's."""
    respelt: dict[str, Any] = {}
    for key, value in table.items():
        name = key if of_yaku else fold(key)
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
    return folded(value) if isinstance(value, str) else value
