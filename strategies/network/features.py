"""What the network sees, made only from what one seat may know.

A position is `SLOTS` categorical features, such as where the cards of May lie, and each value of each has a row of
the first layer. A move changes few features, so the next position costs few rows.

`tactics` adds to these features. A change to any changes what stored weights mean.
"""

import math

import numpy as np

from koikoi.engine.core import deck
from koikoi.engine.core.deck import month_cards, months_of
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array
from koikoi.strategies.network.inputs import Feature, all_of, both, in_units, number_of, put, up_to
from koikoi.strategies.network.months import MONTH_ROWS, MONTHS, encode_months
from koikoi.strategies.network.wants import Wants, outs

# The combinatorial number system: it numbers the ways to share a set's cards among seven nested classes.
_WAYS_BELOW = np.array([[math.comb(cards + depth, depth + 1) for cards in range(5)] for depth in range(6)], np.uint8)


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
        both(_race(deck.CUP, classes, 7), _race(deck.CURTAIN | deck.MOON, classes, 28)),
        all_of(
            number_of(month & hand, 3),
            number_of(month & field, 3),
            ((month & mine != 0) + 2 * (month & theirs != 0), 4),
        ),
        both(number_of(deck.ANIMALS & mine, 6), number_of(deck.ANIMALS & near, 4)),
        both(number_of(deck.ANIMALS & theirs, 6), number_of(deck.ANIMALS & exposed, 3)),
        both(number_of(deck.RIBBONS & mine, 6), number_of(deck.RIBBONS & near, 4)),
        both(number_of(deck.RIBBONS & theirs, 6), number_of(deck.RIBBONS & exposed, 3)),
        both(number_of((deck.PLAINS | deck.CUP) & mine, 11), number_of((deck.PLAINS | deck.CUP) & near, 7)),
        both(number_of((deck.PLAINS | deck.CUP) & theirs, 11), number_of((deck.PLAINS | deck.CUP) & exposed, 5)),
    )


@kernel
def _situation(state: State, seat: int, total: int, unit: int) -> tuple[Feature, ...]:
    other, hand, field_months = seat ^ 1, state.hand[seat], months_of(state.field)
    stage = (state.phase == DRAW) + 2 * (state.dealer == seat) + 4 * (total > state.banked[seat])
    unclaimed = unseen_by(state, seat) & field_months & ~months_of(state.passed[other])
    return (
        both((stage, 8), up_to(8, state.hand_size[seat])),
        all_of(up_to(4, state.calls[seat]), up_to(1, total > state.banked[seat]), up_to(15, in_units(total, unit))),
        both(up_to(4, state.calls[other]), up_to(15, in_units(state.banked[other], unit))),
        both(up_to(8, state.hand_size[other]), up_to(11, state.turn >> 1)),
        both(number_of(hand & field_months, 5), up_to(8, count(field_months) >> 2)),
        number_of(unclaimed, 15),
    )


@kernel
def _threats(state: State, seat: int, mine: Wants, theirs: Wants) -> tuple[Feature, ...]:
    """The cards with which either side could make a yaku in its next turn."""
    other, hand, field = seat ^ 1, state.hand[seat], state.field
    unseen, shown = unseen_by(state, seat), state.shown[other]
    my_large, my_any, their_large, their_any = mine.major_threats, mine.threats, theirs.major_threats, theirs.threats
    threats, large_threats = outs(their_any, field) & (unseen | shown), outs(their_large, field) & (unseen | shown)
    likely = ~months_of(state.passed[other]) | shown
    chances, large, safe = outs(my_any, field), outs(my_large, field), hand & ~months_of(unseen | shown)
    coming = my_large & unseen
    return (
        both(number_of(threats, 11), number_of(large_threats, 5)),
        both(number_of(threats & likely, 9), number_of(large_threats & likely, 5)),
        both(number_of(chances & unseen, 11), number_of(large & unseen, 5)),
        both(
            both(number_of(chances & hand, 3), number_of(chances & safe, 2)),
            both(number_of(large & hand, 2), number_of(large & safe, 1)),
        ),
        all_of(number_of(coming, 4), number_of(coming & months_of(hand), 2), number_of(my_large & hand, 2)),
        all_of(number_of(their_large & unseen, 4), number_of(their_large & hand, 2), number_of(their_large & field, 2)),
    )


@routine
def encode(rows: Array, state: State, seat: int, mine: Wants, theirs: Wants, unit: int) -> None:
    seat &= 1  # the mask spares every array access a check for a negative index
    encode_months(rows, state, seat)
    races = _yaku_races(state, seat)
    slot, row = put(rows, 2 * MONTHS, MONTH_ROWS, races[:6])
    slot, row = put(rows, slot, row, races[6:])
    slot, row = put(rows, slot, row, _situation(state, seat, mine.total, unit))
    put(rows, slot, row, _threats(state, seat, mine, theirs))
