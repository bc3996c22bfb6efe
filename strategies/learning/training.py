"""A training run: its plan, its progress and its checkpoint."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.core.options import options_of
from koikoi.engine.errors import InputError, check_range
from koikoi.engine.machine.records import Array, new, new_array
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import derive_key
from koikoi.strategies.learning.equity import Equity, fill_equity, rough_tally
from koikoi.strategies.learning.features import SETTING_ROWS
from koikoi.strategies.learning.gradient import Parameters, adam_step, round_first_layer
from koikoi.strategies.learning.network import FIRST, FIRST_SCALE, OUTCOMES, SECOND, Network
from koikoi.strategies.learning.selfplay import Workbench, learn_from_match
from koikoi.strategies.learning.weights import fill_arrays, load_weights, read_archive, save_weights, write_archive

MAX_RULE_SETS = 256
_LEAST_ROUNDS, _MOST_ROUNDS, _HIGHEST_RATE = 5_000, 10**11, 0.01
_ROUNDS_PER_STEP = 256
_STEPS_PER_EQUITY = 512  # the match equity follows the improving play at this pace
_WARM_UP_STEPS = 100
_FINAL_RATE_SHARE = 0.01


@dataclass(frozen=True)
class Plan:
    """What to train on, and for how long. Matches are played under each of `rule_sets` in turn."""

    rule_sets: tuple[Rules, ...]
    rounds: int
    seed: int
    rate: float

    def __post_init__(self) -> None:
        check_range("rounds", self.rounds, _LEAST_ROUNDS, _MOST_ROUNDS)
        check_range("the number of rule sets", len(self.rule_sets), 1, MAX_RULE_SETS)
        if not 0 < self.rate <= _HIGHEST_RATE:
            raise InputError(f"rate must be above 0 and at most {_HIGHEST_RATE}, not {self.rate}")

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"rule_sets": [rules.to_dict() for rules in self.rule_sets]}

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Plan":
        return Plan(tuple(map(Rules.from_dict, stored["rule_sets"])), stored["rounds"], stored["seed"], stored["rate"])


def _flat(parameters: Array) -> Array:
    return parameters.view(np.float32)


class Training:
    """Learning by self-play. A run that is resumed from a checkpoint ends with the same weights as an unbroken one."""

    def __init__(self, plan: Plan, start_from: Path | None = None) -> None:
        parameters, self._benches = new_array(Parameters, 1), new_array(Workbench, 1)
        self.plan = plan
        self.network = new(Network)
        self._weights: Parameters = parameters[0]
        self.rounds = self._steps = self._matches = 0
        self.curve: list[dict[str, float]] = []
        """Whatever the caller measures along the way. It is kept in checkpoints."""
        self._bench: Workbench = self._benches[0]
        self._equities = new_array(Equity, len(plan.rule_sets))
        self._arrays = {
            "weights": _flat(parameters),
            "mean": np.zeros_like(_flat(parameters)),
            "square": np.ones_like(_flat(parameters)),
            "tallies": np.stack([rough_tally(rules) for rules in plan.rule_sets]),
            "equities": self._equities["chances"],
        }
        if start_from:
            load_weights(start_from, self.network)
            self._weights.first = self.network.first / FIRST_SCALE
            self._weights.heads, self._weights.tells = self.network.heads, self.network.tells
        else:
            self._randomise()

    def advance(self, until_round: int) -> None:
        """Train until at least so many rounds have been played in all."""
        weights, gradient = self._arrays["weights"], _flat(self._benches["gradient"])
        rule_sets, tallies = self.plan.rule_sets, self._arrays["tallies"]
        options, equities = [options_of(rules) for rules in rule_sets], list(self._equities)
        while self.rounds < until_round:
            if self._steps % _STEPS_PER_EQUITY == 0:
                for equity, tally, rules in zip(equities, tallies, rule_sets, strict=True):
                    fill_equity(equity, tally, rules)
                tallies *= 0.5
            self._bench.stream.key = derive_key(self.plan.seed, "self-play", self._steps)
            self._publish()
            step_end = self.rounds + _ROUNDS_PER_STEP
            while self.rounds < step_end:
                turn = self._matches % len(rule_sets)
                self.rounds += learn_from_match(self._bench, self.network, equities[turn], tallies[turn], options[turn])
                self._matches += 1
            self._steps += 1
            adam_step(weights, gradient, self._arrays["mean"], self._arrays["square"], self._rate())

    def _publish(self) -> None:
        round_first_layer(self.network, self._weights)
        self.network.heads, self.network.tells = self._weights.heads, self._weights.tells
        for layer in ("second", "last"):
            self._bench.transposed[layer] = self._weights.heads[layer].swapaxes(1, 2)

    def save_weights(self, path: Path) -> None:
        self._publish()
        save_weights(path, self.network, {"plan": self.plan.to_dict(), "rounds": self.rounds})

    def save_checkpoint(self, path: Path) -> None:
        counters = [self.rounds, self._steps, self._matches]
        header = {"plan": self.plan.to_dict(), "counters": counters, "curve": self.curve}
        write_archive(path, "koikoi checkpoint", header, self._arrays)

    @staticmethod
    def from_checkpoint(path: Path) -> "Training":
        header, arrays = read_archive(path, "koikoi checkpoint")
        try:
            training = Training(Plan.from_dict(header["plan"]))
            training.rounds, training._steps, training._matches = map(int, header["counters"])
            training.curve = list(header["curve"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the checkpoint {path} is damaged: {error}") from None
        fill_arrays(training._arrays, arrays, path)
        return training

    def _rate(self) -> float:
        remaining = max(1 - self.rounds / self.plan.rounds, _FINAL_RATE_SHARE)
        return self.plan.rate * min(self._steps / _WARM_UP_STEPS, remaining)

    def _randomise(self) -> None:
        # A position's rows start at zero, so those of inputs that never occur stay zero and take no disk space.
        rng = np.random.default_rng(derive_key(self.plan.seed, "weights"))
        self._weights.first[SETTING_ROWS:] = rng.uniform(0.01, 0.1, FIRST)
        self._weights.heads["second"] = rng.normal(0, math.sqrt(2 / FIRST), (FIRST, SECOND))
        self._weights.heads["last"] = rng.normal(0, math.sqrt(1 / SECOND), (SECOND, OUTCOMES))
