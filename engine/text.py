"""Text as people save it, and as it is safe to show."""

import errno
import io
import json
import shlex
import subprocess
import sys
import unicodedata
from pathlib import Path

from koikoi.engine.errors import InputError, quoted

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}\N{WORD JOINER}"


def read_text(path: Path, what: str, max_bytes: int) -> str:
    """A file's text, in UTF-8 or UTF-16, with or without a byte-order mark, and with any line ends."""
    data = io.BytesIO(read_bytes(path, what, max_bytes))
    # A comment in a legacy encoding does no harm.
    return io.TextIOWrapper(data, json.detect_encoding(data.getvalue()), "replace").read()


def read_bytes(path: Path, what: str, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        name = quoted(str(path)) if error.errno == errno.ENAMETOOLONG else path
        raise InputError(f"cannot read the {what} {name}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"cannot read the {what} {quoted(str(path))}: no file can have that name") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is too large: a {what} may have at most {max_bytes:,} bytes")
    return data


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot steer a terminal. Spaces and joiners stay."""
    return "".join(
        each if each.isprintable() or each in _JOINERS or unicodedata.category(each) == "Zs" else ascii(each)[1:-1]
        for each in text
    )


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def clipped(text: str, length: int) -> str:
    """Both ends are kept: a traceback names its error last."""
    return text if len(text) <= length else f"{text[: length // 2]} … {text[3 - length // 2 :]}"


def command_line(*words: object) -> str:
    """A koikoi command as this system's shell takes it."""
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return quote(["koikoi", *map(str, words)])


def is_legible(name: str) -> bool:
    """Whether a name shows something, and can be printed as it is."""
    return printable(name) == name and any(map(str.isprintable, name.strip()))
