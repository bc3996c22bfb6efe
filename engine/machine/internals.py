"""All that koikoi takes from numba's private modules, which no other file may import.

They can change in any release, so pyproject.toml bounds numba's version from above, and CI runs both ends.
"""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar

from numba import typeof, types
from numba.core import cgutils, compiler, errors, event, utils
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.ir import Loc
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import lower_builtin
from numba.np.arrayobj import populate_array

__all__ = ["AttributeTemplate", "Loc", "cgutils", "get_host_cpu_features", "populate_array"]  # passed on as they are

Function = TypeVar("Function", bound=Callable[..., Any])
Typer = Callable[..., Any]
"""Takes the numba types of the arguments, and returns a signature, or None if they do not fit."""
Emitter = Callable[[Any, Any, Any, Any], Any]
"""Takes numba's (context, builder, signature, arguments), and returns an LLVM value."""
Call = tuple[Any, tuple[Any, ...]]
"""A Python function, and the types of the arguments that it is compiled for."""

REFUSALS = errors.NumbaError, errors.UnsupportedBytecodeError
# These serve comprehensions, array expressions, reference counts and `inspect_types`. A kernel has none of them.
_NEEDLESS_PASSES = "inline_closure_likes", "nopython_rewrites", "ir_legalization", "annotate_types"


# Functions with LLVM code of their own


def register_builtin(function: Any, typer: Typer, emit: Emitter, *argument_types: Any, keywords: bool = False) -> None:
    """Make compiled code run `emit`'s instructions wherever it calls `function`."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, named: Any) -> Any:
            return typer(*arguments, **named) if keywords or not named else None

    Template.key = function
    infer_global(function, types.Function(Template))
    lower_builtin(function, *(argument_types or [types.VarArg(types.Any)]))(emit)


def primitive(typer: Typer, emit: Emitter) -> Callable[[Function], Function]:
    """Decorates a function whose Python body says what it does, and whose compiled form is `emit`."""

    def decorate(function: Function) -> Function:
        register_builtin(function, typer, emit)
        return function

    return decorate


def compiled_only() -> TypeError:
    """What a primitive with no meaning in Python raises there."""
    return TypeError("this function exists only inside compiled code")


# Kernels, which are compiled only as far as LLVM's intermediate code, and linked into the entries that call them


class _IntermediateCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _BarePasses(PassManager):  # type: ignore[misc]
    def _runPass(self, _: int, step: Any, state: Any) -> None:  # noqa: N802
        """Around each pass numba would describe the arguments and check the code, which outlasts most passes."""
        if step.name() not in _NEEDLESS_PASSES:
            step.run_pass(state)


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[PassManager]:
        pipeline = _BarePasses("nopython")
        pipeline.passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state).passes
        pipeline.finalize()
        return [pipeline]


@cache
def _typing_context() -> Any:
    """numba's, but it remembers each call's signature. Finding that of `a + b` takes a search through numpy's loops."""
    context, find = copy.copy(cpu_target.typing_context), cpu_target.typing_context.resolve_function_type
    remembered = cache(lambda function, *arguments: find(function, arguments, {}))

    def resolve(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not all(isinstance(each, types.Type) for each in arguments):  # such as a constant slice
            return find(function, arguments, keywords)
        return remembered(function, *arguments)

    context.resolve_function_type, context.refresh = resolve, cpu_target.typing_context.refresh
    return context


def make_linkable(function: Callable[..., Any], *, inline: bool) -> None:
    """Let compiled code call a Python function, which is compiled once for each set of argument types.

    numba's `register_jitable` would also optimise it with all its callees, and make machine code that never runs.
    The three shortcuts above each save a quarter to a half of a first run's compilation.
    """

    @cache
    def compile_for(argument_types: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline, flags.nrt, flags.error_model = inline, False, "numpy"
        typing, target = _typing_context(), cpu_target.target_context
        library = _IntermediateCode(target.codegen(), function.__qualname__)
        details = {"dispatcher": SimpleNamespace(py_func=function), "args": argument_types, "return_type": None}
        with event.trigger_event("numba:compile", details):  # as a dispatcher would, for `Failures`
            return _KernelCompiler(typing, target, library, argument_types, None, flags, {}).compile_extra(function)

    def typer(*arguments: Any, **keywords: Any) -> Any:
        parameters = utils.pysignature(function)
        try:
            bound = parameters.bind(*arguments, **keywords)
        except TypeError as error:
            raise errors.TypingError(f"{function.__name__}: {error}") from None
        bound.apply_defaults()
        compiled = compile_for(tuple(each if isinstance(each, types.Type) else typeof(each) for each in bound.args))
        return compiled.signature.replace(pysig=parameters)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = compile_for(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, arguments)

    register_builtin(function, typer, emit, keywords=True)


# Dispatchers


def guard_compilation(dispatcher: Any, guard: Callable[[], AbstractContextManager[object]]) -> None:
    """Have a jitted function compile, or load from the cache, only inside `guard()`."""
    unguarded = dispatcher.compile

    def guarded(signature: Any) -> Any:
        with global_compiler_lock, guard():  # numba's lock first, so that waiting in the guard counts as compiling
            return unguarded(signature)

    dispatcher.compile = guarded


def machine_address(compiled: Any) -> int:
    """Where the code of one of a dispatcher's `overloads` starts."""
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


# Watching the compiler


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, start: Callable[[Any], object], end: Callable[[Any], object]) -> None:
        self._start, self._end = start, end

    def on_start(self, happened: Any) -> None:
        self._start(happened)

    def on_end(self, happened: Any) -> None:
        self._end(happened)


@contextmanager
def watching_calls(start: Callable[[Call], None], end: Callable[[Call, object], None]) -> Iterator[None]:
    """Report each function that is compiled in the block. `end` also gets its error, or None."""

    def call_of(happened: Any) -> Call:
        return happened.data["dispatcher"].py_func, tuple(happened.data["args"])

    def ended(happened: Any) -> None:  # `is_failed` is inverted in some versions
        end(call_of(happened), happened._exc_details and happened._exc_details[1])

    with event.install_listener("numba:compile", _Listener(lambda happened: start(call_of(happened)), ended)):
        yield


def watch_compiler(start: Callable[[], object], end: Callable[[], object]) -> None:
    """From now on, call these whenever this process enters numba's compiler and leaves it. The calls nest."""
    event.register("numba:compiler_lock", _Listener(lambda _: start(), lambda _: end()))


class _NotCached(BaseException):
    """Not an `Exception`, which would be taken for a player's fault on its way out."""


def load_if_cached(load: Callable[[], object]) -> bool:
    """Run `load`, but give up as soon as it has to compile. Returns whether it finished."""
    thread = threading.current_thread()

    def refuse(_: object) -> None:
        if threading.current_thread() is thread:
            raise _NotCached

    with suppress(_NotCached), event.install_listener("numba:run_pass", _Listener(refuse, lambda _: None)):
        load()
        return True
    return False
