"""A Python player's random numbers: one stream for a match or, if they are shared, one for each position."""

from abc import abstractmethod
from functools import cache
from typing import Any

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.observation import Observation
from koikoi.engine.seeds import derive_key
from koikoi.strategies.base import Strategy


def match_entropy(key: int, pair: int, side: int, seat: int, shared_random: bool = False) -> list[int]:
    """The seed of a player's generator for one match. Shared numbers go with the seat, so a pair's matches mirror."""
    return [key, pair, seat, 1] if shared_random else [key, pair, side]


class Wrapper(Strategy):
    """Does something around each call to `strategy`."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy

    @abstractmethod
    def _call(self, method: str, obs: Observation) -> Any: ...

    def act(self, obs: Observation) -> Action:
        action: Action = self._call("act", obs)
        return action

    def start_match(self, obs: Observation) -> None:
        self._call("start_match", obs)

    def start_round(self, obs: Observation) -> None:
        self._call("start_round", obs)

    def end_round(self, obs: Observation) -> None:
        self._call("end_round", obs)

    def end_match(self, obs: Observation) -> None:
        self._call("end_match", obs)


class Reseeding(Wrapper):
    """Seeds a strategy's `rng` from the position before each call, so that what it drew earlier changes nothing."""

    def __init__(self, strategy: Strategy, rng: np.random.Generator) -> None:
        super().__init__(strategy)
        self._generator = rng.bit_generator
        self._state = np.random.PCG64(rng.bit_generator.seed_seq).state  # type: ignore[arg-type]
        self._start = self._state["state"]["state"]

    def _call(self, method: str, obs: Observation) -> Any:
        self._state["state"]["state"] = self._start ^ _offset(method, obs.month, obs.turn, obs.phase)
        self._generator.state = self._state  # in place, since the strategy may have handed its `rng` on
        return getattr(self.strategy, method)(obs)


@cache
def _offset(*position: str | int) -> int:
    return derive_key(0, *position) << 64 | derive_key(1, *position)
