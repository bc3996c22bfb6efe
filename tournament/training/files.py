"""A training run on disk: its weights, its checkpoint and its learning curve."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.files import lock, remove_drafts, replacing
from koikoi.engine.policy import Policy
from koikoi.engine.seeds import derive_key
from koikoi.strategies.learned import network_policy
from koikoi.strategies.network.model import load_model
from koikoi.strategies.training.trainer import Training
from koikoi.tournament.training.quick_rating import rate_policies

_CURVE_POINTS = 20
_MOST_ROUNDS_UNSAVED = 500_000
_LEAST_PAIRS, _MOST_PAIRS, _ROUNDS_PER_PAIR = 100, 1_000, 5_000
_LAST_POINT_FACTOR = 25  # times as many pairs


@dataclass(frozen=True)
class TrainingFiles:
    weights: Path

    @property
    def checkpoint(self) -> Path:
        return self.weights.with_name(f"{self.weights.stem}.checkpoint.npz")

    @property
    def curve(self) -> Path:
        return self.weights.with_name(f"{self.weights.stem}.curve.csv")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other trainings away from these files, and clear up after one that was killed."""
        try:
            self.weights.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {self.weights.parent}: {error.strerror}") from None
        held = self.weights.with_name(f"{self.weights.stem}.lock")
        with lock(held, f"the training {self.weights}", timeout=0):
            try:
                for path in (self.checkpoint, self.weights, self.curve):
                    remove_drafts(path)
                yield
            finally:
                with suppress(OSError):  # Windows keeps a file that is open
                    held.unlink()


def begin(training: Training, files: TrainingFiles) -> None:
    """Write the first checkpoint, where no other training's files are."""
    for path in (files.checkpoint, files.weights, files.curve):
        if path.exists():
            fix = "go on with --resume, or choose" if path == files.checkpoint else "choose"
            raise InputError(f"{path} exists: {fix} another --out")
    training.save_checkpoint(files.checkpoint)


def run(training: Training, files: TrainingFiles, steps: Iterator[int], yardstick: Policy) -> Iterator[int]:
    """Take `steps` to the end of the plan, saving and measuring on the way. Yields the rounds played, for progress."""
    total, saved = training.plan.rounds, training.rounds
    if len(training.curve) >= _CURVE_POINTS and not files.weights.exists():  # it has finished, but they are lost
        training.save_weights(files.weights)
    try:
        while len(training.curve) < _CURVE_POINTS:
            if training.rounds >= total * (len(training.curve) + 1) // _CURVE_POINTS:
                _measure(training, files, yardstick)
            elif next(steps) - saved < _MOST_ROUNDS_UNSAVED:
                yield training.rounds
                continue
            training.save_checkpoint(files.checkpoint)
            saved = training.rounds
            yield training.rounds
    except Exception:
        if not saved:  # it holds no work, and would be in the way of the same command with the fault mended
            files.checkpoint.unlink(missing_ok=True)
        raise


def _measure(training: Training, files: TrainingFiles, yardstick: Policy) -> None:
    """Add a point to the curve. Nothing is learnt from these matches."""
    plan, rules = training.plan, training.plan.rule_sets[0]
    is_last = len(training.curve) == _CURVE_POINTS - 1
    training.save_weights(files.weights, compressed=is_last)
    # The last point measures the file, as it will play. Loading that takes too long for the others.
    player = network_policy(load_model(files.weights, rules) if is_last else training.model())
    pairs = min(plan.rounds / _ROUNDS_PER_PAIR, _MOST_PAIRS) * (_LAST_POINT_FACTOR if is_last else 1)
    rating = rate_policies(player, yardstick, rules, derive_key(plan.seed, "curve"), max(int(pairs), _LEAST_PAIRS))
    figures = {name: round(getattr(rating, name), 1) for name in ("elo", "elo_low", "elo_high")}
    training.curve.append({"rounds": training.rounds, **figures})
    with replacing(files.curve) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, training.curve[0])
        writer.writeheader()
        writer.writerows(training.curve)
