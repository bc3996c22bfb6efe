"""An observation as JSON, for bots in other languages. docs/protocol.md lists the keys.

A message has some 3,500 characters, and most of its pieces have been sent before. So it is put together from
remembered text, several times faster than `json` could write it.
"""

import json
from functools import cache, lru_cache

from koikoi.engine.cards import CARDS
from koikoi.engine.core import fields
from koikoi.engine.memo import selector
from koikoi.engine.observation import Observation, packed_view
from koikoi.engine.public_facts import event_of
from koikoi.engine.yaku import Progress

to_json = json.JSONEncoder(separators=(",", ":")).encode

_remember = lru_cache(maxsize=4096)
_constant = lru_cache(maxsize=256, typed=True)(to_json)
_quoted_names = selector([to_json(card.name) for card in CARDS])


def deck_json() -> str:
    facts = ("month", "kind", "title", "flower")
    return to_json({card.name: {fact: getattr(card, fact) for fact in facts} for card in CARDS})


def observation_json(obs: Observation) -> str:
    """Everything but the rules, which are sent once for each match."""
    actions = [f'"{action}"' for action in obs.legal_actions]
    captures = [
        f"{text}:{_cards(obs.captures(action).bits)}" for text, action in zip(actions, obs.legal_actions, strict=True)
    ]
    pending, outcome, yaku, opponent_yaku = obs.pending, obs.outcome, obs.yaku, obs.opponent_yaku
    return (
        f'{{"legal_actions":[{",".join(actions)}],'
        f'"captures":{{{",".join(captures)}}},'
        f'"seat":{obs.seat},'
        f'"dealer":{obs.dealer},'
        f'"is_dealer":{_constant(obs.is_dealer)},'
        f'"month":{obs.month},'
        f'"turn":{obs.turn},'
        f'"phase":{_constant(obs.phase)},'
        f'"multiplier":{obs.multiplier},'
        f'"time_limit":{_constant(obs.time_limit)},'
        f'"opponent_hand_size":{obs.opponent_hand_size},'
        f'"stock_size":{obs.stock_size},'
        f'"calls":{obs.calls},'
        f'"opponent_calls":{obs.opponent_calls},'
        f'"score":{obs.score},'
        f'"opponent_score":{obs.opponent_score},'
        f'"yaku":{to_json(yaku) if yaku else "{}"},'
        f'"opponent_yaku":{to_json(opponent_yaku) if opponent_yaku else "{}"},'
        f'"stop_points":{obs.stop_points if yaku else 0},'
        f'"hand":{_cards(obs.hand.bits)},'
        f'"field":{_cards(obs.field.bits)},'
        f'"pile":{_cards(obs.pile.bits)},'
        f'"opponent_pile":{_cards(obs.opponent_pile.bits)},'
        f'"opponent_shown":{_cards(obs.opponent_shown.bits)},'
        f'"unseen":{_cards(obs.unseen.bits)},'
        f'"pending":{_constant(pending and pending.name)},'
        f'"progress":{{{_progress(obs.progress)}}},'
        f'"opponent_progress":{{{_progress(obs.opponent_progress)}}},'
        f'"history":[{",".join(map(_event, fields.log(packed_view(obs))))}],'
        f'"outcome":{to_json(vars(outcome)) if outcome else "null"}}}'
    )


@_remember
def _cards(bits: int) -> str:
    return f"[{','.join(_quoted_names(bits))}]"


def _progress(progress: dict[str, Progress]) -> str:
    return ",".join([_goal(name, each.missing, each.wanted.bits, each.possible) for name, each in progress.items()])


@_remember
def _goal(name: str, missing: int, wanted: int, possible: bool) -> str:
    return f'{_constant(name)}:{{"missing":{missing},"wanted":{_cards(wanted)},"possible":{_constant(possible)}}}'


@cache
def _event(entry: int) -> str:
    event = event_of(entry)
    action, card = event.action and str(event.action), event.card and event.card.name
    captured = [each.name for each in event.captured]
    return to_json({"seat": event.seat, "action": action, "card": card, "captured": captured})
