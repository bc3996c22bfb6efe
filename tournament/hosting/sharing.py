"""What shows whether the bots in a process keep to themselves, so that two of them can play in one."""

import random
import sys
import threading

import numpy as np

from koikoi.strategies.loading.importing import libraries_imported

_IMPORTERS = {"importlib", "pickle", "pkgutil", "runpy", "shelve", "ctypes"}  # they load code that we would not see
_SETTERS = {"signal", "builtins"}  # what one bot sets through them replaces the other's
_COMMON = {*sys.stdlib_module_names, "koikoi", "numpy"} - _IMPORTERS - _SETTERS  # not numba, which has generators too


class Footprint:
    """The state that all of a process's bots have in common, as it was before any was loaded."""

    def __init__(self) -> None:
        self._generators = _global_generators()

    def is_unchanged(self) -> bool:
        """False once a bot has used a global generator, has a thread, or uses a library whose state we cannot see."""
        return (
            libraries_imported() <= _COMMON
            and all(thread is threading.main_thread() for thread in threading.enumerate())
            and _global_generators() == self._generators
        )


def _global_generators() -> object:
    _, words, *rest = np.random.get_state()
    return random.getstate(), bytes(words), rest  # type: ignore[arg-type]
