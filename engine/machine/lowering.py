"""How a Python function or operator is given its own LLVM code."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Function = TypeVar("Function", bound=Callable[..., Any])
Typer = Callable[..., Any]
"""Takes the numba types of the arguments, and returns a signature, or None if they do not fit."""
Emitter = Callable[[Any, Any, Any, Any], Any]
"""Takes numba's (context, builder, signature, arguments), and returns an LLVM value."""


def teach(function: Any, typer: Typer, emit: Emitter, *argument_types: Any, keywords: bool = False) -> None:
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
        teach(function, typer, emit)
        return function

    return decorate


def compiled_only() -> TypeError:
    """What a primitive with no meaning in Python raises there."""
    return TypeError("this function exists only inside compiled code")
