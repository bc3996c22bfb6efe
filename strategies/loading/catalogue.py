"""The strategies that can be entered by name: built in, or installed."""

import sys
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint
from typing import Any

from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from koikoi.strategies.loading.classes import class_of
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.players.modules import installed_strategies
from koikoi.strategies.players.parameters import REQUIRED, parameters_of, spell
from koikoi.strategies.players.parsing import parse_players


def catalogue() -> list[dict[str, Any]]:
    """A JSON object for each. Installed ones are imported; one that fails is listed with its error."""
    builtins = [_blank(name) | _facts(builtin_class(name)) for name in BUILTIN_NAMES]
    return builtins + [_installed(entry) for _, entry in sorted(installed_strategies().items())]


def _blank(name: str, package: str | None = None) -> dict[str, Any]:
    return {"name": name, "package": package, "summary": "", "parameters": [], "error": None}


def _installed(entry: EntryPoint) -> dict[str, Any]:
    listing = _blank(entry.name, entry.dist.name if entry.dist else None)
    if entry.name.lower() in BUILTIN_NAMES:
        return listing | {"error": f"A built-in has this name: enter it as {entry.value}"}
    files: set[str] = set()
    try:
        with redirect_stdout(sys.stderr):
            (spec,) = parse_players([entry.name])
            files = {file.path for file in spec.files}
            return listing | _facts(class_of(spec))
    except (Exception, SystemExit) as error:
        return listing | {"error": f"Cannot load: {describe_fault(error, files)}"}


def _facts(strategy: type) -> dict[str, Any]:
    parameters = [
        {
            "name": each.name,
            "expects": each.expected,
            "default": None if each.default is REQUIRED else spell(each.default),
        }
        for each in parameters_of(strategy).values()
        if each.kinds
    ]
    return {"summary": " ".join((strategy.__doc__ or "").strip().split("\n\n")[0].split()), "parameters": parameters}
