"""The kernels that write an observation's JSON.

With msgspec or orjson it takes five to nine times as long, nearly all of it in gathering the values in Python, and
that is longer than a quick bot takes to answer. A value or a key puts the comma before itself.
"""

import json
from collections.abc import Iterable
from typing import Annotated

import numpy as np

from koikoi.engine.actions import ACTIONS, PHASES
from koikoi.engine.cards import CARDS
from koikoi.engine.core.counting import points_of, progress_toward, scoring_yaku
from koikoi.engine.core.deck import month_cards
from koikoi.engine.core.entries import options_in, state_in, stop_value
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import (
    ACTION_COUNT,
    DRAW,
    LOG_CAPTURED,
    LOG_SEAT,
    OVER,
    PICK_FOR_DRAWN,
    PICK_FOR_PLAYED,
    PLAY,
    STOP,
    State,
    logged_action,
    logged_phase,
)
from koikoi.engine.core.turn import lay, matches_of
from koikoi.engine.core.views import hidden_count
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.calls import record_at
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record

_CAPACITY = 1 << 17  # above the longest observation, which has the most yaku, all with the longest names
_COMMA, _COLON, _QUOTE, _MINUS, _ZERO, _LIST, _OBJECT = b',:"-0[{'


class Writer(Record):
    length: int
    text: Annotated[Array, "u1", _CAPACITY]


_writer_at = record_at(Writer)


def table_of(values: Iterable[object]) -> Array:
    """The JSON of each value as a row of bytes, padded with zeros, for `_put` and `_put_value`."""
    rows = np.array([json.dumps(value).encode() for value in values])
    return rows.view(np.uint8).reshape(len(rows), -1)


@kernel
def _put_byte(out: Writer, byte: int) -> None:
    out.text[out.length & _CAPACITY - 1] = byte
    out.length += 1


@kernel
def _separate(out: Writer) -> None:
    last = out.text[out.length - 1]
    if last != _LIST and last != _OBJECT and last != _COLON:
        _put_byte(out, _COMMA)


@routine
def _put(out: Writer, text: bytes) -> None:
    end = out.length  # kept in a register, which a field that the bytes might overwrite cannot be
    for index in range(len(text)):
        out.text[end & _CAPACITY - 1] = text[index]
        end += text[index] != 0
    out.length = end


@routine
def _put_value(out: Writer, text: bytes) -> None:
    _separate(out)
    _put(out, text)


@routine
def _put_key(out: Writer, name: bytes) -> None:
    _separate(out)
    _put_byte(out, _QUOTE)
    _put(out, name)
    _put(out, b'":')


