"""The features of tactics: where the cards lie that each side wants, and who can take them when."""

from itertools import product
from typing import Annotated, Any

import numpy as np

from koikoi.engine.core.deck import PLAINS, count_by_month, month_flags, months_of
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import load, nibbles_of, store, write
from koikoi.strategies.network.inputs import TACTICS_ROWS, Feature, all_of, both, number_of, put, up_to
from koikoi.strategies.network.months import MONTHS
from koikoi.strategies.network.wants import SIZES, Wants, best_prize, near_cards, outs

_GRADES = 6


def _number_months() -> tuple[Array, int]:
    """A table from a month's numbers of cards in hand, on the field and hidden, and the best grade in each of those
    places, to a number; and how many numbers there are. A month that no round can have counts as one that is gone."""
    table, number = np.zeros((5, 5, 5, _GRADES, _GRADES, _GRADES), np.int16), 0
    for counts in product(range(5), repeat=3):
        if sum(counts) in (0, 2, 4):
            for grades in product(*(range(_GRADES if cards else 1) for cards in counts)):
                table[counts + grades], number = number, number + 1
    return table.ravel(), number


_MONTH_NUMBERS, _KINDS_OF_MONTH = _number_months()
_KEYS = len(_MONTH_NUMBERS)
_MONTH_ROWS = TACTICS_ROWS + np.concatenate([_MONTH_NUMBERS, _MONTH_NUMBERS + _KINDS_OF_MONTH])  # then if declined


class _Places(Record):
    words: Annotated[Array, "i8", 4]  # for the hand, the field and the hidden cards


_scratch_places = scratch(_Places)


@kernel
def _digits(keys: Any, base: int, places: Any) -> Any:
    """Append each month's nibble of each of the three places to its key."""
    stored = _scratch_places()
    store(places, stored.words)
    for place in range(3):
        keys = keys * base + nibbles_of(stored.words[place])
    return keys


@kernel
def _best_grades(wants: Wants, lost: int, places: Any) -> Any:
    """For each place, in each month's nibble, how much the pile wants the best card there."""
    paired = wants.raising | wants.in_pairs
    near, grades = paired | near_cards(wants, lost), month_flags(places & wants.large)
    for wanted in (wants.raising + 0, paired, near, near | wants.minor):
        grades += month_flags(places & wanted)
    return grades


@kernel
def declined_months(state: State, other: int) -> int:
    """The months in which the opponent left a good card lying, or any while capturing nothing."""
    return months_of(state.passed[other] | state.overlooked[other] & ~PLAINS) & ~months_of(state.shown[other])


@kernel
def encode_wanted_months(rows: Array, state: State, seat: int, mine: Wants, theirs: Wants) -> None:
    """Fill `rows[month]` by the seat's wants and `rows[MONTHS + month]` by its opponent's, and overwrite four more."""
    hidden, stored = unseen_by(state, seat) | state.shown[seat ^ 1], _scratch_places()
    for place, cards in enumerate((state.hand[seat], state.field | state.pending, hidden, np.int64(0))):
        stored.words[place] = cards
    places, declined = load(stored.words), nibbles_of(month_flags(declined_months(state, seat ^ 1) & hidden))
    counts = _digits(nibbles_of(0), 5, count_by_month(places))
    my_keys = _digits(counts, _GRADES, _best_grades(mine, state.pile[seat ^ 1], places))
    their_keys = _digits(counts, _GRADES, _best_grades(theirs, state.pile[seat], places))
    for side, keys in enumerate((my_keys, their_keys)):
        write(keys + declined * _KEYS, rows, MONTHS * side)
    for slot in range(2 * MONTHS):
        rows[slot] = _MONTH_ROWS[rows[slot]] + 2 * _KINDS_OF_MONTH * (slot >= MONTHS)


@kernel
def outs_of(wants: Wants, field: int) -> tuple[int, int, int]:
    """The cards that would raise a total if played or drawn now: at all, to a large stop, and to a huge one."""
    paired = wants.in_pairs & months_of(wants.in_pairs & field)
    return outs(wants.raising, field) | paired, outs(wants.large, field), outs(wants.huge, field)


@kernel
def _prize(wants: Wants, cards: int, field: int) -> Feature:
    """The largest stop after a capture with one of `cards`."""
    return best_prize(wants, cards & months_of(field) | field & months_of(cards)), SIZES


@kernel
def _numbers_of_outs(graded_outs: tuple[int, int, int], cards: int, most: int) -> Feature:
    any_, large, huge = graded_outs
    return all_of(number_of(any_ & cards, most), number_of(large & cards, 4), number_of(huge & cards, 3))


@kernel
def _next_turns(state: State, seat: int, mine: Wants, theirs: Wants) -> tuple[Feature, ...]:
    other, hand, field = seat ^ 1, state.hand[seat], state.field
    unseen, shown, declined = unseen_by(state, seat), state.shown[other], declined_months(state, other)
    my_outs, their_outs, hidden = outs_of(mine, field), outs_of(theirs, field), unseen | shown
    playable, safe = my_outs[0] & hand, ~months_of(hidden)
    # Whether the opponent can take the field card first: 0 for no out in hand, up to 3 for one that is safe.
    safety = (playable != 0) + (playable & (safe | declined) != 0) + (playable & safe != 0), 4
    return (
        both(_numbers_of_outs(my_outs, unseen, 8), (int(state.phase == DRAW), 2)),
        all_of(safety, _prize(mine, hand, field), number_of(month_flags(playable), 2)),
        both(_prize(theirs, hidden, field), number_of(their_outs[0] & hidden, 10)),
        _numbers_of_outs(their_outs, hidden & ~declined, 8),
    )


@kernel
def _later_turns(state: State, seat: int, mine: Wants, theirs: Wants) -> tuple[Feature, ...]:
    other, hand, field = seat ^ 1, state.hand[seat], state.field
    hidden = unseen_by(state, seat) | state.shown[other]
    my_turns, their_turns = up_to(3, state.hand_size[seat] + (state.phase == DRAW)), up_to(3, state.hand_size[other])
    # Hidden cards that would give a card in hand a capture that raises, by turning up on the field.
    awaited = outs_of(mine, hand)[0] & hidden
    # Cards in hand that capture nothing, and so give the opponent outs when they are played.
    discards = hand & ~months_of(field)
    risky = discards & months_of(outs_of(theirs, discards)[0] & hidden)
    costly = discards & months_of(outs(theirs.large, discards) & hidden)
    return (
        all_of(number_of(mine.raising & hidden, 5), number_of(mine.large & hidden, 2), my_turns),
        all_of(number_of(theirs.raising & hidden, 5), number_of(theirs.large & hidden, 2), their_turns),
        both(number_of(awaited, 8), my_turns),
        all_of(number_of(hand & ~risky, 3), number_of(risky, 2), number_of(costly, 2)),
    )


@routine
def encode_tactics(rows: Array, state: State, seat: int, mine: Wants, theirs: Wants) -> None:
    seat &= 1  # the mask spares every array access a check for a negative index
    encode_wanted_months(rows, state, seat, mine, theirs)
    slot, row = put(rows, 2 * MONTHS, TACTICS_ROWS + 4 * _KINDS_OF_MONTH, _next_turns(state, seat, mine, theirs))
    put(rows, slot, row, _later_turns(state, seat, mine, theirs))
