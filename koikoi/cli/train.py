"""`koikoi train`."""

import argparse
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from koikoi.cli.output import notice
from koikoi.engine.errors import InputError
from koikoi.engine.text import printable

if TYPE_CHECKING:
    from koikoi.strategies.learning.training import Plan, Training

_DEFAULT_ROUNDS, _DEFAULT_RATE = 1_000_000, 0.001
_PLAN_FLAGS = ("rules", "months", "variants", "rounds", "rate", "seed", "start")
_SHIPPED = "shipped"
_BAR_WIDTH = 44


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path("results/weights.npz"), metavar="FILE", help="default: results/weights.npz")
    add("--rules", action="append", metavar="PRESET_OR_FILE", help="default: classic; repeat it to train on several")
    add("--months", type=int, metavar="N", help="default: as the rules say")
    add("--variants", type=int, metavar="N", help="also train on N made-up sets of house rules")
    add("--rounds", type=int, metavar="N", help=f"rounds of self-play; default: {_DEFAULT_ROUNDS}")
    add("--rate", type=float, metavar="X", help=f"the learning rate at its highest; default: {_DEFAULT_RATE}")
    add("--seed", type=int, metavar="N", help="default: a fresh one")
    add("--start", metavar="FILE", help=f"begin from these weights; {_SHIPPED} names the built-in ones")
    add("--resume", action="store_true", help="finish the interrupted training of --out")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.strategies.learning.training import Training
    from koikoi.tournament.analysis.training import TrainingFiles, begin, train

    if not arguments.out.name or arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a folder: --out names the weights file, as in results/mine.npz")
    files = TrainingFiles(arguments.out)
    if not arguments.resume:
        plan = _plan(arguments)
        training = begin(files, plan, _start(arguments.start, plan))
    elif given := [f"--{flag}" for flag in _PLAN_FLAGS if getattr(arguments, flag) is not None]:
        raise InputError(f"--resume follows the stored plan, so leave out {', '.join(given)}")
    else:
        training = Training.from_checkpoint(files.checkpoint)
    notice(f"Training {files.weights} for {training.plan.rounds:,} rounds, seed {training.plan.seed}")
    try:
        (_with_bar if sys.stderr.isatty() else _with_lines)(training, train(training, files))
    except KeyboardInterrupt:
        notice(f"Go on with: koikoi train --resume --out {shlex.quote(str(files.weights))}")
        raise
    print(f"Elo over greedy under {training.plan.rule_sets[0]}, with 95 % intervals\n")
    print("\n".join(_curve_lines(training.curve)))
    print(printable(f"Enter the weights as learned:weights={files.weights} or champion:weights={files.weights}"))
    return 0


def _plan(arguments: argparse.Namespace) -> "Plan":
    from koikoi.engine.errors import check_range
    from koikoi.engine.rules_file import load_rules
    from koikoi.engine.seeds import choose_seed
    from koikoi.strategies.learning.training import MAX_RULE_SETS, Plan
    from koikoi.strategies.learning.variants import random_variants

    seed = choose_seed(arguments.seed)
    variants = random_variants(check_range("--variants", arguments.variants or 0, 0, MAX_RULE_SETS // 2), seed)
    named = arguments.rules or ["classic"]
    named *= max(len(variants) // len(named), 1)  # the named rules keep about half of the play
    return Plan(
        tuple(load_rules(rules, months=arguments.months) for rules in [*named, *variants]),
        _DEFAULT_ROUNDS if arguments.rounds is None else arguments.rounds,
        seed,
        _DEFAULT_RATE if arguments.rate is None else arguments.rate,
    )


def _start(name: str | None, plan: "Plan") -> Path | None:
    from koikoi.strategies.learning.weights import shipped_weights

    if name is None:
        return None
    return shipped_weights(plan.rule_sets[0]) if name == _SHIPPED else Path(name)


def _with_lines(training: "Training", steps: Iterator[int]) -> None:
    shown = len(training.curve)
    for rounds in steps:
        if len(training.curve) > shown:
            shown = len(training.curve)
            notice(f"{rounds:,}/{training.plan.rounds:,} rounds, {training.curve[-1]['elo']:+.0f} Elo over greedy")


def _with_bar(training: "Training", steps: Iterator[int]) -> None:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=training.plan.rounds, completed=training.rounds)
        for rounds in steps:
            strength = f", {training.curve[-1]['elo']:+.0f} Elo" if training.curve else ""
            bar.update(task, completed=rounds, description=f"{rounds:,} rounds{strength}")


def _curve_lines(curve: Sequence[Mapping[str, float]]) -> Iterator[str]:
    least, most = min(point["elo_low"] for point in curve), max(point["elo_high"] for point in curve)
    yield f"{'rounds':>14} {'Elo':>5}"
    for point in curve:
        low, middle, high = (
            round(_BAR_WIDTH * (point[key] - least) / (most - least)) for key in ("elo_low", "elo", "elo_high")
        )
        yield f"{point['rounds']:>14,} {point['elo']:>+5.0f}  {' ' * low}{'-' * (middle - low)}o{'-' * (high - middle)}"
    yield ""
