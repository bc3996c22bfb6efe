"""Results go to standard output and notices to standard error."""

import json
import os
import sys
from typing import TextIO


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def notice(text: str) -> None:
    from koikoi.engine.text import printable_lines  # which would add a fifth to the time of --help

    UnfailingStderr().write(printable_lines(text) + "\n")


class UnfailingStderr:
    """Standard error that falls silent if its terminal is closed or its disk is full, so that a run goes on."""

    def write(self, text: str) -> None:
        try:
            print(text, end="", file=sys.stderr, flush=True)
        except OSError:
            silence(sys.stderr)

    def __getattr__(self, name: str) -> object:
        return getattr(sys.stderr, name)


def silence(stream: TextIO) -> None:
    """Drop what a stream cannot take, or Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
