"""Files whose paths a source spells out. They are copied in case they are needed, and prove nothing about a bot.

No audit hook sees a command bot's reads, a library's reads from C, or a read in a branch that has yet to be taken.
"""

import os
import re
from collections.abc import Sequence
from os.path import isdir, isfile
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.players.modules import read_source

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".lua", ".pl", ".php", ".jl", ".r", ".sh")
_QUOTED = re.compile(r"""(?=(["'`])([^"'`\n]{1,255})\1)""")
_SHELL_WORD = re.compile(r"[\w.][\w./-]*")
_FIELD = re.compile(r"\$?\{[^}]*\}")


def quoted_texts(source: Path) -> list[str]:
    """A script's strings, with `*` for a template's fields."""
    try:
        text = read_source(source).decode(errors="replace") if source.suffix.lower() in ("", *SCRIPTS) else ""
    except InputError:
        return []
    if "\0" in text:
        return []
    texts = [_FIELD.sub("*", match[2]) for match in _QUOTED.finditer(text)]
    texts += _SHELL_WORD.findall(text) if source.suffix in ("", ".sh") else []
    dotted = [each for each in texts if each.startswith(".")]  # with_suffix(".json"), require("./helper")
    return [*texts, *(source.stem + each for each in dotted), *(each + source.suffix for each in dotted)]


def quoted_files(folder: Path, texts: Sequence[str]) -> list[Path]:
    """The files that relative paths among `texts` name: from `folder`, or from a folder that another one names."""
    paths = [text for text in dict.fromkeys(texts) if text.strip("./\\*") and not Path(text).anchor]
    found: list[Path] = []
    for base in [folder, *(folder / text for text in paths if isdir(folder / text))]:
        for text in paths:
            found.append(base / text)
            # "*.json" beside the bot would take in files that have nothing to do with it.
            if re.fullmatch(r"[^*]*(\*[^*/]*?)*?\*[^*/]*\.\w+", text) and "**" not in text:
                found += sorted(base.glob(text)) if base != folder or text[0] != "*" else []
    return [Path(os.path.normpath(file)) for file in found if isfile(file)]
