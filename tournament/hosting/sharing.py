"""What shows whether the bots in a process keep to themselves, so that two of them can play in one."""

import os
import random
import sys
import threading

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.cards import Card, Cards
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.strategies.base import Strategy
from koikoi.strategies.loading.importing import libraries_imported
from koikoi.strategies.loading.journal import install_hook

_IMPORTERS = {"importlib", "pickle", "pkgutil", "runpy", "shelve", "ctypes"}  # they load code that we would not see
_SETTERS = {"signal", "builtins"}  # what one bot sets through them replaces the other's
_COMMON = {*sys.stdlib_module_names, "koikoi", "numpy"} - _IMPORTERS - _SETTERS  # not numba, which has generators too
_CLASSES = Action, Card, Cards, Observation, Round, Rules, Strategy


class Footprint:
    """The state that all of a process's bots have in common, as it was before any was loaded."""

    def __init__(self) -> None:
        install_hook()  # or our own patch of `os` would be taken for a bot's
        self._state = _global_state()
        self._functions = [
            (vars(module), {name: value for name, value in vars(module).items() if callable(value)})
            for module in (np.random, *filter(None, map(sys.modules.get, _COMMON)))
        ]

    def is_unchanged(self) -> bool:
        """False once a bot has changed any of it, has a thread, or uses a library whose state we cannot see."""
        return (
            libraries_imported() <= _COMMON
            and all(thread is threading.main_thread() for thread in threading.enumerate())
            and all(now.get(name) is value for now, before in self._functions for name, value in before.items())
            and _global_state() == self._state
        )


def _global_state() -> object:
    _, words, *rest = np.random.get_state()
    # `copy` leaves `__slotnames__` on a class.
    members = [{name: id(value) for name, value in vars(each).items() if name != "__slotnames__"} for each in _CLASSES]
    return random.getstate(), bytes(words), rest, dict(os.environ), members  # type: ignore[arg-type]
