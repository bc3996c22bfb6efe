"""Strategies that stand round another, and do something at each of its calls."""

from abc import abstractmethod
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.observation import Observation
from koikoi.engine.seeds import derive_key
from koikoi.strategies.base import Strategy


class _Wrapper(Strategy):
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


class InDirectory(_Wrapper):
    """Changes directory for each call, since the other bot in the process may need another."""

    def __init__(self, strategy: Strategy, directory: Path) -> None:
        self._strategy, self._inside = strategy, chdir(directory)

    def _call(self, method: str, obs: Observation) -> Any:
        with self._inside:
            return getattr(self._strategy, method)(obs)


class Reseeding(_Wrapper):
    """Seeds a strategy's `rng` from the position before each call, so that what it drew earlier changes nothing."""

    def __init__(self, strategy: Strategy, rng: np.random.Generator) -> None:
        self._strategy, self._generator = strategy, rng.bit_generator
        self._state = np.random.PCG64(rng.bit_generator.seed_seq).state  # type: ignore[arg-type]
        self._start = self._state["state"]["state"]

    def _call(self, method: str, obs: Observation) -> Any:
        self._state["state"]["state"] = self._start ^ _offset(method, obs.month, obs.turn, obs.phase)
        self._generator.state = self._state  # in place, since the strategy may have handed its `rng` on
        return getattr(self._strategy, method)(obs)


@cache
def _offset(*position: str | int) -> int:
    return derive_key(0, *position) << 64 | derive_key(1, *position)
