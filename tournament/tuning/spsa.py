"""SPSA: simultaneous perturbation stochastic approximation, with which chess engines are tuned.

A trial moves every parameter at once, each up or down at random, and compares the result with its mirror image. The
centre then steps toward the better of the two.
"""

import math
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from koikoi.engine.seeds import derive_key
from koikoi.tournament.tuning.plan import Choice, Number, Probe, TuningPlan, Values

Place = NDArray[np.float64]

_OVERLAP = 1 / 16  # of the trials may be played at a time
_REMEMBERED = 20  # about so many trials say what a typical result is
_AVERAGED = 1 / 3  # of the path, at its end, gives the result


class Trial(NamedTuple):
    number: int
    lead: int
    """The first set of values' wins less its losses, less the same for the second if both met a third player."""
    forfeits: int


class Spsa:
    """A trial depends only on those well before it, so many can be played at once, and their order changes nothing."""

    def __init__(self, plan: TuningPlan, seed: int, trials: Iterable[Trial] = ()) -> None:
        self._plan, self._seed = plan, seed
        self.lag, self._mean_square = math.ceil(plan.trials * _OVERLAP), 0.0
        self.trials: dict[int, Trial] = {}
        self.path: list[Place] = [np.concatenate([each.origin for each in plan.parameters], dtype=float)]
        """The centre at the start, and after each trial up to the first that is missing."""
        for trial in trials:
            self.tell(trial)

    def playable(self) -> list[int]:
        """The missing trials whose values are known."""
        known = range(len(self.path) - 1, min(len(self.path) - 1 + self.lag, self._plan.trials))
        return [number for number in known if number not in self.trials]

    def ask(self, number: int) -> tuple[Values, Values]:
        probes = self._probes(number)
        return {name: each.first for name, each in probes}, {name: each.second for name, each in probes}

    def tell(self, trial: Trial) -> None:
        self.trials[trial.number] = trial
        while due := self.trials.get(len(self.path) - 1):
            self._step(due)

    def best(self) -> Values:
        """The path's last part is averaged, which takes out most of its noise."""
        place = np.mean(self.path[-math.ceil(len(self.path) * _AVERAGED) :], axis=0)
        return {parameter.name: parameter.value(own) for parameter, own in self.split(place)}

    def split(self, place: Place) -> Iterator[tuple[Number | Choice, list[float]]]:
        """Each parameter with its own coordinates."""
        coordinates = iter(place.tolist())
        return ((each, [next(coordinates) for _ in each.origin]) for each in self._plan.parameters)

    def _probes(self, number: int) -> list[tuple[str, Probe]]:
        random, width = Random(derive_key(self._seed, "trial", number)), self._decayed(self._plan.widths, number)
        centre = self.path[max(number + 1 - self.lag, 0)]
        return [(each.name, each.probe(own, width, random)) for each, own in self.split(centre)]

    def _step(self, trial: Trial) -> None:
        # A lead counts by its size beside the usual one, so the rates suit any player and any number of pairs.
        self._mean_square += (trial.lead**2 - self._mean_square) / min(trial.number + 1, _REMEMBERED)
        size = trial.lead and self._decayed(self._plan.rates, trial.number) * trial.lead / math.sqrt(self._mean_square)
        direction = np.concatenate([probe.direction for _, probe in self._probes(trial.number)])
        self.path.append(np.clip(self.path[-1] + size * direction, 0, 1))

    def _decayed(self, ends: tuple[float, float], number: int) -> float:
        return ends[0] * math.pow(ends[1] / ends[0], number / self._plan.trials)
