"""A training's options, each a flag of `koikoi train` and a keyword of `koikoi.train`, and its result."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from koikoi.tournament.config.declaring import Checked, option

if TYPE_CHECKING:  # these import numba, for which --help should not wait
    from koikoi.engine.rules import Rules
    from koikoi.engine.rules_file import RulesLike
    from koikoi.strategies.players.parsing import PlayerLike

MOST_WORKERS = 32
RATE, RATE_FROM_WEIGHTS = 0.004, 0.0005


@dataclass(frozen=True)
class TrainingResult:
    """A training, finished or under way."""

    weights: Path
    rules: "Rules"
    """The first rule set, under which the curve is measured."""
    seed: int
    rounds: int
    planned_rounds: int
    yardstick: str
    """The player that the curve is measured against."""
    curve: tuple[dict[str, float], ...]
    """Each point has `rounds`, `elo`, `elo_low` and `elo_high`."""


@dataclass(frozen=True, kw_only=True)
class PlanOptions(Checked):
    """What a checkpoint remembers."""

    rules: "RulesLike | Sequence[RulesLike] | None" = option(
        "repeat it to train on several (default: classic)", "PRESET_OR_FILE", unset=()
    )
    months: int | None = option("rounds in a match (default: the rules' number)", "N")
    variants: int | None = option("give half of the play to N made-up sets of house rules", "N", bounds=(0, 128))
    rounds: int | None = option("rounds to play", "N", default=1_000_000)
    rate: float | None = option(f"the top learning rate (default: {RATE}, or {RATE_FROM_WEIGHTS} from weights)", "X")
    seed: int | None = option("the same seed gives the same weights (default: a fresh one)", "N")
    start: str | os.PathLike[str] | None = option("begin from these weights; shipped names the built-in ones", "FILE")
    against: "PlayerLike | None" = option("learn to beat a built-in or a numba bot, from the shipped weights", "PLAYER")


@dataclass(frozen=True)
class TrainingOptions(PlanOptions):
    out: str | os.PathLike[str] | None = option("the weights' file", "FILE", default="results/weights.npz")
    _: KW_ONLY
    workers: int | None = option("threads (default: one for each processor)", "N", bounds=(1, MOST_WORKERS))
    resume: bool = option("finish the interrupted training of --out", unset=False)
    progress: Callable[[TrainingResult], object] | None = None
