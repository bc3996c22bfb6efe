"""A Python player's random numbers: one stream for a match or, under a shared key, one for each position."""

from functools import cache

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream, noise
from koikoi.engine.core.entries import packed_options
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.machine.records import new
from koikoi.engine.observation import Observation, packed_view
from koikoi.engine.policy import Policy, decide_from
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


class AsRefereed(Strategy):
    """A compiled policy with the random numbers that the referee would give it, for a `match_rng`."""

    def __init__(self, policy: Policy, rng: np.random.Generator) -> None:
        key, pair, place, *_ = rng.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
        self._policy, self._is_shared, self._stream = policy.fresh(), is_shared(rng), new(Stream)
        self._stream.key = self._key = noise(~key if self._is_shared else key, 2 * pair + place)

    def act(self, obs: Observation) -> Action:
        if self._is_shared:
            self._stream.key = noise(noise(self._key, obs.month), len(obs.history))
        policy = self._policy
        code = decide_from(
            policy.address, policy.settings_address, packed_view(obs), packed_options(obs.rules), self._stream
        )
        for action in obs.legal_actions:
            if action.code == code:
                return action
        raise IllegalActionError(f"the compiled policy returned {code}, which is not among the legal actions")


@cache
def _offset(*position: str | int) -> int:
    return derive_key(0, *position) << 64 | derive_key(1, *position)
