"""The bot's side of the protocol, for a Python strategy: `koikoi serve`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream, random_word
from koikoi.engine.core.entries import packed_options
from koikoi.engine.errors import IllegalActionError, InputError, quoted
from koikoi.engine.machine.records import new
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation, packed_view, preload_attributes
from koikoi.engine.policy import Policy, decide_from
from koikoi.engine.rebuilding import observation_from
from koikoi.engine.rules import Rules
from koikoi.strategies.base import Strategy
from koikoi.strategies.loading.loader import HOOKS, LoadedPlayer
from koikoi.strategies.notes import Note, listening, notes_wanted
from koikoi.strategies.protocol.client import MAX_LINE_BYTES, PROTOCOL_VERSION
from koikoi.strategies.protocol.messages import observation_json

_ROOM_FOR_THE_ACTION = 100


class AsRefereed(Strategy):
    """A compiled policy with the random numbers that the referee would give it, from the entropy of a `match_rng`."""

    def __init__(self, policy: Policy, key: int, pair: int, place: int, shared_random: int = 0) -> None:
        self._policy, self._is_shared, self._stream = policy.fresh(), shared_random, new(Stream)
        self._stream.key = self._key = random_word(~key if shared_random else key, 2 * pair + place)

    def act(self, obs: Observation) -> Action:
        if self._is_shared:
            self._stream.key = random_word(random_word(self._key, obs.month), len(obs.history))
        policy = self._policy
        code = decide_from(
            policy.address, policy.settings_address, packed_view(obs), packed_options(obs.rules), self._stream
        )
        if policy.explain and notes_wanted():
            policy.explain(obs)
        for action in obs.legal_actions:
            if action.code == code:
                return action
        raise IllegalActionError(f"the compiled policy returned {code}, which is not among the legal actions")


def answers(player: LoadedPlayer, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """One for each message. What the strategy raises is passed on."""
    rules = next(iter(player.supported_rules), Rules())
    _warm_up(player, rules)
    strategy = player.create(np.random.default_rng(0))
    for line in filter(bytes.strip, lines):
        try:
            kind = (message := json.loads(line))["type"]
            if kind == "start_match":
                rules = Rules.from_dict(message["rules"])
                entropy = [int(each) for each in message.get("entropy", [message["seed"]])]
            obs = observation_from(message["observation"], rules) if kind in ("act", *HOOKS) else None
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{quoted(line)} is not a message of the bot protocol ({error!r})") from None
        if kind == "start_match":
            policy, rng = player.policy(rules) if len(entropy) > 2 else None, np.random.default_rng(entropy)
            strategy = AsRefereed(policy, *entropy[:4]) if policy else player.create(rng, entropy[3:] == [1])
        if kind == "hello":
            declared = [each.to_dict() for each in player.supported_rules]
            yield {"protocol": PROTOCOL_VERSION, "entropy": True, "supported_rules": declared}
        elif obs and message.get("notes") is True:
            notes: list[Note] = []
            with listening(notes.append):
                answer = _answer(strategy, kind, obs)
            yield answer | {"notes": _fitting(notes)}
        else:
            yield _answer(strategy, kind, obs) if obs else {}


def _answer(strategy: Strategy, kind: str, obs: Observation) -> dict[str, Any]:
    action = getattr(strategy, kind)(obs)
    if kind == "act" and type(action) is not Action:
        raise IllegalActionError(f"act returned {quoted(action)}, and must return one of obs.legal_actions")
    return {"action": str(action)} if kind == "act" else {}


def _fitting(notes: list[Note]) -> list[dict[str, Any]]:
    """The first notes, as many as an answer has room for."""
    kept = [{"note": text, "values": values} for text, values in notes]
    while len(json.dumps(kept)) > MAX_LINE_BYTES - _ROOM_FOR_THE_ACTION:
        kept[-2:] = [{"note": "(cut: there is no room for more notes)"}]
    return kept


def _warm_up(player: LoadedPlayer, rules: Rules) -> None:
    """Compile or load the kernels now, under the start-up limit, and not at the first move."""
    position = Match(rules, seed=0).round
    if (policy := player.policy(rules)) and not position.is_over:
        AsRefereed(policy, 0, 0, 0).act(position.observe())
    while not position.is_over:
        position.apply(position.legal_actions[0])
    preload_attributes(observation_from(json.loads(observation_json(position.observe(0))), rules))
