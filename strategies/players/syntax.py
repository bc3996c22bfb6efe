"""The grammar of a player's text. Nothing here looks at the disk."""

import os
import re
import shlex

from koikoi.engine.errors import InputError
from koikoi.engine.text import is_legible

MAX_NAME_LENGTH = 100
MAX_TEXT_LENGTH = 4096

# A value may hold commas, as a path may: only a comma that the next `key=` follows ends it.
_BETWEEN_PARAMETERS = re.compile(r",(?=\s*[\w-]+\s*=)")


def split_name(typed: str) -> tuple[str | None, str]:
    """The `NAME=` of a player, if it has one, and the rest."""
    if len(typed) > MAX_TEXT_LENGTH:
        raise InputError(f"a player may have at most {MAX_TEXT_LENGTH:,} characters: {typed[:40]!r}...")
    if "\0" in typed:
        raise InputError(f"a player cannot contain a NUL character: {typed!r}")
    name, equals, text = (part.strip() for part in typed.partition("="))
    if not equals or ":" in name:
        return None, typed.strip()
    if not is_name(name):
        raise InputError(f"the name before '=' in {typed!r} must have 1 to {MAX_NAME_LENGTH} printable characters")
    return name, text


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME_LENGTH and is_legible(text)


def split_path(text: str) -> tuple[str, str] | None:
    """A Python file's path and what follows it, if the text begins with one. The path may hold colons."""
    parts = text.split(":")
    for count, part in enumerate(parts, 1):
        if count > 1 and "=" in part:
            break
        if part.lower().endswith(".py"):
            return ":".join(parts[:count]), ":".join(parts[count:])
    return None


def split_class(text: str) -> tuple[str, str]:
    """`Class:key=value` as its two halves, either of which may be missing."""
    first, _, rest = text.partition(":")
    return ("", text) if "=" in first else (first.strip(), rest)


def split_parameters(text: str) -> tuple[tuple[str, str], ...]:
    parameters: dict[str, str] = {}
    text = text.strip().removesuffix(",")
    for item in _BETWEEN_PARAMETERS.split(text) if text else ():
        key, equals, value = (part.strip() for part in item.partition("="))
        if not key or not equals:
            raise InputError(f"{item!r} is not a parameter: write key=value, with commas between several")
        if key in parameters:
            raise InputError(f"the parameter {key!r} is given twice")
        parameters[key] = value
    return tuple(parameters.items())


def split_command(text: str) -> tuple[str, ...]:
    """A command's words, quoted as in a POSIX shell. On Windows, a backslash is an ordinary character."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        words = tuple(lexer)
    except ValueError as error:
        raise InputError(f"cannot read the command: {str(error).lower()}") from None
    if not words:
        raise InputError("a command must follow 'cmd:', as in 'cmd:node bot.js'")
    return words
