"""Text as people save it, and as it is safe to show."""

import errno
import json
import re
import shlex
import subprocess
import sys
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import Any, TextIO

from koikoi.engine.errors import InputError, quoted

MAX_TOML_LENGTH = 65_536

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}\N{WORD JOINER}"
_NOT_UNICODE = "is not in UTF-8 or UTF-16: save it as UTF-8"
# Outside quotes, TOML has no TRUE, no no-break space from a web page, and no full-width sign from a Japanese keyboard.
_MISTYPED = re.compile(r"""(?:#.*|\\.|"(?:\\.|[^"\\\n])*+"|'[^'\n]*')|(=\s*\w+|[^\0-\x7f])""")


@contextmanager
def open_text(path: Path, what: str, errors: str = "strict") -> Iterator[TextIO]:
    """Open a user's file, which may be UTF-8 or UTF-16, with or without a byte-order mark, with any line ends."""
    try:
        file = path.open("rb")
    except OSError as error:
        name = quoted(str(path)) if error.errno == errno.ENAMETOOLONG else path
        raise InputError(f"cannot read the {what} {name}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"cannot read the {what} {quoted(str(path))}: no file can have that name") from None
    try:
        with file, TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors) as text:
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{path} {_NOT_UNICODE}") from None


def read_text(path: Path, what: str, max_length: int, errors: str = "strict") -> str:
    """The whole text of a user's file. `what` names its kind in an error."""
    with open_text(path, what, errors) as file:
        text = file.read(max_length + 1)
    if len(text) > max_length:
        raise InputError(f"{path} is too large: a {what} may have at most {max_length:,} characters")
    return text


def read_toml(path: Path, what: str, example: str) -> dict[str, Any]:
    """The table in a user's TOML file. `example` is a line to show with a syntax error."""
    text = read_text(path, what, MAX_TOML_LENGTH, errors="replace")  # a comment may be in any encoding
    try:
        table = tomllib.loads(_MISTYPED.sub(lambda found: folded(found[1]) if found[1] else found[0], text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Lines look like: {example}") from None
    if "\N{REPLACEMENT CHARACTER}" in repr(table):
        raise InputError(f"{path} {_NOT_UNICODE}")
    return table


def folded(text: str) -> str:
    """Text in lower case, with full-width letters and unusual spaces made ordinary."""
    return unicodedata.normalize("NFKC", text).casefold()


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot steer a terminal. Spaces and joiners stay."""
    return "".join(
        each if each.isprintable() or each in _JOINERS or unicodedata.category(each) == "Zs" else ascii(each)[1:-1]
        for each in text
    )


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def clipped(text: str, length: int) -> str:
    """A text cut to `length` in its middle, since a traceback names its error last."""
    return text if len(text) <= length else f"{text[: length // 2]} … {text[3 - length // 2 :]}"


def command_line(*words: object) -> str:
    """A koikoi command as this system's shell takes it."""
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return quote(["koikoi", *map(str, words)])


def is_legible(name: str) -> bool:
    """Whether a name shows something, and can be printed as it is."""
    return printable(name) == name and any(map(str.isprintable, name.strip()))
