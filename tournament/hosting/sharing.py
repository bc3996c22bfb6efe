"""What shows whether the bots in a process keep to themselves, so that two of them can play in one."""

import random
import sys
import threading
from types import ModuleType

import numpy as np

from koikoi.strategies.loading.importing import PRIVATE_PREFIX

_COMMON = {*sys.stdlib_module_names, "koikoi", "numpy", "numba", "llvmlite"}


class Footprint:
    """The state that all of a process's bots have in common, as it was before any was loaded."""

    def __init__(self) -> None:
        self._generators, self._modules = _global_generators(), set(sys.modules)

    def is_unchanged(self) -> bool:
        """False once a bot has used a global generator, has a thread, or uses a library whose state we cannot see."""
        libraries = sys.modules.keys() - self._modules
        for name, module in list(sys.modules.items()):
            if name.startswith(PRIVATE_PREFIX):  # a fork may have had the library already
                libraries |= set(map(_module_of, vars(module).values()))
        return (
            all(name.partition(".")[0] in _COMMON or name.startswith(PRIVATE_PREFIX) for name in libraries)
            and all(thread is threading.main_thread() for thread in threading.enumerate())
            and _global_generators() == self._generators
        )


def _global_generators() -> object:
    _, words, *rest = np.random.get_state()
    return random.getstate(), bytes(words), rest  # type: ignore[arg-type]


def _module_of(value: object) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return name if isinstance(name, str) else "builtins"
