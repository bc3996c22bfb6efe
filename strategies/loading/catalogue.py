"""The strategies that can be entered by name: built in, or installed."""

import sys
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint
from typing import Any

from koikoi.strategies.builtin import BUILTIN_NAMES
from koikoi.strategies.loading.classes import class_of
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.players.modules import installed_strategies
from koikoi.strategies.players.parameters import REQUIRED, parameters_of, spell
from koikoi.strategies.players.parsing import parse_players


def catalogue() -> list[dict[str, Any]]:
    """A JSON object for each. Installed ones are imported; one that fails is listed with its error."""
    installed = [entry for _, entry in sorted(installed_strategies().items())]
    return [*map(_listing, BUILTIN_NAMES), *(_listing(entry.name, entry) for entry in installed)]


def _listing(name: str, entry: EntryPoint | None = None) -> dict[str, Any]:
    package = entry.dist.name if entry and entry.dist else None
    listing: dict[str, Any] = {"name": name, "package": package, "summary": "", "parameters": [], "error": None}
    if entry and name.lower() in BUILTIN_NAMES:
        return listing | {"error": f"A built-in has this name: enter it as {entry.value}"}
    files: list[str] = []
    try:
        with redirect_stdout(sys.stderr):
            (spec,) = parse_players([name])
            files = [file.path for file in spec.files]
            strategy = class_of(spec)
    except (Exception, SystemExit) as error:
        return listing | {"error": f"Cannot load: {describe_fault(error, files)}"}
    for each in parameters_of(strategy).values():
        default = None if each.default is REQUIRED else spell(each.default)
        if each.kinds:
            listing["parameters"].append({"name": each.name, "expects": each.expected, "default": default})
    return listing | {"summary": " ".join((strategy.__doc__ or "").strip().split("\n\n")[0].split())}
