"""Rule sets by preset name or from a TOML file."""

import os
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from koikoi.engine.errors import InputError, quoted
from koikoi.engine.rules import PRESETS, YAKU_NAMES, Rules
from koikoi.engine.text import read_text

MAX_RULES_FILE_BYTES = 65_536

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
    return rules if months is None else rules.replace(months=months)


def _looks_like_a_path(text: str) -> bool:
    return any(mark in text for mark in "./\\") or os.path.isfile(text)  # noqa: PTH113 - Path's raises on long names


def _read(path: Path) -> Rules:
    # Text from a web page has no-break spaces, and a Japanese keyboard gives full-width letters and digits.
    text = unicodedata.normalize("NFKC", read_text(path, "rules file", MAX_RULES_FILE_BYTES))
    try:
        options = _respell(tomllib.loads(text.lower()), "-", "_")  # no key or value depends on letter case
        if isinstance(options.get("yaku"), dict):
            options["yaku"] = _respell(options["yaku"], "_", "-")
        return Rules.from_dict(options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path} is not valid TOML: {error}. Lines look like: base = "classic"') from None


def _respell(table: Mapping[str, Any], wrong: str, right: str) -> dict[str, Any]:
    respelt: dict[str, Any] = {}
    for key, value in table.items():
        name = key if key in YAKU_NAMES else key.replace(wrong, right)
        if name in respelt:
            raise InputError(f"{name} is set twice")
        respelt[name] = value
    return respelt
