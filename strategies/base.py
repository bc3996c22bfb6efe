"""The interface that every player implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import options_of
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.machine.records import clone, new
from koikoi.engine.observation import Observation, view_of
from koikoi.engine.policy import Policy, decide
from koikoi.engine.rules import Rules


class Strategy(ABC):
    """A player. Each match gets a new instance; the keyword parameters of `__init__` are its parameters."""

    extra_files: ClassVar[Sequence[str]] = ()
    """Files, folders or glob patterns, from the bot's own folder, that a run must keep besides those it sees used."""

    supported_rules: ClassVar[Sequence[str | Rules]] = ()
    """The presets or `Rules` that it is written for, at any number of months. Empty for any rules."""

    @cached_property
    def rng(self) -> np.random.Generator:
        """The source of all your randomness. A tournament seeds it for each match; elsewhere, assign your own."""
        return np.random.default_rng(0)

    @abstractmethod
    def act(self, obs: Observation) -> Action:
        """Choose one of `obs.legal_actions`."""

    @classmethod  # noqa: B027
    def load(cls) -> None:
        """Runs once in each process, before any match and under the start-up limit: load a model here."""

    def start_match(self, obs: Observation) -> None:  # noqa: B027
        """Runs once the first round is dealt."""

    def start_round(self, obs: Observation) -> None:  # noqa: B027
        """Runs once a round is dealt, even if a lucky hand has ended it."""

    def end_round(self, obs: Observation) -> None:  # noqa: B027
        """Runs when a round is over; `obs.outcome` says how."""

    def end_match(self, obs: Observation) -> None:  # noqa: B027
        """Runs after the last `end_round`; `obs.outcome.score` is the final score."""


class CompiledStrategy(Strategy):
    """A player whose decisions are one compiled function, so that its matches need not return to Python."""

    version: ClassVar[int] = 1
    """Raised whenever a built-in would play a seeded match differently; stored runs record it."""

    @abstractmethod
    def policy(self, rules: Rules) -> Policy:
        """The compiled function, with its settings for these rules."""

    @cached_property
    def _policies(self) -> dict[Rules, tuple[Policy, int]]:
        return {}

    def act(self, obs: Observation) -> Action:
        view, by_code = view_of(obs), {action.code: action for action in obs.legal_actions}
        if obs.rules not in self._policies:
            policy = self.policy(obs.rules)
            self._policies[obs.rules] = policy, policy.address
        policy, address = self._policies[obs.rules]
        legal, options = bits_of(obs.legal_actions), clone(options_of(obs.rules))
        code = decide(address, view, legal, options, stream_from(self.rng), policy.settings_address)
        if code not in by_code:
            raise IllegalActionError(f"{type(self).__name__} chose action {code}; the legal ones are {list(by_code)}")
        return by_code[code]


def stream_from(rng: np.random.Generator) -> Stream:
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"rng must be a numpy Generator, such as a strategy's self.rng, not {rng!r}")
    stream = new(Stream)
    stream.key = int(rng.integers(2**63))
    return stream
