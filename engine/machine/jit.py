"""The decorators that turn Python functions into compiled ones."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba

from koikoi.engine.files import lock
from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.machine.failures import Failures
from koikoi.engine.machine.internals import (
    REFUSALS,
    Call,
    Function,
    guard_compilation,
    machine_address,
    make_linkable,
    watching_calls,
)

_LOCK_SECONDS = 900.0  # far beyond any compilation
_log = logging.getLogger("koikoi.compiler")
_announcing = ContextVar("announcing", default=True)


def kernel(function: Function) -> Function:
    """A small function that compiled callers inline. It cannot allocate, so it counts no references.

    Called from Python, it runs as plain Python.
    """
    make_linkable(function, inline=True)
    return function


def routine(function: Function) -> Function:
    """A kernel too large to copy into each of its callers."""
    make_linkable(function, inline=False)
    return function


def entry(function: Function, *, cached: bool = True, nogil: bool = False) -> Function:
    """A way from Python into compiled code. It is compiled on first use and cached on disk."""
    folder = cache_folder() if cached else None
    # numba reads the folder when it decorates. Other people's kernels keep their own setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=bool(folder), error_model="numpy", no_cfunc_wrapper=True, nogil=nogil)(function)
    finally:
        numba.config.CACHE_DIR = theirs
    guard_compilation(dispatcher, partial(_compiling, function, folder))
    return cast(Function, dispatcher)


@contextmanager
def _compiling(function: Callable[..., Any], folder: Path | None) -> Iterator[None]:
    """Lock the cache, which processes that fill it at once can corrupt; say what is compiled; explain a failure."""
    held = lock(folder / f"{function.__name__}.lock", f"the cache {folder}", _LOCK_SECONDS) if folder else nullcontext()
    failures = Failures()

    def on_start(call: Call) -> None:
        if _announcing.get():
            announce(function.__module__)
        failures.on_start(call)

    try:
        with held, watching_calls(on_start, failures.on_end):
            yield
    except REFUSALS as error:
        raise failures.explain(error) from error


def address_of(function: Any, *example_arguments: object) -> int:
    """The machine address of a compiled function, for `call`.

    Kernels take one another by address because a function passed as an argument misses numba's cache.
    """
    signature = tuple(numba.typeof(argument) for argument in example_arguments)
    if signature not in function.overloads:
        function.compile(signature)
    compiled = function.overloads[signature]
    if numba.types.unliteral(compiled.signature.return_type) != numba.int64:
        raise TypeError(f"{function.__name__} must return an int, not {compiled.signature.return_type}")
    return machine_address(compiled)


@cache
def announce(what: str) -> None:
    """Say, once, that something is being compiled."""
    _explain()
    _log.info("Compiling %s", what)


@cache
def _explain() -> None:
    later = "later runs use the cache" if cache_folder() else "set KOIKOI_CACHE_DIR to keep the result"
    _log.info("The first run builds machine code for this processor; %s.", later)


@contextmanager
def announcing_nothing() -> Iterator[None]:
    """For a caller that names what it compiles better than a module's name does."""
    token = _announcing.set(False)
    try:
        yield
    finally:
        _announcing.reset(token)
