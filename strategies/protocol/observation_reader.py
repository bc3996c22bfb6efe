"""An observation from the JSON that a command bot is sent, by replaying the round as its player saw it."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from koikoi.engine.actions import Action
from koikoi.engine.cards import CARDS
from koikoi.engine.core.entries import apply_in, lay_out_state, packed_options
from koikoi.engine.core.options import options_of
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.machine.records import new, to_bytes
from koikoi.engine.observation import Clock, Observation, seen_by
from koikoi.engine.rules import Rules

_INDICES = {card.name: card.index for card in CARDS}


def observation_from(told: Mapping[str, Any], rules: Rules) -> Observation:
    seat, history = told["seat"], told["history"]
    steps = list(pairwise([*history, {"card": ""}]))
    played = [
        _bits(step["card"] for step in history if step["seat"] == each and str(step["action"]).startswith("play"))
        for each in (0, 1)
    ]
    drawn = _bits(step["card"] for step in history if step["action"] is None)
    held = {seat: _bits(told["hand"]), 1 - seat: _bits(told["opponent_shown"])}
    face_up = _bits([*told["field"], *told["pile"], *told["opponent_pile"]])
    # Of the opponent's dealt hand, only the cards that have come to light are laid out. The rest stay in the stock.
    first, second = ((played[each] | held[each]) & ~drawn for each in (0, 1))
    state = new(State)
    state.score[seat], state.score[1 - seat] = told["score"], told["opponent_score"]
    field = face_up & ~(first | second | drawn)
    lay_out_state(state, first, second, field, told["month"], told["dealer"], options_of(rules))
    state.hand_size[:] = HAND_SIZE
    packed, options = bytearray(to_bytes(state)), packed_options(rules)
    for step, following in steps:
        if step["action"] is not None:
            stock = bytes([_INDICES.get(following["card"], 0)]) * len(CARDS)
            apply_in(packed, Action(step["action"]).code, stock, options)
    legal = tuple(map(Action, told["legal_actions"]))
    clock = Clock(told["time_limit"], told.get("time_bank", 0.0))
    return Observation(seen_by(seat, bytes(packed)), seat, legal, rules, clock)


def _bits(names: Iterable[str]) -> int:
    return sum({1 << _INDICES[name] for name in names})
