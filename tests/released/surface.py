"""The public names and the command line's flags, as data that two releases can be compared by."""

import contextlib
import dataclasses
import enum
import inspect
import io
import re
from importlib import import_module

from koikoi.cli import main

MODULES = "koikoi", "koikoi.compiled", "koikoi.pettingzoo"


def parameters(function):
    """[name, kind, the default's repr or None] for each parameter."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # a class that inherits its constructor from C
        return []
    return [[each.name, each.kind.name, None if each.default is each.empty else repr(each.default)] for each in found]


def members(owner):
    """Each public attribute of a class that the project defines, with its parameters if it is a method."""
    ours = [base for base in owner.__mro__ if base.__module__.startswith("koikoi")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    names |= {field.name for field in dataclasses.fields(owner)} if dataclasses.is_dataclass(owner) else set()
    found = {name: getattr(owner, name, None) for name in sorted(names) if not name.startswith("_")}
    return {name: parameters(value) if callable(value) else None for name, value in found.items()}


def describe(value):
    if inspect.isclass(value):
        return {"parameters": [] if issubclass(value, enum.Enum) else parameters(value), "members": members(value)}
    if callable(value):
        return {"parameters": parameters(value)}
    return {"value": value} if isinstance(value, int) else {}


def public_names():
    modules = map(import_module, MODULES)
    return {f"{each.__name__}.{name}": describe(getattr(each, name)) for each in modules for name in each.__all__}


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.suppress(SystemExit):
        main([command, "--help"])
    return sorted(set(re.findall(r"^  (--[a-z0-9-]+)", shown.getvalue(), re.MULTILINE)))
