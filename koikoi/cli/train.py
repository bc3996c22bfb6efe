"""`koikoi train`."""

import argparse
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from koikoi.cli.output import notice, print_json
from koikoi.cli.run_flags import add_options, interrupting_on_sigterm
from koikoi.engine.text import printable
from koikoi.tournament.config.declaring import values_of
from koikoi.tournament.training.options import TrainingOptions, TrainingResult

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_WIDTH = 44


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, TrainingOptions)


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.progress import Progress

    from koikoi.tournament.training.train import train

    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with interrupting_on_sigterm(), bar:
        display = _Display(bar)
        try:
            result = train(**values_of(arguments, TrainingOptions), progress=display.show)
        except KeyboardInterrupt:
            if display.weights:
                notice(f"Go on with: koikoi train --resume --out {shlex.quote(str(display.weights))}")
            raise
    if arguments.json:
        print_json(vars(result) | {"weights": str(result.weights), "rules": result.rules.to_dict()})
        return 0
    print(printable(f"Elo over {result.yardstick} under {result.rules}, with 95 % intervals"), end="\n\n")
    print("\n".join(_curve_lines(result.curve)))
    lead = "{elo:+.0f} Elo ({elo_low:+.0f} to {elo_high:+.0f})".format_map(result.curve[-1])
    print(printable(f"The weights lead {result.yardstick} by {lead}, on deals that they did not learn from."))
    print(printable(f"Enter them as learned:weights={result.weights} or champion:weights={result.weights}"))
    return 0


class _Display:
    """A bar in a terminal, and elsewhere a line for each point of the curve."""

    def __init__(self, bar: "Progress") -> None:
        self._bar, self._task = bar, bar.add_task("")
        self.weights: Path | None = None  # once it has begun
        self._points = 0

    def show(self, now: TrainingResult) -> None:
        strength = f", {now.curve[-1]['elo']:+.0f} Elo" if now.curve else ""
        if not self.weights:
            notice(f"Training {now.weights} for {now.planned_rounds:,} rounds, seed {now.seed}")
        elif self._bar.disable and len(now.curve) > self._points:
            notice(f"{now.rounds:,}/{now.planned_rounds:,} rounds{strength} over {now.yardstick}")
        self.weights, self._points = now.weights, len(now.curve)
        description = f"{now.rounds:,} rounds{strength}"
        self._bar.update(self._task, total=now.planned_rounds, completed=now.rounds, description=description)


def _curve_lines(curve: Sequence[Mapping[str, float]]) -> Iterator[str]:
    least, most = min(point["elo_low"] for point in curve), max(point["elo_high"] for point in curve)
    yield f"{'rounds':>14} {'Elo':>5}"
    for point in curve:
        low, middle, high = (
            round(_BAR_WIDTH * (point[key] - least) / (most - least)) for key in ("elo_low", "elo", "elo_high")
        )
        yield f"{point['rounds']:>14,} {point['elo']:>+5.0f}  {' ' * low}{'-' * (middle - low)}o{'-' * (high - middle)}"
    yield ""
