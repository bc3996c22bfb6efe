"""Results go to standard output and notices to standard error."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from koikoi.engine.text import printable_lines


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def notice(text: str) -> None:
    with writing_notices():
        print(printable_lines(text), file=sys.stderr, flush=True)


@contextmanager
def writing_notices() -> Iterator[None]:
    """A night's run goes on in silence if its terminal is closed, or the disk under standard error is full."""
    try:
        yield
    except OSError:
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """Drop what a stream cannot take, or Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
