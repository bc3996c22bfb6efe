"""What the commands that play matches share: flags from declared options, and an orderly end on SIGTERM."""

import argparse
import inspect
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from koikoi.tournament.config.declaring import declared

_Group = TypeVar("_Group")

PLAYER_HELP = "greedy, ismcts:sims=1000, FILE.py[:Class], FOLDER, package.module:Class or cmd:COMMAND; NAME= before any"


def add_options(parser: argparse.ArgumentParser, group: type[Any]) -> None:
    """Add a flag for each option of a class in `config/options.py`, and `--json`."""
    for option in declared(group).values():
        reading: dict[str, Any] = {"metavar": option.metavar}
        if option.kind is bool:
            reading = {"action": "store_true"}
        elif option.choices:
            reading = {"choices": option.choices}
        elif option.kind in (int, float):
            reading |= {"type": option.kind}
        elif option.unset == ():
            reading |= {"action": "append", "default": []}
        parser.add_argument(option.flag, help=option.help, **reading)
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def options_in(arguments: argparse.Namespace, group: type[_Group]) -> _Group:
    """The options that a command was given."""
    names = inspect.signature(group).parameters
    return group(**{name: value for name, value in vars(arguments).items() if name in names})


@contextmanager
def interrupting_on_sigterm() -> Iterator[None]:
    """Have SIGTERM wind a run up as Ctrl-C does, with the hint on how to go on, and only then end the process."""
    received = []

    def interrupt(*_: object) -> None:
        received.append(signal.signal(signal.SIGTERM, signal.SIG_DFL))
        raise KeyboardInterrupt

    is_ours = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if is_ours:
        signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)