@routine
def _put_number(out: Writer, number: int) -> None:
    _separate(out)
    if number < 0:
        _put_byte(out, _MINUS)
    place = 1
    while place * 10 <= abs(number):
        place *= 10
    while place:
        _put_byte(out, _ZERO + abs(number) // place % 10)
        place //= 10


@routine
def _put_truth(out: Writer, truth: bool) -> None:
    _put_value(out, b"true" if truth else b"false")


@routine
def _put_number_at(out: Writer, key: bytes, number: int) -> None:
    _put_key(out, key)
    _put_number(out, number)


_CARDS = table_of(card.name for card in CARDS)
_ACTIONS = table_of(map(str, ACTIONS))
_PHASES = table_of(PHASES.get(phase) for phase in range(OVER + 1))


@routine
def _cards(out: Writer, cards: int) -> None:
    _put_value(out, b"[")
    while cards:
        _put_value(out, _CARDS[first_index(cards)])
        cards &= cards - 1
    _put(out, b"]")


@routine
def _cards_at(out: Writer, key: bytes, cards: int) -> None:
    _put_key(out, key)
    _cards(out, cards)


@kernel
def _action(out: Writer, phase: int, code: int) -> None:
    is_pick = phase == PICK_FOR_PLAYED or phase == PICK_FOR_DRAWN
    _put_value(out, _ACTIONS[code + ACTION_COUNT * is_pick])


@routine
def _choices(out: Writer, view: State, legal: int) -> None:
    _put(out, b'"legal_actions":[')
    for code in range(ACTION_COUNT):
        if legal >> code & 1:
            _action(out, view.phase, code)
    _put(out, b'],"captures":{')
    for code in range(ACTION_COUNT):
        if legal >> code & 1:
            _action(out, view.phase, code)
            _put(out, b":")
            matches = matches_of(1 << code, view.field) if view.phase == PLAY else view.pending
            _cards(out, lay(1 << code, matches, 0)[0] if code < STOP else 0)
    _put(out, b"}")


@routine
def _yaku(out: Writer, key: bytes, view: State, seat: int, rules: Options, names: Array) -> None:
    pile, month, calls = view.pile[seat], month_cards(view.month), view.calls[seat]
    chosen, _, denied = scoring_yaku(pile, month + (pile & 0), calls + (pile & 0), rules)
    _put_key(out, key)
    _put(out, b"{")
    for index in range(len(names)):
        if chosen >> index & 1:
            _put_value(out, names[index])
            _put(out, b":")
            _put_number(out, points_of(index, pile, month, calls, denied, rules))
    _put(out, b"}")


@routine
def _progress(out: Writer, key: bytes, view: State, seat: int, names: Array, goals: Array) -> None:
    _put_key(out, key)
    _put(out, b"{")
    for row in range(len(goals)):
        goal = goals[row]
        missing, wanted, possible = progress_toward(
            view.pile[seat], view.pile[1 - seat], goal[1], goal[2], goal[3], goal[4]
        )
        _put_value(out, names[goal[0]])
        _put(out, b":{")
        _put_number_at(out, b"missing", missing)
        _cards_at(out, b"wanted", wanted)
        _put_key(out, b"possible")
        _put_truth(out, possible)
        _put(out, b"}")
    _put(out, b"}")


@routine
def _history(out: Writer, view: State) -> None:
    _put_value(out, b'"history":[')
    for index in range(view.log_length):
        step = view.log[index] & 0xFFFF
        code, phase = logged_action(step), logged_phase(step)
        _put_value(out, b"{")
        _put_number_at(out, b"seat", step >> LOG_SEAT & 1)
        _put_key(out, b"action")
        if phase == DRAW:
            _put(out, b"null")
        else:
            _action(out, phase, code)
        _put_key(out, b"card")
        _card(out, 1 << code if code < STOP else 0)
        _cards_at(out, b"captured", step >> LOG_CAPTURED << (code & ~3))
        _put(out, b"}")
    _put(out, b"]")


@routine
def _card(out: Writer, card: int) -> None:
    if card:
        _put(out, _CARDS[first_index(card)])
    else:
        _put(out, b"null")


@entry
def write_observation(
    writer: int, packed: bytes, seat: int, is_to_move: bool, options: bytes, names: Array, goals: Array, brief: bool
) -> int:
    """Fill the `Writer` at that address with the observation, but for its clock and `outcome`. Returns the length."""
    out, view, rules, other = _writer_at(writer), state_in(packed), options_in(options), 1 - seat
    out.length = 0
    _put(out, b"{")
    _choices(out, view, legal_actions(view, rules) if is_to_move else 0)
    _put_number_at(out, b"seat", seat)
    _put_number_at(out, b"dealer", view.dealer)
    _put_key(out, b"is_dealer")
    _put_truth(out, view.dealer == seat)
    _put_number_at(out, b"month", view.month)
    _put_number_at(out, b"turn", view.turn)
    _put_key(out, b"phase")
    _put(out, _PHASES[view.phase])
    _put_number_at(out, b"multiplier", view.multiplier)
    _put_number_at(out, b"opponent_hand_size", view.hand_size[other])
    _put_number_at(out, b"stock_size", count(view.stock) - hidden_count(view, other))
    _put_number_at(out, b"calls", view.calls[seat])
    _put_number_at(out, b"opponent_calls", view.calls[other])
    _put_number_at(out, b"score", view.score[seat])
    _put_number_at(out, b"opponent_score", view.score[other])
    _yaku(out, b"yaku", view, seat, rules, names)
    _yaku(out, b"opponent_yaku", view, other, rules, names)
    _put_number_at(out, b"stop_points", stop_value(view, seat, rules))
    _cards_at(out, b"hand", view.hand[seat])
    _cards_at(out, b"field", view.field)
    _cards_at(out, b"pile", view.pile[seat])
    _cards_at(out, b"opponent_pile", view.pile[other])
    _cards_at(out, b"opponent_shown", view.shown[other])
    _cards_at(out, b"unseen", view.stock)
    _put_key(out, b"pending")
    _card(out, view.pending)
    if not brief:
        _progress(out, b"progress", view, seat, names, goals)
        _progress(out, b"opponent_progress", view, other, names, goals)
        _history(out, view)
    return out.length
