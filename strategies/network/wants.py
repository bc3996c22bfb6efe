"""How much a pile wants each card, by the rules' own yaku and points."""

from typing import Annotated

import numpy as np

from koikoi.engine.core.deck import count_by_month, month_cards, months_of
from koikoi.engine.core.definitions import ANY_MONTH, CARDS, ROUNDS_MONTH
from koikoi.engine.core.options import Options, Pattern
from koikoi.engine.core.scoring import payout, yaku_total
from koikoi.engine.core.state import State
from koikoi.engine.machine.bits import count, larger, lowest
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear
from koikoi.engine.machine.vectors import where
from koikoi.strategies.network.encoding import in_units

_MOST_AIMS, _MOST_SINGLES = 8, 3
_NUMBER_BITS = 48
_LEAST_MAJOR, _LEAST_LARGE, _LEAST_HUGE = 3, 4, 8  # in units: a yaku's points, and what two kinds of stop pay
_MOST_PRIZES = 6
_LEAST_OF_SIZE = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 44)
_SIZES = np.searchsorted(_LEAST_OF_SIZE, np.arange(_LEAST_OF_SIZE[-1] + 1), side="right")
SIZES = len(_LEAST_OF_SIZE) + 1
_TWO_OR_MORE = 0x6666_6666_6666


class Wants(Record):
    """Sets of cards."""

    raising: int  # each would raise the total
    large: int  # those of them after which a stop pays well
    huge: int
    in_pairs: int  # two of one month would make a yaku, and so one capture can
    minor: int  # a minor yaku is within two captures
    aims: Annotated[Array, "i8", _MOST_AIMS]  # for a major yaku two captures away: its cards, and how many are spare
    aim_count: int
    prizes: Annotated[Array, "i8", _MOST_PRIZES]  # cards of `raising`, and the size of the stop after one of them
    prize_count: int


@kernel
def _twins(cards: int) -> int:
    """Those of `cards` that share their month with another."""
    return cards & months_of(count_by_month(cards) & _TWO_OR_MORE)


@routine
def _grade(wants: Wants, pile: int, cards: int, month: int, calls: tuple[int, int], unit: int, rules: Options) -> None:
    """File `cards` by what a stop would pay with this pile."""
    pays = payout(yaku_total(pile, month, calls[0], rules), calls[0], calls[1], 1, rules)
    wants.raising |= where(pays > 0, cards, 0)
    wants.large |= where(pays >= _LEAST_LARGE * unit, cards, 0)
    wants.huge |= where(pays >= _LEAST_HUGE * unit, cards, 0)
    if wants.prize_count < _MOST_PRIZES:
        wants.prizes[wants.prize_count] = cards | (_SIZES[min(in_units(pays, unit), len(_SIZES) - 1)] << _NUMBER_BITS)
        wants.prize_count += 1


@kernel
def _add_aim(wants: Wants, cards: int, missing: int) -> None:
    if wants.aim_count < _MOST_AIMS:
        wants.aims[wants.aim_count] = cards | ((count(cards) - missing) << _NUMBER_BITS)
        wants.aim_count += 1


@kernel
def _shortfall(pile: int, shape: Pattern) -> tuple[int, int]:
    """How many cards a pile lacks for a yaku, and which would do."""
    lacking = shape.required & ~pile
    further = max(shape.needs - count((pile | lacking) & shape.pool), 0)
    return count(lacking) + further, where(further > 0, lacking | shape.pool & ~pile, lacking)


@kernel
def _want_cards(wants: Wants, pile: int, pattern: Pattern, is_major: bool) -> int:
    """Note how near a yaku of certain cards is. Returns the cards that would each complete it, or earn an extra."""
    missing, cards = _shortfall(pile, pattern)
    if missing == 0:
        return where(pattern.extras, pattern.pool & ~pile, 0)
    if missing == 2:
        wants.in_pairs |= _twins(cards)
        if is_major:
            _add_aim(wants, cards, missing)
    if missing <= 4 and not is_major:
        wants.minor |= where(missing <= 2, cards, _twins(cards))
    return where(missing == 1, cards, 0)


@routine
def find_wants(wants: Wants, state: State, seat: int, unit: int, rules: Options) -> None:
    pile, month = state.pile[seat], month_cards(state.month)
    calls = state.calls[seat], state.calls[seat ^ 1]
    clear(wants)
    common = singles = 0
    for index in range(rules.yaku_count):
        pattern = rules.patterns[index]
        if not rules.pile_yaku >> index & 1 or pile & pattern.void_with:
            continue
        if pattern.takes == CARDS:
            cards = _want_cards(wants, pile, pattern, rules.yaku[index] >= _LEAST_MAJOR * unit)
            common, singles = common | cards, singles | where(count(cards) <= _MOST_SINGLES, cards, 0)
            continue
        for each in range(12 if pattern.takes == ANY_MONTH else 1):
            rest = where(pattern.takes == ANY_MONTH, month_cards(each + 1), month) & ~pile
            if count(rest) == 2:  # one capture takes both
                _grade(wants, pile | rest, rest, month, calls, unit, rules)
            elif count(rest) == 4 and pattern.takes == ROUNDS_MONTH:
                _add_aim(wants, rest, 4)
    common &= ~singles
    if common:  # these add about the same, so one stands for all
        _grade(wants, pile | lowest(common), common, month, calls, unit, rules)
    while singles:
        _grade(wants, pile | lowest(singles), lowest(singles), month, calls, unit, rules)
        singles &= singles - 1


@kernel
def near_cards(wants: Wants, lost: int) -> int:
    """The cards of major yaku that are two captures away, and that the opponent's pile, `lost`, has not spoilt."""
    near = 0
    for index in range(_MOST_AIMS):
        near |= where(count(wants.aims[index] & lost) <= wants.aims[index] >> _NUMBER_BITS, wants.aims[index], 0)
    return near


@kernel
def best_prize(wants: Wants, cards: int) -> int:
    """The size, below `SIZES`, of the largest stop that one of `cards` would give; 0 for none."""
    best = 0
    for index in range(_MOST_PRIZES):
        best = larger(best, where(wants.prizes[index] & cards != 0, wants.prizes[index] >> _NUMBER_BITS, 0))
    return best
