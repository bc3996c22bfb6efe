"""Sets of cards for many games at once, and random draws from them, a game to each byte of a vector.

A set is the six bytes of its 48-bit word, each in a row of its own, so a row holds two months. A card is its month,
from 0, and its bit in that month's nibble.
"""

from typing import Annotated

from koikoi.engine.core.chance import random_word
from koikoi.engine.machine.bits import shift_down
from koikoi.engine.machine.byte_vectors import WIDTH, Bytes, bytes_of, halves, look_up, scale, table_of
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import load, store, where

ROWS = 6
NO_MONTH = 2 * ROWS
"""The month of no card. No set has any of it."""

COUNT = table_of(nibble.bit_count() for nibble in range(16))
FIRST = table_of(nibble & -nibble for nibble in range(16))
BIT_OF_LETTER = table_of(1 << letter for letter in range(4))
_AS_HIGH = table_of(range(16)) << 4
_REST = table_of(nibble & nibble - 1 for nibble in range(16))
_SECOND, _REST_AFTER_TWO = FIRST[_REST], _REST[_REST]


class LaneCards(Record):
    rows: Annotated[Array, "i1", ROWS, WIDTH]
    counts: Annotated[Array, "i1", ROWS, WIDTH]  # of a row's cards and all before; only `remove` keeps them true


scratch_cards = scratch(LaneCards)


@routine
def put_words(cards: LaneCards, words: Array, index: int) -> None:
    """Set each lane's cards from its word in one row of `words`."""
    low, high = halves(load(words, index))
    first, second = halves(low)
    for pair, two_rows in enumerate((first, second, halves(high)[0])):
        even, odd = halves(two_rows)
        store(even, cards.rows, 2 * pair)
        store(odd, cards.rows, 2 * pair + 1)


@kernel
def put_cards(cards: LaneCards, lane: int, word: int) -> None:
    for row in range(ROWS):
        cards.rows[row, lane] = word >> 8 * row


@kernel
def get_cards(cards: LaneCards, lane: int) -> int:
    word = 0
    for row in range(ROWS):
        word |= (cards.rows[row, lane] & 255) << 8 * row
    return word


@kernel
def nibbles(cards: LaneCards, row: int) -> tuple[Bytes, Bytes]:
    """The cards of months `2 * row` and `2 * row + 1`."""
    both = load(cards.rows, row)
    return both & 15, shift_down(both, 4)


@kernel
def recount(cards: LaneCards) -> None:
    total = load(cards.rows, 0) & 0
    for row in range(ROWS):
        low, high = nibbles(cards, row)
        total += look_up(COUNT, low) + look_up(COUNT, high)
        store(total, cards.counts, row)


@kernel
def size(cards: LaneCards) -> Bytes:
    return load(cards.counts, ROWS - 1)


@kernel
def in_month(cards: LaneCards, month: Bytes) -> Bytes:
    both = month & 0
    for row in range(ROWS):
        both = where((month | 1) == 2 * row + 1, load(cards.rows, row), both)
    return where((month | 1) == month, shift_down(both, 4), both & 15)


@kernel
def toggle(cards: LaneCards, month: Bytes, nibble: Bytes) -> None:
    """Add or remove cards of one month, leaving the counts as they were."""
    change = where((month | 1) == month, look_up(_AS_HIGH, nibble), nibble)
    for row in range(ROWS):
        store(load(cards.rows, row) ^ where((month | 1) == 2 * row + 1, change, 0), cards.rows, row)


@kernel
def remove(cards: LaneCards, month: Bytes, bit: Bytes) -> None:
    toggle(cards, month, bit)
    change = month & 0
    for row in range(ROWS):
        change |= where((month | 1) == 2 * row + 1, month | -1, 0)
        store(load(cards.counts, row) + change, cards.counts, row)


@kernel
def nth_card(cards: LaneCards, rank: Bytes) -> tuple[Bytes, Bytes]:
    """The card that has `rank` cards before it: find its row, then its month, then its bit."""
    both, before, row_number = load(cards.rows, 0), rank & 0, rank | -1
    for row in range(1, ROWS):
        count = load(cards.counts, row - 1)
        earlier = count > rank
        both, before = where(earlier, both, load(cards.rows, row)), where(earlier, before, count)
        row_number = where(earlier, row_number - 1, row_number)
    rank, month = rank - before, 2 * (row_number + ROWS) + 1
    count = look_up(COUNT, both & 15)
    earlier = count > rank
    nibble, rank = where(earlier, both, shift_down(both, 4)) & 15, where(earlier, rank, rank - count)
    nibble = where(rank > 1, look_up(_REST_AFTER_TWO, nibble), nibble)
    bit = where((rank | 1) == rank, look_up(_SECOND, nibble), look_up(FIRST, nibble))
    return where(earlier, month - 1, month), bit


class LaneStream(Record):
    """Random bytes by xorshift128+ (Vigna, 2017), with a generator for every eight lanes."""

    words: Annotated[Array, "i8", 2, WIDTH // 8]


@kernel
def seed_lanes(stream: LaneStream, key: int, first_game: int) -> None:
    """Seed each game by the key and its own number, whatever the number of games in a vector."""
    for index in range(WIDTH // 4):
        stream.words[index & 1, index >> 1] = random_word(key, first_game // 4 + index)


@kernel
def next_bytes(stream: LaneStream) -> Bytes:
    older, newer = load(stream.words, 0), load(stream.words, 1)
    older ^= older << 23
    newest = older ^ newer ^ shift_down(older, 17) ^ shift_down(newer, 26)
    store(newer, stream.words, 0)
    store(newest, stream.words, 1)
    return bytes_of(newest + newer)


@kernel
def next_below(limits: Bytes, stream: LaneStream) -> Bytes:
    """Numbers from 0 to `limits` - 1, each as likely as the next to within 1 in 65,536."""
    even = next_bytes(stream)
    return scale(limits, even, next_bytes(stream))


@kernel
def any_card(cards: LaneCards, stream: LaneStream) -> tuple[Bytes, Bytes]:
    return nth_card(cards, next_below(size(cards), stream))
