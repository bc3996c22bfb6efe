"""`koikoi train`."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from koikoi.cli.output import print_json
from koikoi.cli.run_flags import add_options, interrupting_on_sigterm
from koikoi.engine.text import command_line, printable
from koikoi.tournament.config.declaring import values_of
from koikoi.tournament.training.options import TrainingOptions, TrainingResult

_BAR_WIDTH = 44


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, TrainingOptions)


def run(arguments: argparse.Namespace) -> int:
    from koikoi.cli.progress import ProgressBar
    from koikoi.tournament.training.train import train

    last: TrainingResult | None = None

    def show(now: TrainingResult) -> None:
        nonlocal last
        if last:
            strength = f", {now.curve[-1]['elo']:+.0f} Elo over {now.yardstick}" if now.curve else ""
            words = f"{now.rounds:,}/{now.planned_rounds:,} rounds{strength}"
            bar.count(words, now.rounds, now.planned_rounds, always=len(now.curve) > len(last.curve))
        else:
            bar.notice(f"Training {now.weights} for {now.planned_rounds:,} rounds, seed {now.seed}")
        last = now

    with interrupting_on_sigterm(), closing(ProgressBar()) as bar:
        try:
            result = train(**values_of(arguments, TrainingOptions), progress=show)
        except KeyboardInterrupt:
            if last:
                bar.notice(f"Go on with: {command_line('train', '--resume', '--out', last.weights)}")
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


def _curve_lines(curve: Sequence[Mapping[str, float]]) -> Iterator[str]:
    least, most = min(point["elo_low"] for point in curve), max(point["elo_high"] for point in curve)
    yield f"{'rounds':>14} {'Elo':>5}"
    for point in curve:
        low, middle, high = (
            round(_BAR_WIDTH * (point[key] - least) / (most - least)) for key in ("elo_low", "elo", "elo_high")
        )
        yield f"{point['rounds']:>14,} {point['elo']:>+5.0f}  {' ' * low}{'-' * (middle - low)}o{'-' * (high - middle)}"
    yield ""
