"""What the network sees, made only from what one seat may know.

A position is `SLOTS` categorical features, such as where the cards of May lie, and each value of each has a row of
the first layer. A move changes few features, so the next position costs few rows.

Changing anything here changes what stored weights mean, and so needs a new weights format.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np

from koikoi.engine.core import deck
from koikoi.engine.core.deck import month_cards, months_of
from koikoi.engine.core.definitions import HANAMI_ZAKE, TSUKIFUDA, TSUKIMI_ZAKE
from koikoi.engine.core.options import CUP_BOTH, NEVER, Options
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.strategies.learning.months import MONTH_ROWS, MONTHS, encode_months
from koikoi.strategies.learning.threats import KnownPiles, PileFacts, facts_of, outs

SLOTS = 48
ROWS = 3848  # the months' rows, one for each value of each other feature, and the setting's
SETTING_ROWS = ROWS - 64
"""The last 64 rows are for the bits of `setting_of`."""

Feature: TypeAlias = tuple[int, int]
"""A number, and how many values it can take."""

# The combinatorial number system: it numbers the ways to share a set's cards among seven nested classes.
_WAYS_BELOW = np.array([[math.comb(cards + depth, depth + 1) for cards in range(5)] for depth in range(6)], np.uint8)


class Inputs(Record):
    rows: Annotated[Array, "u2", SLOTS]


scratch_inputs = scratch(Inputs)


@kernel
def _up_to(most: int, value: int) -> Feature:
    return min(int(value), most), most + 1


@kernel
def _number_of(cards: int, most: int) -> Feature:
    return _up_to(most, count(cards))


@kernel
def _both(first: Feature, second: Feature) -> Feature:
    return first[0] * second[1] + second[0], first[1] * second[1]


@kernel
def _all(first: Feature, second: Feature, third: Feature) -> Feature:
    return _both(_both(first, second), third)


@kernel
def _race(cards: int, classes: tuple[int, ...], ways: int) -> Feature:
    """How many of a yaku's cards are in each class. For n cards there are C(n + 6, 6) `ways`."""
    number = 0
    for depth in range(6):
        number += _WAYS_BELOW[depth, np.uint64(count(cards & classes[depth]))]
    return number, ways


@kernel
def _yaku_races(state: State, seat: int) -> tuple[Feature, ...]:
    hand, field, mine, theirs = state.hand[seat], state.field, state.pile[seat], state.pile[seat ^ 1]
    shown = state.shown[seat ^ 1]
    open_months = months_of(unseen_by(state, seat) | shown)
    near, exposed, taken = hand | (field & months_of(hand)), (field & open_months) | shown, mine | theirs
    safe = taken | (near & ~open_months)  # nobody else can take them
    # Each class adds to the one before: mine, theirs, safe for me, in my hand, in my reach, in theirs; then the rest.
    classes = mine, taken, safe, safe | hand, taken | near, taken | near | exposed
    month = month_cards(state.month)
    return (
        _race(deck.DRY_BRIGHTS, classes, 210),
        _race(deck.POETRY_RIBBONS, classes, 84),
        _race(deck.BLUE_RIBBONS, classes, 84),
        _race(deck.BOAR_DEER_BUTTERFLIES, classes, 84),
        _both(_race(deck.CUP, classes, 7), _race(deck.CURTAIN | deck.MOON, classes, 28)),
        _all(
            _number_of(month & hand, 3),
            _number_of(month & field, 3),
            ((month & mine != 0) + 2 * (month & theirs != 0), 4),
        ),
        _both(_number_of(deck.ANIMALS & mine, 6), _number_of(deck.ANIMALS & near, 4)),
        _both(_number_of(deck.ANIMALS & theirs, 6), _number_of(deck.ANIMALS & exposed, 3)),
        _both(_number_of(deck.RIBBONS & mine, 6), _number_of(deck.RIBBONS & near, 4)),
        _both(_number_of(deck.RIBBONS & theirs, 6), _number_of(deck.RIBBONS & exposed, 3)),
        _both(_number_of((deck.PLAINS | deck.CUP) & mine, 11), _number_of((deck.PLAINS | deck.CUP) & near, 7)),
        _both(_number_of((deck.PLAINS | deck.CUP) & theirs, 11), _number_of((deck.PLAINS | deck.CUP) & exposed, 5)),
    )


