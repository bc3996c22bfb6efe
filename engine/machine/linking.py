"""Kernels are compiled only as far as LLVM's intermediate code, which is linked into the entries that call them.

numba's `register_jitable` would also optimise each one with all its callees and make machine code of it. That code
never runs, and takes half the time of a compilation.
"""

import copy
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from numba import typeof, types
from numba.core import compiler, errors, event, utils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

from koikoi.engine.machine.lowering import teach

# These serve comprehensions, array expressions, reference counts and `inspect_types`. A kernel has none of them.
_NEEDLESS_PASSES = "inline_closure_likes", "nopython_rewrites", "ir_legalization", "annotate_types"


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
    """Let compiled code call a Python function, which is compiled once for each set of argument types."""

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

    teach(function, typer, emit, keywords=True)
