"""How an option is declared as a field of a dataclass, and what can be read from that."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from numbers import Real
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar, get_args, get_origin

from koikoi.engine.errors import InputError, check_range, quoted, unknown

_Fields = ParamSpec("_Fields")
_Options = TypeVar("_Options")
_Result = TypeVar("_Result")


def option(
    help: str, metavar: str = "", *, default: object = None, bounds: tuple[float, ...] = (), unset: object = None
) -> Any:
    """Declare an option. It is `unset` unless given: then a new run gets `default`, and an extension what it has.

    The field's type says how a flag is read. A switch is `unset=False`, and a flag that may be repeated `unset=()`.
    """
    help += "" if default is None else f" (default: {spelt(default)})"
    return dataclasses.field(default=unset, metadata={Option: (help, metavar, default, bounds)})


class Option(NamedTuple):
    """What has been declared of one option."""

    name: str
    kind: Any
    unset: object
    help: str
    metavar: str
    default: Any
    bounds: tuple[Any, ...]

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    def checked(self, value: object) -> object:
        """`value` as a plain int, float or word, if it is one that the option allows."""
        name = self.name.replace("_", " ")
        if self.choices and value not in self.choices:
            raise unknown(f"setting for {name}", value, self.choices)
        if not self.bounds:
            return value
        low, high = self.bounds
        if self.kind is int:
            return check_range(name, value, low, high)
        if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:
            raise InputError(f"{name} must be a number from {low:,} to {high:,}, not {quoted(value)}")
        return float(value)


def declared(group: type[Any]) -> dict[str, Option]:
    """The options of a dataclass, by name."""
    return {
        each.name: Option(each.name, (*get_args(each.type), each.type)[0], each.default, *each.metadata[Option])
        for each in dataclasses.fields(group)
        if Option in each.metadata
    }


def values_of(holder: object, group: type[Any]) -> dict[str, Any]:
    """The values that `holder` has for the options of a class from which it derives."""
    return {name: getattr(holder, name) for name in declared(group)}


def spelt(value: object) -> str:
    """A value as it is typed after its flag."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True, kw_only=True)
class Checked:
    """Options that are checked against their declarations as they are given."""

    def __post_init__(self) -> None:
        for name, each in declared(type(self)).items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, each.checked(value))

    def value(self, name: str) -> Any:
        """The option as it was given, or else its default."""
        return declared(type(self))[name].default if (value := getattr(self, name)) is None else value


def takes(group: Callable[_Fields, _Options]) -> Callable[[Callable[[_Options], _Result]], Callable[_Fields, _Result]]:
    """Give a function of some options their fields as its parameters, for type checkers and for `help` too."""

    def decorate(function: Callable[[_Options], _Result]) -> Callable[_Fields, _Result]:
        @wraps(function)
        def public(*arguments: _Fields.args, **keywords: _Fields.kwargs) -> _Result:
            return function(group(*arguments, **keywords))

        assert isinstance(group, type)
        parameters = list(inspect.signature(group).parameters.values())
        vars(public)["__signature__"] = inspect.signature(function).replace(parameters=parameters)
        lines = (f"    {each.name}: {each.help}\n" for each in declared(group).values())
        public.__doc__ = f"{function.__doc__}\n\nKeywords:\n{''.join(lines)}"
        return public

    return decorate