@kernel
def _situation(state: State, seat: int, total: int) -> tuple[Feature, ...]:
    other, hand, field_months = seat ^ 1, state.hand[seat], months_of(state.field)
    stage = (state.phase == DRAW) + 2 * (state.dealer == seat) + 4 * (total > state.banked[seat])
    unclaimed = unseen_by(state, seat) & field_months & ~months_of(state.passed[other])
    return (
        _both((stage, 8), _up_to(8, state.hand_size[seat])),
        _all(_up_to(4, state.calls[seat]), _up_to(1, total > state.banked[seat]), _up_to(15, total)),
        _both(_up_to(4, state.calls[other]), _up_to(15, state.banked[other])),
        _both(_up_to(8, state.hand_size[other]), _up_to(11, state.turn >> 1)),
        _both(_number_of(hand & field_months, 5), _up_to(8, count(field_months) >> 2)),
        _number_of(unclaimed, 15),
    )


@kernel
def _threats(state: State, seat: int, mine: PileFacts, theirs: PileFacts) -> tuple[Feature, ...]:
    """The cards with which either side could make a yaku in its next turn."""
    other, hand, field = seat ^ 1, state.hand[seat], state.field
    unseen, shown = unseen_by(state, seat), state.shown[other]
    (_, my_large, my_any), (_, their_large, their_any) = mine, theirs
    threats, large_threats = outs(their_any, field) & (unseen | shown), outs(their_large, field) & (unseen | shown)
    likely = ~months_of(state.passed[other]) | shown
    chances, large, safe = outs(my_any, field), outs(my_large, field), hand & ~months_of(unseen | shown)
    coming = my_large & unseen
    return (
        _both(_number_of(threats, 11), _number_of(large_threats, 5)),
        _both(_number_of(threats & likely, 9), _number_of(large_threats & likely, 5)),
        _both(_number_of(chances & unseen, 11), _number_of(large & unseen, 5)),
        _both(
            _both(_number_of(chances & hand, 3), _number_of(chances & safe, 2)),
            _both(_number_of(large & hand, 2), _number_of(large & safe, 1)),
        ),
        _all(_number_of(coming, 4), _number_of(coming & months_of(hand), 2), _number_of(my_large & hand, 2)),
        _all(
            _number_of(their_large & unseen, 4), _number_of(their_large & hand, 2), _number_of(their_large & field, 2)
        ),
    )


@kernel
def _put(rows: Array, slot: int, first_row: int, features: tuple[Feature, ...]) -> tuple[int, int]:
    """Returns where the next features go. LLVM unrolls this loop for six of them, but not for all."""
    for number, values in features:
        rows[slot] = first_row + number
        slot, first_row = slot + 1, first_row + values
    return slot, first_row


@routine
def encode(inputs: Inputs, known: KnownPiles, state: State, seat: int, rules: Options) -> None:
    seat &= 1  # the mask spares every array access a check for a negative index
    mine, theirs = facts_of(known, state, seat, rules), facts_of(known, state, seat ^ 1, rules)
    encode_months(inputs.rows, state, seat)
    races = _yaku_races(state, seat)
    slot, row = _put(inputs.rows, 2 * MONTHS, MONTH_ROWS, races[:6])
    slot, row = _put(inputs.rows, slot, row, races[6:])
    slot, row = _put(inputs.rows, slot, row, _situation(state, seat, mine[0]))
    _put(inputs.rows, slot, row, _threats(state, seat, mine, theirs))


@kernel
def setting_of(winning_chance: float, months_left: int, rules: Options) -> int:
    """What stays the same all round, as bits: from 0 how the rules differ from classic, from 32 the chance to win the
    match, and from 48 the months left."""
    differences = (
        rules.blind_match,
        rules.forced_match,
        rules.koikoi_limit == 0,
        rules.koikoi_limit > 1,
        rules.koikoi_shared,
        rules.koikoi_bonus,
        rules.double_from < 8,
        rules.double_from == NEVER,
        not rules.double_after_koikoi,
        rules.oya_ken > 2,
        rules.sake_cup != CUP_BOTH,
        not rules.stack_counts,
        not rules.set_extras,
        rules.yaku[HANAMI_ZAKE] == 0,
        rules.yaku[HANAMI_ZAKE] < 4,
        rules.yaku[TSUKIMI_ZAKE] == 0,
        rules.yaku[TSUKIMI_ZAKE] < 4,
        rules.yaku[TSUKIFUDA] == 0,
    )
    bits = 1 << 32 + min(int(16 * winning_chance), 15) | 1 << 48 + months_left
    for index, differs in enumerate(differences):
        bits |= differs << index
    return bits
