"""A training run: its plan, its progress and its checkpoint."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.core.options import options_of
from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import Array, new_array
from koikoi.engine.rules import Rules, check_range
from koikoi.engine.seeds import derive_key
from koikoi.strategies.learning.equity import Equity, fill_equity, rough_tally
from koikoi.strategies.learning.gradient import adam_step
from koikoi.strategies.learning.network import FIRST, SECOND, Network
from koikoi.strategies.learning.selfplay import Workbench, learn_from_match
from koikoi.strategies.learning.weights import load_weights, read_archive, save_weights, write_archive

MAX_RULE_SETS = 256
_LEAST_ROUNDS, _MOST_ROUNDS, _HIGHEST_RATE = 5_000, 10**11, 0.01
_ROUNDS_PER_STEP = 128
_STEPS_PER_EQUITY = 1024  # the match equity follows the improving play at this pace
_WARM_UP_STEPS = 300
_FINAL_RATE_SHARE = 0.01


@dataclass(frozen=True)
class Plan:
    """All that decides the weights. Matches are played under each of `rule_sets` in turn."""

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


def _flat(networks: Array) -> Array:
    return networks.view(np.float32)


class Training:
    """Self-play by TD(λ). A run that is resumed from a checkpoint ends with the same weights as an unbroken one."""

    def __init__(self, plan: Plan, start_from: Path | None = None) -> None:
        networks, self._benches = new_array(Network, 1), new_array(Workbench, 1)
        self.plan = plan
        self.network: Network = networks[0]
        self.rounds = self._steps = self._matches = 0
        self.curve: list[dict[str, float]] = []
        """Whatever the caller measures along the way. It is kept in checkpoints."""
        self._bench: Workbench = self._benches[0]
        self._equities = new_array(Equity, len(plan.rule_sets))
        self._arrays = {
            "weights": _flat(networks),
            "mean": np.zeros_like(_flat(networks)),
            "square": np.ones_like(_flat(networks)),
            "tallies": np.stack([rough_tally()] * len(plan.rule_sets)),
            "equities": self._equities["chances"],
        }
        if start_from:
            load_weights(start_from, self.network)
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
            self._bench.transposed.second, self._bench.transposed.last = self.network.second.T, self.network.last.T
            step_end = self.rounds + _ROUNDS_PER_STEP
            while self.rounds < step_end:
                turn = self._matches % len(rule_sets)
                self.rounds += learn_from_match(self._bench, self.network, equities[turn], tallies[turn], options[turn])
                self._matches += 1
            self._steps += 1
            adam_step(weights, gradient, self._arrays["mean"], self._arrays["square"], self._rate())

    def save_weights(self, path: Path) -> None:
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
            training.rounds, training._steps, training._matches = header["counters"]
            training.curve = header["curve"]
            for name, array in training._arrays.items():
                array[...] = arrays[name]
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the checkpoint {path} is damaged: {error}") from None
        return training

    def _rate(self) -> float:
        remaining = max(1 - self.rounds / self.plan.rounds, _FINAL_RATE_SHARE)
        return self.plan.rate * min(self._steps / _WARM_UP_STEPS, remaining)

    def _randomise(self) -> None:
        # The first layer starts at zero, so the rows of inputs that never occur stay zero and take no disk space.
        rng = np.random.default_rng(derive_key(self.plan.seed, "weights"))
        self.network.first_bias = rng.uniform(0.01, 0.2, FIRST)
        self.network.second = rng.normal(0, math.sqrt(2 / FIRST), self.network.second.shape)
        self.network.last = rng.normal(0, math.sqrt(1 / SECOND), self.network.last.shape)
