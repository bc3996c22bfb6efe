"""The bot's side of the protocol, for a Python strategy: `koikoi serve`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.errors import IllegalActionError, InputError, quoted
from koikoi.engine.match import Match
from koikoi.engine.observation import preload_attributes
from koikoi.engine.rebuilding import observation_from
from koikoi.engine.rules import Rules
from koikoi.strategies.loading.loader import HOOKS, LoadedPlayer
from koikoi.strategies.loading.seeding import AsRefereed, match_rng
from koikoi.strategies.protocol.client import PROTOCOL_VERSION
from koikoi.strategies.protocol.messages import observation_json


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
            rng, policy = np.random.default_rng(entropy), player.policy(rules) if len(entropy) > 2 else None
            strategy = AsRefereed(policy, rng) if policy else player.create(rng)
        if kind == "hello":
            declared = [each.to_dict() for each in player.supported_rules]
            yield {"protocol": PROTOCOL_VERSION, "entropy": True, "supported_rules": declared}
        elif obs and kind == "act":
            if type(action := strategy.act(obs)) is not Action:
                raise IllegalActionError(f"act returned {quoted(action)}, and must return one of obs.legal_actions")
            yield {"action": str(action)}
        else:
            if obs:
                getattr(strategy, kind)(obs)
            yield {}


def _warm_up(player: LoadedPlayer, rules: Rules) -> None:
    """Compile or load the kernels now, under the start-up limit, and not at the first move."""
    position = Match(rules, seed=0).round
    if (policy := player.policy(rules)) and not position.is_over:
        AsRefereed(policy, match_rng(0, 0, 0, 0)).act(position.observe())
    while not position.is_over:
        position.apply(position.legal_actions[0])
    preload_attributes(observation_from(json.loads(observation_json(position.observe(0))), rules))
