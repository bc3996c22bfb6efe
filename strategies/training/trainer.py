"""A training run: its steps, its workers and its checkpoint."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from koikoi.engine.core.chance import random_word
from koikoi.engine.core.options import options_of
from koikoi.engine.errors import InputError
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.records import Array, new, new_array
from koikoi.engine.policy import Policy
from koikoi.engine.seeds import derive_key
from koikoi.strategies.network.archive import fill_arrays, read_archive, write_archive
from koikoi.strategies.network.equity import TALLY_SHAPE, Equity, fill_equity, rough_tally, set_scale
from koikoi.strategies.network.model import Model
from koikoi.strategies.network.nnue import Nnue
from koikoi.strategies.network.weights import (
    HEAD_LAYERS,
    SHAPES_IN_VERSION_1,
    fill_from_version_1,
    layers_of,
    load_weights,
    save_weights,
)
from koikoi.strategies.training.gradient import Gradient, transpose
from koikoi.strategies.training.opponent import SeatedOpponent
from koikoi.strategies.training.plan import Plan
from koikoi.strategies.training.selfplay import SelfPlay, learn_from_match
from koikoi.strategies.training.trainable import TrainableNetwork

_LEAST_ROUNDS_PER_STEP, _MOST_ROUNDS_PER_STEP = 128, 2048
_STEPS_PER_EQUITY = 128  # the match equity follows the improving play at this pace
_WARM_UP_STEPS = 20
_FINAL_RATE_SHARE = 0.01


class Training:
    """Neither the number of workers nor a stop at a checkpoint changes the weights that it ends with."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.rounds = self._steps = self._matches = 0
        self.curve: list[dict[str, float]] = []
        """Whatever the caller measures along the way. It is kept in checkpoints."""
        self._trainable, self._equities = TrainableNetwork(), new_array(Equity, len(plan.rule_sets))
        self._tallies = np.stack([rough_tally(rules) for rules in plan.rule_sets])
        for equity, rules in zip(self._equities, plan.rule_sets, strict=True):
            set_scale(equity, rules)
        self._rng = np.random.default_rng(derive_key(plan.seed, "weights"))

    @staticmethod
    def begin(plan: Plan, start_from: Path | None) -> "Training":
        training = Training(plan)
        if start_from:
            version = load_weights(start_from, network := new(Nnue))
            training._trainable.copy(network)
            if version == 1:
                training._trainable.widen(training._rng)
        else:
            training._trainable.randomise(training._rng)
        training._trainable.quantise()
        return training

    def steps(self, workers: int, opponents: Callable[[], Sequence[Policy]]) -> Generator[int, None, None]:
        """Train for as long as the caller asks for more, and yield the rounds played after each step.

        `opponents` gives a worker a player of its own for each rule set, or none for self-play.
        """
        gradients = new_array(Gradient, workers)
        crew = [_Worker(self.plan, gradient, opponents()) for gradient in gradients]
        # A longer training can afford larger steps, which cost less. Each match gives about `months` rounds.
        rounds_per_step = min(max(math.isqrt(self.plan.rounds) // 2, _LEAST_ROUNDS_PER_STEP), _MOST_ROUNDS_PER_STEP)
        matches_per_step = math.ceil(rounds_per_step / np.mean([rules.months for rules in self.plan.rule_sets]))
        with ThreadPoolExecutor(workers) as threads, threadpool_limits(1, "blas"):
            while True:
                if self._steps % _STEPS_PER_EQUITY == 0:
                    self._renew_equities()
                matches = iter(range(self._matches, self._matches + matches_per_step))
                plays = [threads.submit(each.play, matches, self._trainable.network, self._equities) for each in crew]
                try:
                    tallies = np.sum([play.result() for play in plays], axis=0)
                finally:
                    list(matches)  # after an interrupt or a failure, the workers start no more
                self._tallies += tallies
                self.rounds += int(tallies.sum())
                list(threads.map(call, self._trainable.tasks(gradients, self._rate(), self._steps)))
                self._steps, self._matches = self._steps + 1, self._matches + matches_per_step
                yield self.rounds

    def _renew_equities(self) -> None:
        for equity, tally, rules in zip(self._equities, self._tallies, self.plan.rule_sets, strict=True):
            fill_equity(equity, tally, rules)
        self._tallies *= 0.5

    def _rate(self) -> float:
        remaining = max(1 - self.rounds / self.plan.rounds, _FINAL_RATE_SHARE)
        return self.plan.rate * min((self._steps + 1) / _WARM_UP_STEPS, remaining)

    def model(self) -> Model:
        """A copy of the network as it is now, for the first rule set."""
        model = new(Model)
        model.network, model.equity = self._trainable.network, self._equities[0]
        return model

    def save_weights(self, path: Path, *, compressed: bool = True) -> None:
        header = {"plan": self.plan.to_dict(), "rounds": self.rounds}
        save_weights(path, self._trainable.network, header, compressed=compressed)

    @property
    def _arrays(self) -> dict[str, Array]:
        return self._trainable.state | {"tallies": self._tallies, "equities": self._equities["chances"]}

    def save_checkpoint(self, path: Path) -> None:
        counters = [self.rounds, self._steps, self._matches]
        header = {"plan": self.plan.to_dict(), "counters": counters, "curve": self.curve}
        write_archive(path, "koikoi checkpoint", header, self._arrays, compressed=False)

    @staticmethod
    def from_checkpoint(path: Path) -> "Training":
        header, arrays = read_archive(path, "koikoi checkpoint")
        training = Training._from_header(header, path)
        if header["version"] == 1:
            # Its optimiser was another, so this one starts afresh, with its warm-up.
            fill_from_version_1(layers_of(training._trainable.weights), _layers_in_version_1(arrays, path), path)
            training._trainable.widen(training._rng)
            if (training._equities["step"] == 1).all():  # its tallies count single points
                fill_arrays({"tallies": training._tallies}, arrays, path)
            training._renew_equities()
            training._steps = 0
        else:
            fill_arrays(training._arrays, arrays, path)
        training._trainable.quantise()
        return training

    @staticmethod
    def _from_header(header: dict[str, Any], path: Path) -> "Training":
        try:
            training = Training(Plan.from_dict(header["plan"]))
            training.rounds, training._steps, training._matches = map(int, header["counters"])
            training.curve = list(header["curve"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the checkpoint {path} is damaged: {error}") from None
        return training


def _layers_in_version_1(arrays: dict[str, Array], path: Path) -> dict[str, Array]:
    """The layers in a checkpoint of version 1, which has them as one flat array."""
    shapes = SHAPES_IN_VERSION_1
    head = [(name, "f4", shapes[name][1:]) for name in HEAD_LAYERS]
    stored = np.zeros(1, [("first", "f4", shapes["first"]), ("heads", head, 4), ("tells", "f4", shapes["tells"])])
    fill_arrays({"weights": stored.view(np.float32)}, arrays, path)
    return {name: (stored["heads"] if name in HEAD_LAYERS else stored)[name][0] for name in shapes}


class _Worker:
    def __init__(self, plan: Plan, gradient: Gradient, opponents: Sequence[Policy]) -> None:
        self._key, self._options = derive_key(plan.seed, "self-play"), [options_of(each) for each in plan.rule_sets]
        self._opponents = [SeatedOpponent(policy) for policy in opponents]
        self._memory = new(SelfPlay)
        self._memory.gradient = location(gradient)  # which the caller keeps alive

    def play(self, matches: Iterator[int], network: Nnue, equities: Array) -> Array:
        """Learn from matches until the workers have taken all. Returns the tally of each rule set."""
        tallies = np.zeros((len(equities), *TALLY_SHAPE))
        transpose(self._memory.transposed, network.heads)
        for match in matches:
            turn = match % len(equities)
            if self._opponents:
                self._memory.opponent = self._opponents[turn].record
            key = random_word(self._key, match)
            learn_from_match(self._memory, key, network, equities[turn], tallies[turn], self._options[turn])
        return tallies
