"""A month as the network sees it: one number for where its four cards lie, and one for what the opponent let on."""

from itertools import product

import numpy as np

from koikoi.engine.core.deck import PLAINS, month_flags, months_of
from koikoi.engine.core.state import State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array
from koikoi.engine.machine.vectors import nibbles_of, write

# Months with the same kinds of cards, in the same yaku, share their rows: 4 with 5, and 6 with 10.
_TYPES = (0, 1, 2, 3, 3, 4, 5, 6, 7, 4, 8, 9)
_TYPE_NIBBLES = sum(each << 4 * month for month, each in enumerate(_TYPES))
_UNSEEN, _HAND, _FIELD, _MINE, _THEIRS = 0, 1, 2, 4, 5  # a place is three bits, each from a set of cards
_SIGNS = 64

MONTHS = 12
LETTER_OF_KIND = np.array([min(card & 3, 4 - (PLAINS >> (card & ~3) & 15).bit_count()) for card in range(48)], np.uint8)
"""A card's place in its month, where all plain cards count as the first of them."""


def _number_layouts() -> tuple[Array, int]:
    """A table from [month, the places of its cards] to a number, and how many numbers there are."""
    table, numbers = np.zeros((MONTHS, 1 << 12), np.int16), dict[tuple[int, ...], int]()
    for places in product((_UNSEEN, _HAND, _FIELD, _MINE, _THEIRS), repeat=4):
        key = sum((place >> bit & 1) << (4 * bit + letter) for letter, place in enumerate(places) for bit in range(3))
        # Cards are captured in pairs. A typed-in position may break that, and then counts as all captured.
        if places.count(_MINE) % 2 or places.count(_THEIRS) % 2:
            places = (_MINE,) * 4 if places.count(_MINE) > places.count(_THEIRS) else (_THEIRS,) * 4
        for month, month_type in enumerate(_TYPES):
            ranked = 4 - (PLAINS >> 4 * month & 15).bit_count()
            layout = (month_type, *places[:ranked], *sorted(places[ranked:]))  # plain cards are all alike
            table[month, key] = numbers.setdefault(layout, len(numbers))
    return table, len(numbers)


_LAYOUT_NUMBERS, _LAYOUTS = _number_layouts()
_FIRST_SIGN = _LAYOUTS + -_LAYOUTS % 4  # so that tables by row are whole cache lines
MONTH_ROWS = _FIRST_SIGN + _SIGNS * len(set(_TYPES))


@kernel
def encode_months(rows: Array, state: State, seat: int) -> None:
    """Fill `rows[month]` with each month's layout and `rows[MONTHS + month]` with its signs, all below MONTH_ROWS.

    It overwrites the next four as well.
    """
    other, field = seat ^ 1, state.field | state.pending
    unseen, passed, overlooked = unseen_by(state, seat), state.passed[other], state.overlooked[other]
    low, high = state.hand[seat] | state.pile[other], state.pile[0] | state.pile[1]

    # How plainly the opponent declined a month: 1 left a plain lying, 2 a better card, 3 took nothing at all.
    # It is 4 if they hold a card of it for sure. Add 5 if they have played one.
    declined = month_flags(overlooked | passed) + month_flags(overlooked & ~PLAINS | passed) + month_flags(passed)
    shown = state.shown[other]
    evidence = (declined & months_of(unseen) & ~months_of(shown)) + 4 * month_flags(shown)
    evidence += 5 * (month_flags(state.spent[other]) & months_of(unseen))
    stakes = month_flags(field) + month_flags(field & ~PLAINS) + 3 * month_flags(unseen & ~PLAINS)
    stakes &= months_of(evidence)
    write(nibbles_of(low) | nibbles_of(field) << 4 | nibbles_of(high) << 8, rows, 0)
    for month in range(MONTHS):
        rows[month] = _LAYOUT_NUMBERS[month, rows[month]]
    signs = _SIGNS * nibbles_of(_TYPE_NIBBLES) + 6 * nibbles_of(evidence) + nibbles_of(stakes)
    write(_FIRST_SIGN + signs, rows, MONTHS)
