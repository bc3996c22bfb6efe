"""Rounds under way, copied into byte lanes, and hands for the opponent in them."""

from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import random_word
from koikoi.engine.core.dealing import prevents_play
from koikoi.engine.core.moves import lead
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, EXHAUSTED, UNFINISHED, State
from koikoi.engine.core.views import hidden_count, may_hold, sample_hidden
from koikoi.engine.lanes.cards import (
    NO_MONTH,
    ROWS,
    LaneStream,
    any_card,
    get_cards,
    nibbles,
    put_words,
    recount,
    remove,
    scratch_cards,
    seed_lanes,
)
from koikoi.engine.lanes.piles import collect
from koikoi.engine.lanes.rounds import Lanes
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.byte_vectors import WIDTH
from koikoi.engine.machine.calls import location, record_at
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, place_of, scratch
from koikoi.engine.machine.vectors import load, store, where

_HANDS, _PILES, _FIELD, _STOCK = 0, 2, 4, 5
_BYTE_ROWS = place_of(Lanes, "lead").start // WIDTH


class _Words(Record):
    sets: Annotated[Array, "i8", _STOCK + 1, WIDTH]


class _ByteRows(Record):
    rows: Annotated[Array, "i1", _BYTE_ROWS, WIDTH]


_byte_rows_at = record_at(_ByteRows)
_scratch_words = scratch(_Words)
_scratch_stream = scratch(LaneStream)


@kernel
def _put(lanes: Lanes, sets: Array, lane: int, state: State, rules: Options) -> None:
    for index in range(2):
        player, seat = lanes.players[index], (state.player ^ index) & 1
        sets[_HANDS + index, lane], sets[_PILES + index, lane] = state.hand[seat], state.pile[seat]
        player.calls[lane], player.banked[lane] = state.calls[seat], state.banked[seat]
    # A card that waits for a choice goes back where it came from, to be the first that is played or drawn.
    sets[_HANDS, lane] |= where(state.phase < DRAW, state.pending, 0)
    sets[_FIELD, lane], sets[_STOCK, lane] = state.field, state.stock | where(state.phase > DRAW, state.pending, 0)
    month = first_index(state.pending | 1 << 4 * NO_MONTH) >> 2
    lanes.pending_month[lane], lanes.pending_bit[lane] = month, state.pending >> 4 * month
    lanes.phase[lane], lanes.turn[lane], lanes.month[lane] = state.phase, state.turn, state.month - 1
    lanes.multiplier[lane], lanes.seat[lane], lanes.ending[lane] = state.multiplier, state.player, state.ending
    lanes.lead[lane] = where(state.ending == UNFINISHED, rules.oya_ken * (1 - 2 * state.dealer), lead(state, 0))


@kernel
def load_states(lanes: Lanes, states: Array, first: int, number: int, rules: Options) -> None:
    """Copy `number` rounds, in any phase, from `states[first]` on. Any further lanes hold a finished round."""
    words, captures = _scratch_words(), scratch_cards()
    clear(lanes)
    clear(words)
    store(EXHAUSTED, lanes.ending)
    for lane in range(number):
        _put(lanes, words.sets, lane, states[first + lane], rules)
    put_words(lanes.field, words.sets, _FIELD)
    put_words(lanes.stock, words.sets, _STOCK)
    for index in range(2):
        player = lanes.players[index]
        put_words(player.hand, words.sets, _HANDS + index)
        put_words(captures, words.sets, _PILES + index)
        for month in range(2 * ROWS):
            low, high = nibbles(captures, month >> 1)
            collect(player.pile, month, high if month & 1 else low, load(lanes.month))


@kernel
def spread_view(lanes: Lanes, hidden: Array, first: int, opponent: int) -> None:
    """Copy the view in lane 0 to every lane, and `determinize` them with the hands from `hidden[first]` on."""
    rows, words, cards = _byte_rows_at(location(lanes)).rows, _scratch_words(), scratch_cards()
    for row in range(_BYTE_ROWS):
        store(rows[row, 0], rows, row)
    store(lanes.lead[0], lanes.lead)
    for lane in range(WIDTH):
        words.sets[_HANDS, lane] = hidden[np.uint64(first + lane)]
    put_words(cards, words.sets, _HANDS)
    hand = lanes.players[(lanes.seat[0] ^ opponent) & 1].hand
    for row in range(ROWS):
        store(load(hand.rows, row) | load(cards.rows, row), hand.rows, row)
        store(load(lanes.stock.rows, row) ^ load(cards.rows, row), lanes.stock.rows, row)


@routine
def sample_hands(hands: Array, number: int, view: State, opponent: int, key: int, rules: Options) -> None:
    """Fill `hands`, whose length is a multiple of `WIDTH`, with at least `number` results of `sample_hidden`."""
    cards, stream, candidates = scratch_cards(), _scratch_stream(), may_hold(view, opponent, rules)
    for first in range(0, number, WIDTH):
        seed_lanes(stream, random_word(key, 0), first)
        for row in range(ROWS):
            store(candidates >> 8 * row, cards.rows, row)
        recount(cards)
        for _ in range(hidden_count(view, opponent)):
            month, bit = any_card(cards, stream)
            remove(cards, month, bit)
        for lane in range(WIDTH):
            hands[first + lane] = candidates ^ get_cards(cards, lane)
    for index in range(number):
        if prevents_play(hands[index] | view.spent[opponent], rules):
            hands[index] = sample_hidden(view, opponent, random_word(key, 1 + index), rules)
