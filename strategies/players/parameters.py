"""A strategy's parameters: read from its `__init__`, and converted from text."""

import inspect
import math
import types
import typing
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, Union

from koikoi.engine.errors import InputError, unknown

REQUIRED = inspect.Parameter.empty

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
# A union is tried in this order, so that `str | int` can give a number.
_DESCRIPTIONS = {int: "a whole number", float: "a number", bool: "true or false", Path: "a path", str: "text"}
_UNTYPED = (int, float, {"true": True, "false": False, "none": None}, str)

Kind = type | dict[str, Any]
"""One of `_DESCRIPTIONS`, or fixed values by their spelling."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kinds: tuple[Kind, ...]
    default: Any = REQUIRED

    @property
    def expected(self) -> str:
        """What a value must be, in words."""
        if self.kinds is _UNTYPED:
            return "any value"
        return " or ".join(" or ".join(kind) if isinstance(kind, dict) else _DESCRIPTIONS[kind] for kind in self.kinds)

    def convert(self, text: str, directory: Path) -> Any:
        if not self.kinds:
            raise InputError(f"{self.name} has a type that cannot be typed in: use int, float, bool, str or Path")
        for kind in self.kinds:
            with suppress(ValueError, KeyError, RuntimeError):
                return _convert(text, kind, directory)
        raise InputError(f"{self.name} must be {self.expected}, not {text!r}")


def parameters_of(strategy: type) -> dict[str, Parameter]:
    """The keyword parameters of a class. Through `**kwargs`, it takes those of its base class too."""
    found: dict[str, Parameter] = {}
    for owner in strategy.__mro__[:-1]:
        if "__init__" not in vars(owner):
            continue
        initializer = inspect.unwrap(vars(owner)["__init__"])
        declared = list(inspect.signature(initializer).parameters.values())[1:]
        for each in declared:
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                kinds = _kinds(each, getattr(initializer, "__globals__", {}))
                found.setdefault(each.name, Parameter(each.name, kinds, each.default))
        if not any(each.kind == each.VAR_KEYWORD for each in declared):
            break
    return found


def convert_parameters(strategy: type, given: Iterable[tuple[str, str]], directory: Path) -> dict[str, Any]:
    """The keyword arguments for a class. Relative paths start from `directory`."""
    known, arguments = parameters_of(strategy), dict[str, Any]()
    spellings = {name.lower(): name for name in known}
    for key, text in given:
        name = key if key in known else spellings.get(key.lower().replace("-", "_"))
        if name is None:
            raise unknown("parameter", key, known) if known else InputError(f"unknown parameter {key!r}; it takes none")
        if name in arguments:
            raise InputError(f"the parameter {name!r} is given twice")
        arguments[name] = known[name].convert(text, directory)
    for name, parameter in known.items():
        if parameter.default is REQUIRED and name not in arguments:
            raise InputError(f"the parameter {name!r} has no default: add :{name}=VALUE")
    return arguments


def spell(value: object) -> str:
    """A value as it is typed."""
    if isinstance(value, Enum):
        return value.name.lower()
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _kinds(declared: inspect.Parameter, namespace: dict[str, Any]) -> tuple[Kind, ...]:
    annotation, default = declared.annotation, declared.default
    # Twice, for an annotation in quotes under `from __future__ import annotations`.
    for _ in range(2):
        if isinstance(annotation, str):
            try:
                annotation = eval(annotation, {"Path": Path, **vars(typing), **namespace})
            except Exception:  # a name that is imported for type checkers only
                annotation = REQUIRED
    if annotation in (REQUIRED, Any, object):
        if default is None or default is REQUIRED:
            return _UNTYPED
        annotation = type(default)
    members = [*_members(annotation), *([types.NoneType] if default is None else [])]
    choices = {spell(value): value for member in members for value in _fixed_values(member)}
    plain = [Path if isinstance(each, type) and issubclass(each, PurePath) else each for each in members]
    return (*([choices] if choices else []), *(kind for kind in _DESCRIPTIONS if kind in plain))


def _members(annotation: Any) -> list[Any]:
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _members(inner[0])
    if origin in (Union, types.UnionType):
        return [member for each in inner for member in _members(each)]
    return [annotation]


def _fixed_values(member: Any) -> Iterable[Any]:
    if typing.get_origin(member) is Literal:
        return typing.get_args(member)
    if isinstance(member, type) and issubclass(member, Enum):
        return member
    return [None] if member is types.NoneType else []


def _convert(text: str, kind: Kind, directory: Path) -> Any:
    if isinstance(kind, dict):
        return kind[text] if text in kind else {key.lower(): value for key, value in kind.items()}[text.lower()]
    if kind is bool:
        return _TRUTHS[text.lower()]
    if kind is Path:
        if not text:
            raise ValueError(text)
        return directory / Path(text).expanduser()
    value = kind(text)
    if kind is float and not math.isfinite(value):
        raise ValueError(text)
    return value
