"""Kernels are compiled only as far as LLVM's intermediate code, which is linked into the entries that call them.

numba's `register_jitable` would also optimise each one with all its callees and make machine code of it. That code
never runs, and takes half the time of a compilation.
"""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from numba import typeof, types
from numba.core import compiler, errors, event, utils
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

from koikoi.engine.machine.lowering import teach


class _IntermediateCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def make_linkable(function: Callable[..., Any], *, inline: bool) -> None:
    """Let compiled code call a Python function, which is compiled once for each set of argument types."""

    @cache
    def compile_for(argument_types: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline, flags.nrt, flags.error_model = inline, False, "numpy"
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _IntermediateCode(target.codegen(), function.__qualname__)
        details = {"dispatcher": SimpleNamespace(py_func=function), "args": argument_types, "return_type": None}
        with event.trigger_event("numba:compile", details):  # as a dispatcher would, for `Failures`
            return compiler.compile_extra(typing, target, function, argument_types, None, flags, {}, library)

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

    teach(function, typer, emit, keywords=True)
