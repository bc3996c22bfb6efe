"""`koikoi train`."""

import argparse
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from koikoi.cli.output import notice
from koikoi.cli.run_flags import interrupting_on_sigterm
from koikoi.engine.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from koikoi.tournament.training import TrainingResult

_BAR_WIDTH = 44


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path("results/weights.npz"), metavar="FILE", help="default: results/weights.npz")
    add("--rules", action="append", metavar="PRESET_OR_FILE", help="default: classic; repeat it to train on several")
    add("--months", type=int, metavar="N", help="default: as the rules say")
    add("--variants", type=int, metavar="N", help="give half of the play to N made-up sets of house rules")
    add("--rounds", type=int, metavar="N", help="rounds to play; default: 1000000")
    add("--rate", type=float, metavar="X", help="the highest learning rate; default: 0.004, or 0.0005 from weights")
    add("--seed", type=int, metavar="N", help="default: a fresh one")
    add("--start", metavar="FILE", help="begin from these weights; shipped names the built-in ones")
    add("--against", metavar="PLAYER", help="learn to beat a built-in or a bot in numba, from the shipped weights")
    add("--workers", type=int, metavar="N", help="default: one for each core; the weights do not depend on it")
    add("--resume", action="store_true", help="finish the interrupted training of --out")


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.progress import Progress

    from koikoi.tournament.training import train

    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with interrupting_on_sigterm(), bar:
        display = _Display(bar)
        try:
            result = train(**vars(arguments), progress=display.show)
        except KeyboardInterrupt:
            if display.has_begun:
                notice(f"Go on with: koikoi train --resume --out {shlex.quote(str(arguments.out))}")
            raise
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
        self.has_begun, self._points = False, 0

    def show(self, now: "TrainingResult") -> None:
        strength = f", {now.curve[-1]['elo']:+.0f} Elo" if now.curve else ""
        if not self.has_begun:
            notice(f"Training {now.weights} for {now.planned_rounds:,} rounds, seed {now.seed}")
        elif self._bar.disable and len(now.curve) > self._points:
            notice(f"{now.rounds:,}/{now.planned_rounds:,} rounds{strength} over {now.yardstick}")
        self.has_begun, self._points = True, len(now.curve)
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
