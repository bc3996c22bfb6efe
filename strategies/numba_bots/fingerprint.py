"""A hash of all that numba would compile into a user's function: the key of its cached code.

numba's own key is the date of one file. It misses a helper in another, and a global that was read from disk.
"""

import dis
import hashlib
import pickle
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba

# A change to koikoi's kernels or to numba moves the whole cache, and these others compile to numba's own code.
_STABLE_PACKAGES = ("koikoi", "numba", "numpy", *sys.stdlib_module_names)


def fingerprint(function: Any) -> str | None:
    """None if the function's code cannot be cached."""
    digest = hashlib.sha256(repr(numba.config.BOUNDSCHECK).encode())
    try:
        for part in _parts(function, (), ()):
            digest.update(pickle.dumps(part))
    except (pickle.PicklingError, RecursionError, TypeError, AttributeError, LookupError, ValueError):
        return None
    return digest.hexdigest()[:24]


def _parts(value: Any, names: tuple[str, ...], path: tuple[object, ...]) -> Iterator[object]:
    """Plain values that stand for `value`, which was reached by `path`. Of a module, only the `names` count."""
    if hasattr(value, "py_func"):
        yield sorted(map(repr, getattr(value, "targetoptions", {}).items()))
        value = value.py_func
    if isinstance(value, FunctionType):
        if value in path:
            raise RecursionError("numba's cached code for a recursive function can crash")
        yield sys.modules[value.__module__].__name__, value.__qualname__  # loading the code imports that module
        if value.__module__.partition(".")[0] not in _STABLE_PACKAGES:
            yield from _function_parts(value, (*path, value))
    elif isinstance(value, ModuleType):
        yield value.__name__
        if (value, names) not in path and value.__name__.partition(".")[0] not in _STABLE_PACKAGES:
            for name in dict.fromkeys(names):
                yield from _parts(vars(value).get(name), names, (*path, (value, names)))
    else:
        yield value


def _function_parts(function: FunctionType, path: tuple[object, ...]) -> Iterator[object]:
    codes = [function.__code__]
    for code in codes:  # it grows by the functions within
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        constants = [repr(constant) for constant in code.co_consts if not isinstance(constant, CodeType)]
        yield code.co_code, repr(code.co_names), code.co_argcount, constants
    steps = [step for code in codes for step in dis.get_instructions(code)]
    attributes = tuple(step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD"))
    global_names = dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    values = [function.__globals__.get(name) for name in global_names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (*values, *(function.__defaults__ or ())):
        yield from _parts(value, attributes, path)
