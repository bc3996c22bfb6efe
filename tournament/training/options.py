"""The options of a training: each is a flag of `koikoi train` and a keyword of `koikoi.train`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from koikoi.tournament.config.declaring import Checked, option

if TYPE_CHECKING:  # these import numba, for which --help should not wait
    from koikoi.engine.rules_file import RulesLike
    from koikoi.strategies.players.parsing import PlayerLike

MOST_WORKERS = 32
RATE, RATE_FROM_WEIGHTS = 0.004, 0.0005


@dataclass(frozen=True, kw_only=True)
class PlanOptions(Checked):
    """What a checkpoint remembers."""

    rules: "RulesLike | Sequence[RulesLike] | None" = option(
        "repeat it to train on several (default: classic)", "PRESET_OR_FILE", unset=()
    )
    months: int | None = option("rounds in a match (default: the rules' number)", "N")
    variants: int | None = option("give half of the play to N made-up sets of house rules", "N", bounds=(0, 128))
    rounds: int | None = option("rounds to play", "N", default=1_000_000)
    rate: float | None = option(
        f"the highest learning rate (default: {RATE}, or {RATE_FROM_WEIGHTS} from weights)", "X"
    )
    seed: int | None = option("the same seed gives the same weights (default: a fresh one)", "N")
    start: str | os.PathLike[str] | None = option("begin from these weights; shipped names the built-in ones", "FILE")
    against: "PlayerLike | None" = option("learn to beat a built-in or a numba bot, from the shipped weights", "PLAYER")


@dataclass(frozen=True)
class TrainingOptions(PlanOptions):
    out: str | os.PathLike[str] | None = option("the weights' file", "FILE", default="results/weights.npz")
    _: KW_ONLY
    workers: int | None = option("threads (default: one for each processor)", "N", bounds=(1, MOST_WORKERS))
    resume: bool = option("finish the interrupted training of --out", unset=False)
    progress: Callable[[Any], object] | None = None
