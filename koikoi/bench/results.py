"""A benchmark's result: measuring one, reading a saved one, and showing the two together."""

import json
import math
import platform
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numba

from koikoi.bench import suite, workloads
from koikoi.engine.errors import InputError
from koikoi.engine.lanes.piles import why_not_in_lanes
from koikoi.engine.machine import processor
from koikoi.engine.machine.byte_vectors import WIDTH
from koikoi.engine.rules_file import load_rules
from koikoi.engine.text import printable, read_text
from koikoi.engine.version import VERSION

FORMAT_VERSION = 1
_MAX_FILE_LENGTH = 65_536
_MATCH_RATES = "matches_per_s"


def describe_machine() -> dict[str, Any]:
    return {
        "processor": _processor_name(),
        "target": processor.target_name(),
        "instructions": processor.instructions_in_use(),
        "python": platform.python_version(),
        "numba": numba.__version__,
    }


def _processor_name() -> str:
    try:
        with Path("/proc/cpuinfo").open(encoding="utf-8") as lines:
            return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    except (OSError, StopIteration):
        return platform.processor() or platform.machine()


def _describe_playouts(name: str) -> dict[str, Any]:
    """Whether playouts under a rule set run in byte lanes, and how fast they are."""
    rules = load_rules(name)
    reason, rate = why_not_in_lanes(rules), suite.call_rate(partial(workloads.rounds_under, rules))
    return {"rules": name, "games_at_once": 1 if reason else WIDTH, "reason": reason, "rounds_per_s": round(rate)}


def measure(most_workers: int, announce: Callable[[str], None], rules: str = "classic") -> dict[str, Any]:
    result = {"format": "koikoi bench", "version": FORMAT_VERSION, "koikoi": VERSION, **describe_machine()}
    result["playouts"] = _describe_playouts(rules)
    for name, (label, rate) in suite.benchmarks().items():
        announce(f"Timing {label}")
        result[f"{name}_per_s"] = round(rate())
    announce("Timing tournaments")
    # Doubling keeps the whole within a minute on a large machine.
    counts = sorted({min(2**power, most_workers) for power in range(most_workers.bit_length() + 1)})
    rates = {str(workers): round(suite.match_rate(["greedy", "random"], workers=workers)) for workers in counts}
    return result | {_MATCH_RATES: rates}


def read_result(path: Path) -> dict[str, Any]:
    text = read_text(path, "saved benchmark", _MAX_FILE_LENGTH)
    try:
        saved = json.loads(text)
        known = saved["format"] == "koikoi bench" and saved["version"] <= FORMAT_VERSION
        if known and all(0 < rate < math.inf for rate in _rates(saved).values()):
            return dict(saved)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path} is not a result that this koikoi can read; save one with: koikoi bench --json > FILE")


def _rates(result: Mapping[str, Any]) -> dict[str, float]:
    labels = {f"{name}_per_s": label for name, (label, _) in suite.benchmarks().items()}
    rates = {label: result[key] for key, label in labels.items() if key in result}
    for workers, rate in result[_MATCH_RATES].items():
        rates[f"matches on {workers} worker{'s' * (workers != '1')}"] = rate
    return rates


def ratios(result: Mapping[str, Any], saved: Mapping[str, Any]) -> dict[str, float]:
    before = _rates(saved)
    return {label: round(rate / before[label], 2) for label, rate in _rates(result).items() if label in before}


def result_lines(result: Mapping[str, Any], saved: Mapping[str, Any] | None) -> Iterator[str]:
    yield f"{result['processor']} ({result['target']}), Python {result['python']}, numba {result['numba']}"
    yield f"Instructions: {', '.join(result['instructions']) or 'portable only'}"
    playouts = result["playouts"]
    reason = playouts["reason"]
    path = f"one game at a time, as {reason}" if reason else f"{playouts['games_at_once']} games at once in byte lanes"
    yield printable(f"Playouts under {playouts['rules']}: {path}; {playouts['rounds_per_s']:,} random rounds a second")
    if saved:
        yield printable(f"Saved: {saved.get('processor')}, koikoi {saved.get('koikoi')}")
    yield f"\n{'':<28}{'a second':>14}" + (f"{'saved':>14}{'ratio':>8}" if saved else "")
    before, changes = (_rates(saved), ratios(result, saved)) if saved else ({}, {})
    for label, rate in _rates(result).items():
        compared = f"{before[label]:>14,.0f} {changes[label]:>6.2f}×" if label in before else ""
        yield f"{label:<28}{rate:>14,}{compared}"
    yield "\nUnder classic, on one core or worker. One player meets greedy; the last rows are greedy against random."
