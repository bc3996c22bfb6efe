"""A training run on disk: its weights, its checkpoint and its learning curve."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.files import lock, remove_drafts
from koikoi.engine.policy import Policy
from koikoi.strategies.training.trainer import Training
from koikoi.tournament.training.curve import add_point

_CURVE_POINTS = 20
_MOST_ROUNDS_UNSAVED = 500_000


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
                is_last = len(training.curve) == _CURVE_POINTS - 1
                add_point(training, files.weights, files.curve, yardstick, is_last=is_last)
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
