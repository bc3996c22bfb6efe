"""A training run on disk: its weights, its checkpoint and its learning curve."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.files import replacing
from koikoi.engine.seeds import derive_key
from koikoi.strategies.greedy import Greedy
from koikoi.strategies.learned import Learned
from koikoi.strategies.learning.training import Plan, Training
from koikoi.tournament.analysis.quick_rating import rate_policies

_CURVE_POINTS = 20
_MOST_ROUNDS_UNSAVED = 500_000
_ROUNDS_PER_REPORT = 5_000
_LEAST_PAIRS, _MOST_PAIRS = 100, 4_000


@dataclass(frozen=True)
class TrainingFiles:
    weights: Path

    @property
    def checkpoint(self) -> Path:
        return self.weights.with_name(f"{self.weights.stem}.checkpoint.npz")

    @property
    def curve(self) -> Path:
        return self.weights.with_name(f"{self.weights.stem}.curve.csv")


def begin(files: TrainingFiles, plan: Plan, start_from: Path | None) -> Training:
    for path in (files.checkpoint, files.weights, files.curve):
        if path.exists():
            fix = "go on with --resume, or choose" if path == files.checkpoint else "choose"
            raise InputError(f"{path} exists: {fix} another --out")
    training = Training(plan, start_from)
    try:
        files.weights.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {files.weights.parent}: {error.strerror}") from None
    training.save_checkpoint(files.checkpoint)
    return training


def train(training: Training, files: TrainingFiles) -> Iterator[int]:
    """Train to the end of the plan, saving and measuring on the way. Yields the rounds played, for progress."""
    total, saved = training.plan.rounds, training.rounds
    while len(training.curve) < _CURVE_POINTS:
        milestone = total * (len(training.curve) + 1) // _CURVE_POINTS
        while training.rounds < milestone:
            training.advance(min(training.rounds + _ROUNDS_PER_REPORT, milestone))
            if training.rounds - saved >= _MOST_ROUNDS_UNSAVED:
                training.save_checkpoint(files.checkpoint)
                saved = training.rounds
            yield training.rounds
        _measure(training, files)
        training.save_checkpoint(files.checkpoint)
        saved = training.rounds
        yield training.rounds
    training.save_weights(files.weights)  # a finished training that is resumed has measured nothing


def _measure(training: Training, files: TrainingFiles) -> None:
    """Add a point to the curve. `greedy` is only the yardstick: nothing is learnt from these matches."""
    plan, rules = training.plan, training.plan.rule_sets[0]
    training.save_weights(files.weights)
    pairs = min(max(plan.rounds // 1_000, _LEAST_PAIRS), _MOST_PAIRS)
    rating = rate_policies(
        Learned(files.weights).policy(rules), Greedy().policy(rules), rules, derive_key(plan.seed, "curve"), pairs
    )
    figures = {name: round(getattr(rating, name), 1) for name in ("elo", "elo_low", "elo_high")}
    training.curve.append({"rounds": training.rounds, **figures})
    with replacing(files.curve) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, training.curve[0])
        writer.writeheader()
        writer.writerows(training.curve)
