"""A Python player's random numbers: one stream for a match or, under a shared key, one for each position."""

from functools import cache

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.observation import Observation
from koikoi.engine.seeds import derive_key
from koikoi.strategies.base import Strategy

_SHARED = 1  # ends the entropy of a shared stream, so that a served bot, which is sent the entropy, can tell


def match_rng(key: int, pair: int, side: int, seat: int) -> np.random.Generator:
    return np.random.default_rng([key, pair, side] if key >= 0 else [~key, pair, seat, _SHARED])


def is_shared(rng: np.random.Generator) -> bool:
    entropy = getattr(rng.bit_generator.seed_seq, "entropy", None)
    return isinstance(entropy, list) and entropy[3:] == [_SHARED]


class Reseeding(Strategy):
    """Seeds a strategy's `rng` from the position before each call, so that what it drew earlier changes nothing."""

    def __init__(self, strategy: Strategy, rng: np.random.Generator) -> None:
        self._strategy, self._generator = strategy, rng.bit_generator
        self._state = np.random.PCG64(rng.bit_generator.seed_seq).state  # type: ignore[arg-type]
        self._start = self._state["state"]["state"]

    def act(self, obs: Observation) -> Action:
        return self._seeded("act", obs).act(obs)

    def start_match(self, obs: Observation) -> None:
        self._seeded("start_match", obs).start_match(obs)

    def start_round(self, obs: Observation) -> None:
        self._seeded("start_round", obs).start_round(obs)

    def end_round(self, obs: Observation) -> None:
        self._seeded("end_round", obs).end_round(obs)

    def end_match(self, obs: Observation) -> None:
        self._seeded("end_match", obs).end_match(obs)

    def _seeded(self, call: str, obs: Observation) -> Strategy:
        """In place, since the strategy may have handed its `rng` on."""
        self._state["state"]["state"] = self._start ^ _offset(call, obs.month, obs.turn, obs.phase)
        self._generator.state = self._state
        return self._strategy


@cache
def _offset(*position: str | int) -> int:
    return derive_key(0, *position) << 64 | derive_key(1, *position)
