"""`koikoi list`."""

import argparse
import shutil
import textwrap
from typing import Any

from koikoi.cli.output import print_json
from koikoi.engine.text import printable

_INDENT = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.engine.rules import PRESETS, Rules
    from koikoi.strategies.loading.catalogue import catalogue

    strategies = catalogue()
    if arguments.json:
        print_json({"strategies": strategies, "presets": {name: rules.to_dict() for name, rules in PRESETS.items()}})
        return 0
    print("Strategies (set parameters as NAME:key=value,key=value)")
    for strategy in strategies:
        _print_strategy(strategy)
    print("\nRule presets (choose one with --rules)")
    for name, rules in PRESETS.items():
        changes = rules.changes_from(Rules())
        changes |= changes.pop("yaku", {})
        listed = ", ".join(f"{option}={str(value).lower()}" for option, value in changes.items())
        _print_row(name, f"classic with {listed}" if listed else f"The default: {rules.months} months.")
    return 0


def _print_strategy(strategy: dict[str, Any]) -> None:
    package = f" (from {strategy['package']})" if strategy["package"] else ""
    _print_row(strategy["name"], (strategy["error"] or strategy["summary"]) + package)
    for parameter in strategy["parameters"]:
        default = "required" if parameter["default"] is None else parameter["default"]
        _print_row("", f"{parameter['name']}={default}".ljust(23) + f" {parameter['expects']}", inset=2)


def _print_row(label: str, text: str, inset: int = 0) -> None:
    margin = " " * (_INDENT + inset)
    first = f"  {printable(label)} ".ljust(len(margin))
    width = max(shutil.get_terminal_size().columns, 60)
    lines = textwrap.wrap(
        printable(text), width, initial_indent=first, subsequent_indent=margin, break_on_hyphens=False
    )
    print("\n".join(lines) or first.rstrip())
