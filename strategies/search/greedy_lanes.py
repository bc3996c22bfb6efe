"""The choices of `greedy` in byte lanes, by tables that are filled from its own."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from koikoi.engine.lanes.cards import BIT_OF_LETTER, ROWS, LaneCards, LaneStream, nibbles
from koikoi.engine.machine.byte_vectors import Bytes, look_up, table_of
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array
from koikoi.engine.machine.vectors import where
from koikoi.strategies.greedy import best_match, best_worth

# An entry is four times a value, plus the letter of the card that has it.
_NO_CARD = -128
_PAIRS = [first | second for first, second in combinations((1, 2, 4, 8), 2)]


def _by_month(entry: Callable[[list[tuple[int, int]]], int]) -> Array:
    """For each month and nibble, `entry` of the worth and the letter of each of its cards."""
    worths = [[best_worth(1 << 4 * month + letter) for letter in range(4)] for month in range(12)]
    held = [[letter for letter in range(4) if nibble >> letter & 1] for nibble in range(1, 16)]
    return np.array([[_NO_CARD, *(entry([(row[at], at) for at in each]) for each in held)] for row in worths], np.int8)


def _best_entry(values: list[tuple[int, int]]) -> int:
    value, letter = max(values, key=lambda each: each[0])
    return 4 * value + letter


_CAPTURING = _by_month(_best_entry)
_DISCARDING = _by_month(lambda cards: _best_entry([(-worth, letter) for worth, letter in cards]))
_CAPTURED = _CAPTURING & ~3
_PAIR_BIT = table_of(1 << _PAIRS.index(nibble) if nibble in _PAIRS else 0 for nibble in range(16))
_TAKES_FIRST = table_of(
    sum(_PAIR_BIT[pair] for pair in _PAIRS if best_match(pair << 4 * month) >> 4 * month == pair & -pair)
    for month in range(12)
)


@kernel
def _value(held: Bytes, lying: Bytes, month: int) -> Bytes:
    """The entry of the best card to play from a month. With no card it is below that of any discard."""
    capture = look_up(_CAPTURING, held, month) + look_up(_CAPTURED, lying, month)
    return where(lying == 0, look_up(_DISCARDING, held, month), capture)


@kernel
def greedy_card(cards: LaneCards, field: LaneCards, stream: LaneStream) -> tuple[Bytes, Bytes]:
    best_month = nibbles(cards, 0)[0] & 0
    best = best_month + _NO_CARD
    for row in range(ROWS):
        held, lying = nibbles(cards, row), nibbles(field, row)
        for half in range(2):
            value = _value(held[half], lying[half], 2 * row + half)
            better = value > (best | 3)
            best, best_month = where(better, value, best), where(better, 2 * row + half, best_month)
    return best_month, look_up(BIT_OF_LETTER, best & 3)


@kernel
def greedy_takes_first(month: Bytes, matches: Bytes, coin: bool) -> bool:
    takes_first: bool = (look_up(_TAKES_FIRST, month) & look_up(_PAIR_BIT, matches)) != 0
    return takes_first
