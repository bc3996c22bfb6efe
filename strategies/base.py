"""The interface that every player implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream
from koikoi.engine.core.entries import packed_options
from koikoi.engine.decisions import Batch, codes_of, decode
from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import new
from koikoi.engine.observation import Observation, require_decision
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.notes import give_note, notes_wanted
from koikoi.strategies.randomness import DefaultRng


class Strategy(ABC):
    """A player. Each match gets a new instance; the keyword parameters of `__init__` are its parameters."""

    extra_files: ClassVar[Sequence[str]] = ()
    """Files, folders or glob patterns, from the bot's own folder, that a run must keep besides those it sees used."""

    supported_rules: ClassVar[Sequence[str | Rules]] = ()
    """The presets or `Rules` that it is written for, at any number of months. Empty for any rules."""

    rng: np.random.Generator = DefaultRng()  # type: ignore[assignment]
    """The source of all your randomness. A tournament seeds it for each match; elsewhere, assign your own."""

    @abstractmethod
    def act(self, obs: Observation) -> Action:
        """Choose one of `obs.legal_actions`."""

    def note(self, text: str = "", values: Mapping[Action, float] | None = None) -> None:
        """Give a reason for this decision, or your value of each action, for `koikoi rematch` and `koikoi hint`."""
        give_note(text, values)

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


class BatchStrategy(Strategy):
    """A player that decides in many matches at once. One instance plays them all, and remembers nothing."""

    @abstractmethod
    def act_many(self, batch: Batch) -> ArrayLike | Sequence[Action]:
        """An action, or its number, for each row. A row's answer must depend on that row alone."""

    def act(self, obs: Observation) -> Action:
        return decode(obs, codes_of(self.act_many(Batch.of([obs], self.rng.random())), 1)[0])


class CompiledStrategy(Strategy):
    """A player whose decisions are one compiled function, so that its matches need not return to Python."""

    version = 1
    """Raised whenever a built-in would play a seeded match differently; stored runs record it."""

    def plays_as(self, version: str, rules: Rules) -> bool:
        """Whether a run that recorded `version` can go on with this one."""
        return version == str(self.version)

    @abstractmethod
    def policy(self, rules: Rules) -> Policy:
        """The compiled function, with its settings for these rules."""

    @cached_property
    def _policies(self) -> dict[bytes, Policy]:
        """Those that `act` plays by, each with its state. The keys are `packed_options`, which hash quickly."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Policies hold addresses, so a copy prepares its own."""
        return {name: value for name, value in vars(self).items() if name != "_policies"}

    def share_policies(self, policies: dict[bytes, Policy]) -> None:
        """Keep the policies together with those of equal strategies that have no state, to prepare each once."""
        vars(self)["_policies"] = policies

    def act(self, obs: Observation) -> Action:
        if not (isinstance(obs, Observation) and obs.legal_actions):
            require_decision(obs)
        rules = packed_options(obs.rules)
        if (policy := self._policies.get(rules)) is None:
            policy = self._policies[rules] = self.policy(obs.rules).fresh()
        action, _ = policy.decide(obs, rules, _next_key(self.rng))
        if policy.explain and notes_wanted():
            policy.explain(obs)
        return action


HOOKS = ("start_match", "start_round", "end_round", "end_match")


def hooks_at(obs: Observation, has_ended: bool) -> Sequence[str]:
    """Those to call when a round has just started or ended."""
    if has_ended:
        return HOOKS[2:] if (outcome := obs.outcome) and outcome.ends_match else HOOKS[2:3]
    return HOOKS[:2] if obs.month == 1 else HOOKS[1:2]


def has_hooks(kind: type[Strategy]) -> bool:
    return any(getattr(kind, hook) is not getattr(Strategy, hook) for hook in HOOKS)


def is_batched(kind: type[Strategy]) -> bool:
    """Whether `act_many` is all there is to it. One that adds an `act` or hooks must be shown one match at a time."""
    return kind.act is BatchStrategy.act and not has_hooks(kind)


def compiled_policy(player: object, rules: Rules) -> Policy | None:
    """The policy that a player is, or that can stand in for it. None if it decides in Python."""
    if isinstance(player, CompiledStrategy) and type(player).act is CompiledStrategy.act:
        return player.policy(rules)
    return player if isinstance(player, Policy) else None


def _next_key(rng: np.random.Generator) -> int:
    """What `rng.integers(2**63)` gives, in a tenth of the time."""
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"rng must be a numpy Generator, such as a strategy's self.rng, not {rng!r}")
    return int(rng.bit_generator.random_raw()) >> 1


def stream_from(rng: np.random.Generator) -> Stream:
    stream = new(Stream)
    stream.key = _next_key(rng)
    return stream
