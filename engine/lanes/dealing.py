"""Fresh deals in byte lanes, for batches. Matches have their own, in `dealing`, which no release may change."""

from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import random_word
from koikoi.engine.core.dealing import deal_cards, is_void_deal, lay_out
from koikoi.engine.core.moves import lead
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import field_multiplier
from koikoi.engine.core.state import LUCKY, scratch_state
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.lanes.cards import (
    BIT_OF_LETTER,
    COUNT,
    ROWS,
    LaneCards,
    LaneStream,
    get_cards,
    next_below,
    nibbles,
    put_cards,
    seed_lanes,
    toggle,
)
from koikoi.engine.lanes.rounds import Lanes
from koikoi.engine.machine.bits import first_index, shift_down
from koikoi.engine.machine.byte_vectors import WIDTH, Bytes, look_up
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clear, clone, scratch
from koikoi.engine.machine.vectors import lane_bits, load, store, where

_MONTHS = np.arange(12 + WIDTH, dtype=np.int8) % 12
_UNUSUAL = 4
# A set is unusual if its months add up to `_UNUSUAL`: by four pairs, a whole month or, in row 1, three of a month.
_ODDITY = np.array([np.array([0, 0, 1, triple, _UNUSUAL], np.int8)[COUNT] for triple in (0, _UNUSUAL)])


class _Ranks(Record):
    """For each card dealt, how many of those left in the deck came before it."""

    rows: Annotated[Array, "i1", 3 * HAND_SIZE, WIDTH]


_scratch_ranks = scratch(_Ranks)


@kernel
def _skip(cards: _Ranks, rank: Bytes, first: int) -> None:
    for index in range(first, HAND_SIZE):
        card = load(cards.rows, index)
        store(where(card > rank - 1, card + 1, card), cards.rows, index)  # `>=` takes a further instruction


@routine
def _deal_eight(cards: LaneCards, ranks: _Ranks, dealt: int, stream: LaneStream) -> None:
    """Deal to an empty set, with no gather."""
    new, in_registers = _scratch_ranks(), clone(stream)
    for index in range(HAND_SIZE):
        rank = next_below(48 - dealt - index, in_registers)
        store(rank, ranks.rows, dealt + index)
        store(rank, new.rows, index)
    assign(stream, in_registers)
    # A rank becomes a card's number as it skips each card dealt before it, from the last to the first.
    for index in range(HAND_SIZE - 1, 0, -1):
        _skip(new, load(new.rows, index - 1), index)
    for index in range(dealt - 1, -1, -1):
        _skip(new, load(ranks.rows, index), 0)
    for index in range(HAND_SIZE):
        card = load(new.rows, index)
        toggle(cards, shift_down(card, 2), look_up(BIT_OF_LETTER, card & 3))


@kernel
def _unusual_lanes(cards: LaneCards, triples: bool) -> int:
    oddity = load(cards.rows, 0) & 0
    for row in range(ROWS):
        low, high = nibbles(cards, row)
        oddity += look_up(_ODDITY, low, triples) + look_up(_ODDITY, high, triples)
    return lane_bits(oddity >= _UNUSUAL, 0)


@kernel
def dealt_cards(lanes: Lanes, lane: int) -> tuple[int, int, int]:
    """The dealer's hand, the other's and the field."""
    return get_cards(lanes.players[0].hand, lane), get_cards(lanes.players[1].hand, lane), get_cards(lanes.field, lane)


@routine
def _settle(lanes: Lanes, lane: int, key: int, rules: Options) -> None:
    """Leave a deal that may be void or lucky to the rules for a single game."""
    state, (first, second, field) = scratch_state(), dealt_cards(lanes, lane)
    if is_void_deal(first, second, field, rules):
        first, second, field = deal_cards(key, rules)
        for cards, word in ((lanes.players[0].hand, first), (lanes.players[1].hand, second), (lanes.field, field)):
            put_cards(cards, lane, word)
    lay_out(state, first, second, field, 1, 0, rules)
    if state.ending == LUCKY:
        lanes.ending[lane], lanes.lead[lane] = LUCKY, lead(state, 0)


@routine
def deal_lanes(lanes: Lanes, key: int, first_game: int, rules: Options) -> None:
    """A fresh round in every lane, with seat 0 as the dealer and the months in turn. It seeds the lanes' stream."""
    first, second, ranks = lanes.players[0].hand, lanes.players[1].hand, _scratch_ranks()
    clear(lanes)
    seed_lanes(lanes.stream, random_word(key, 0), first_game)
    unusual = 0
    for place, cards in enumerate((lanes.field, first, second)):
        _deal_eight(cards, ranks, HAND_SIZE * place, lanes.stream)
        unusual |= _unusual_lanes(cards, place == 0 and rules.redeal_field_triple)
    store(rules.oya_ken, lanes.lead)
    for lane in range(WIDTH):
        lanes.month[lane] = _MONTHS[np.uint64(first_game % 12 + lane)]
    while unusual:
        lane = first_index(unusual)
        _settle(lanes, lane, random_word(random_word(key, 1), first_game + lane), rules)
        unusual ^= 1 << lane
    for row in range(ROWS):
        store(~(load(lanes.field.rows, row) | load(first.rows, row) | load(second.rows, row)), lanes.stock.rows, row)
    store(1, lanes.multiplier)
    if rules.field_multiplier:
        for lane in range(WIDTH):
            lanes.multiplier[lane] = field_multiplier(get_cards(lanes.field, lane), rules)
