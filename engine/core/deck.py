"""Sets of cards as 48-bit integers. A month is a nibble, and its cards a to d are its bits from the lowest.

bit    47 46 45 44  ...   7  6  5  4    3  2  1  0
card  12d 12c 12b 12a ... 2d 2c 2b 2a   1d 1c 1b 1a
"""

from koikoi.engine.machine.bits import Word
from koikoi.engine.machine.jit import kernel


def _named(names: str) -> int:
    return sum(1 << 4 * (int(name[:-1]) - 1) + "abcd".index(name[-1]) for name in names.split())


DECK = (1 << 48) - 1
BRIGHTS = _named("1a 3a 8a 11a 12a")
ANIMALS = _named("2a 4a 5a 6a 7a 8b 9a 10a 11b")
POETRY_RIBBONS = _named("1b 2b 3b")
BLUE_RIBBONS = _named("6b 9b 10b")
RIBBONS = POETRY_RIBBONS | BLUE_RIBBONS | _named("4b 5b 7b 11c")
PLAINS = DECK & ~(BRIGHTS | ANIMALS | RIBBONS)

CURTAIN = _named("3a")
MOON = _named("8a")
CUP = _named("9a")
RAIN_MAN = _named("11a")
DRY_BRIGHTS = BRIGHTS ^ RAIN_MAN
BOAR_DEER_BUTTERFLIES = _named("6a 7a 10a")

_A_CARDS = 0x1111_1111_1111


@kernel
def has(cards: Word, wanted: Word) -> bool:
    """Whether `cards` holds all of `wanted`."""
    return (wanted & ~cards) == 0


@kernel
def month_cards(month: Word) -> Word:
    """The four cards of a month, 1 to 12."""
    return 15 << (4 * month - 4)


@kernel
def month_flags(cards: Word) -> Word:
    """1 in the nibble of each month that `cards` has a card of."""
    cards = cards | (cards >> 1)
    return (cards | (cards >> 2)) & _A_CARDS


@kernel
def months_of(cards: Word) -> Word:
    """All four cards of every month that `cards` has a card of."""
    present = month_flags(cards)
    return (present << 4) - present


@kernel
def count_by_month(cards: Word) -> Word:
    """Each month's nibble replaced by its number of cards."""
    twos = cards - ((cards >> 1) & (_A_CARDS * 5))
    return (twos & (_A_CARDS * 3)) + ((twos >> 2) & (_A_CARDS * 3))


@kernel
def whole_months(cards: Word) -> Word:
    """One bit for each month of which `cards` has all four."""
    return count_by_month(cards) & (_A_CARDS * 4)


@kernel
def has_whole_month(cards: Word) -> bool:
    return whole_months(cards) != 0


@kernel
def has_triple(cards: Word) -> bool:
    """Whether `cards` has exactly three of some month."""
    counts = count_by_month(cards)
    return ((counts >> 1) & counts & _A_CARDS) != 0


@kernel
def paired_months(cards: Word) -> Word:
    """One bit for each month of which `cards` has exactly two."""
    counts = count_by_month(cards)
    return (counts >> 1) & ~counts & _A_CARDS
