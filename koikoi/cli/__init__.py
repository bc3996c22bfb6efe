"""The command line. A command's module, or `runs`, has `add_arguments(parser)` and `run(arguments) -> status`."""

import argparse
import atexit
import errno
import gc
import glob
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from koikoi.cli.output import notice, silence
from koikoi.engine.errors import InputError, unknown
from koikoi.engine.version import VERSION

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # at Python's default, a tenth of a large report is spent collecting

# Only the chosen command's module is imported. A module imports numba inside `run`, to keep its help quick.
_RUNS = {
    "tournament": "play every player against every other, and rank them",
    "duel": "play until it is settled whether A is stronger than B",
    "tune": "fit a player's parameters, and measure the gain",
    "season": "bring a competition up to date with a folder of entries",
    "resume": "finish an interrupted run",
}
_COMMANDS = _RUNS | {
    "rematch": "have the bots play one match of a run again",
    "report": "the rankings of a stored run, finished or not",
    "export": "a run as CSV tables, as arrays, or as full records in JSON lines",
    "verify": "replay runs or record files and compare every result",
    "replay": "show one match of a run or a record file",
    "analyze": "a player's leaks over many matches, or the value of each move of one",
    "hint": "what a player does in a position, and the chance of each action",
    "bench": "throughput on this machine",
    "train": "learn weights by self-play, or a counter-strategy to a player",
    "score": "the yaku of a pile",
    "list": "strategies with their parameters, and rule presets",
    "new": "write a working strategy file",
    "check": "test that a strategy is fit to enter",
    "serve": "speak the bot protocol on standard input and output for a Python strategy",
    "play": "play a match against a strategy, in the terminal or a browser",
}
_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def _run(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="koikoi", description="Bot tournaments and AI search for Hanafuda Koi-Koi.")
    parser.add_argument("--version", action="version", version=f"koikoi {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, job in _COMMANDS.items():
        commands.add_parser(name, help=job, description=f"{name}: {job}.")
    name, *rest = words or ["--help"]
    if name.startswith("-"):
        parser.parse_args([name, *rest])
        return _BAD_INPUT
    if name not in _COMMANDS:
        raise unknown("command", name, _COMMANDS)
    command = import_module(f"koikoi.cli.{'runs' if name in _RUNS else name}")
    commands.choices[name].set_defaults(command=name)
    command.add_arguments(commands.choices[name])
    return int(command.run(commands.choices[name].parse_intermixed_args(rest)))


def expand_wildcards(words: Sequence[str]) -> list[str]:
    """Each word with * or ? as the paths that it matches, if any. Windows' shells leave that to the program."""
    expanded = []
    for word in words:
        paths = glob.glob(word.replace("[", "[[]")) if "*" in word or "?" in word else []  # noqa: PTH207
        expanded += sorted(paths) or [word]
    return expanded


class _CompilerNotices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


def _restart_in_utf8() -> None:
    """Restart in Python's UTF-8 mode under an ASCII locale, where it could spell no accent in a word or a path."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        variables = {"PYTHONIOENCODING": "ascii", **os.environ, "PYTHONUTF8": "1"}  # the terminal is still ASCII
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], variables)


def main(words: Sequence[str] | None = None) -> int:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python's exit spends a third of a second searching numba's objects for garbage
    compiler_log = logging.getLogger("koikoi.compiler")
    compiler_log.setLevel(logging.INFO)
    compiler_log.handlers = [_CompilerNotices()]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that lacks a character is no reason to fail
    if words is None:
        _restart_in_utf8()
        words = expand_wildcards(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    try:
        status = _run(words)
        sys.stdout.flush()
    except InputError as error:
        notice(f"koikoi: {error}")
        return _BAD_INPUT
    except KeyboardInterrupt:
        notice("koikoi: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        silence(sys.stdout)
        return _BROKEN_PIPE
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        silence(sys.stdout)
        notice(f"koikoi: cannot write {error.filename or 'the output'}: {error.strerror}")
        return _BAD_INPUT
    return status
