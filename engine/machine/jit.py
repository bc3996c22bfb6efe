"""The decorators that turn Python functions into compiled ones."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from koikoi.engine.files import lock
from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.machine.failures import REFUSALS, Failures
from koikoi.engine.machine.linking import make_linkable

Function = TypeVar("Function", bound=Callable[..., Any])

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
    folder = cache_folder(function.__module__.split(".")[1]) if cached else None
    # numba reads the folder when it decorates. Other people's kernels keep their own setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=bool(folder), error_model="numpy", no_cfunc_wrapper=True, nogil=nogil)(function)
    finally:
        numba.config.CACHE_DIR = theirs
    compile_unguarded = dispatcher.compile

    def compile_guarded(signature: Any) -> Any:
        # Processes that fill a cold cache at the same time can corrupt it. numba's lock comes first, so that
        # waiting for another process counts as compiling, and not as a player's thinking.
        with (
            global_compiler_lock,
            _cache_lock(folder, function.__name__),
            event.install_listener("numba:compile", _CompileNotice(function.__module__)),
        ):
            try:
                with event.install_listener("numba:compile", failures := Failures()):
                    return compile_unguarded(signature)
            except REFUSALS as error:
                raise failures.explain(error) from error

    dispatcher.compile = compile_guarded
    return cast(Function, dispatcher)


def _cache_lock(folder: Path | None, name: str) -> AbstractContextManager[object]:
    return lock(folder / f"{name}.lock", f"the compile cache {folder}", _LOCK_SECONDS) if folder else nullcontext()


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
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def __init__(self, what: str) -> None:
        self._what = what

    def on_start(self, _: object) -> None:
        if _announcing.get():
            announce(self._what)

    def on_end(self, _: object) -> None:
        pass


@cache
def announce(what: str) -> None:
    """Say, once, that something is being compiled."""
    _explain()
    _log.info("Compiling %s", what)


@cache
def _explain() -> None:
    later = "later runs use the cache" if cache_folder("engine") else "set KOIKOI_CACHE_DIR to keep the result"
    _log.info("The first run builds machine code for this processor; %s.", later)


@contextmanager
def announcing_nothing() -> Iterator[None]:
    """For a caller that names what it compiles better than a module's name does."""
    token = _announcing.set(False)
    try:
        yield
    finally:
        _announcing.reset(token)
