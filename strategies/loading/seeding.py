"""A Python player's random numbers: one stream for a match or, under a shared key, one for each position."""

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream, random_word
from koikoi.engine.core.entries import packed_options
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.machine.records import new
from koikoi.engine.observation import Observation, packed_view
from koikoi.engine.policy import Policy, decide_from
from koikoi.strategies.base import Strategy

_SHARED = 1  # ends the entropy of a shared stream, so that a served bot, which is sent the entropy, can tell


def match_rng(key: int, pair: int, side: int, seat: int) -> np.random.Generator:
    return np.random.default_rng([key, pair, side] if key >= 0 else [~key, pair, seat, _SHARED])


def is_shared(rng: np.random.Generator) -> bool:
    entropy = getattr(rng.bit_generator.seed_seq, "entropy", None)
    return isinstance(entropy, list) and entropy[3:] == [_SHARED]


class AsRefereed(Strategy):
    """A compiled policy with the random numbers that the referee would give it, for a `match_rng`."""

    def __init__(self, policy: Policy, rng: np.random.Generator) -> None:
        key, pair, place, *_ = rng.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
        self._policy, self._is_shared, self._stream = policy.fresh(), is_shared(rng), new(Stream)
        self._stream.key = self._key = random_word(~key if self._is_shared else key, 2 * pair + place)

    def act(self, obs: Observation) -> Action:
        if self._is_shared:
            self._stream.key = random_word(random_word(self._key, obs.month), len(obs.history))
        policy = self._policy
        code = decide_from(
            policy.address, policy.settings_address, packed_view(obs), packed_options(obs.rules), self._stream
        )
        for action in obs.legal_actions:
            if action.code == code:
                return action
        raise IllegalActionError(f"the compiled policy returned {code}, which is not among the legal actions")
