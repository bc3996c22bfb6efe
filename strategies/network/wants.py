"""How much a pile wants each card. These are hints for the network, and need not be exact under every rule."""

from typing import Annotated

import numpy as np

from koikoi.engine.core import definitions as y
from koikoi.engine.core.counting import shortfall
from koikoi.engine.core.deck import count_by_month, month_cards, months_of
from koikoi.engine.core.definitions import ANY_MONTH, CARDS, ROUNDS_MONTH, SHAPES, Shape
from koikoi.engine.core.moves import total_of
from koikoi.engine.core.options import Options, Pattern
from koikoi.engine.core.scoring import payout, yaku_total
from koikoi.engine.core.state import State
from koikoi.engine.machine.bits import count, larger, lowest, shift_down, wrapping_multiply
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear
from koikoi.engine.machine.vectors import where
from koikoi.strategies.network.inputs import in_units

_MOST_AIMS, _MOST_SINGLES = 8, 3
_NUMBER_BITS = 48
_LEAST_MAJOR, _LEAST_LARGE, _LEAST_HUGE = 3, 4, 8  # in units: a yaku's points, and what two kinds of stop pay
_MOST_PRIZES = 6
_LEAST_OF_SIZE = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 44)
_SIZES = np.searchsorted(_LEAST_OF_SIZE, np.arange(_LEAST_OF_SIZE[-1] + 1), side="right")
SIZES = len(_LEAST_OF_SIZE) + 1
_TWO_OR_MORE = 0x6666_6666_6666
_KNOWN_BITS, _HASH = 6, 0x2545_F491_4F6C_DD1D


class Wants(Record):
    """A pile's total, and sets of cards."""

    total: int
    threats: int  # each would make a yaku or earn an extra
    major_threats: int  # those of them that make a major yaku
    raising: int  # each would leave a higher total, graded by what a stop would then pay
    large: int  # those of them after which a stop pays well
    huge: int
    in_pairs: int  # two of one month would make a yaku, and so one capture can
    minor: int  # a minor yaku is within two captures
    aims: Annotated[Array, "i8", _MOST_AIMS]  # for a major yaku two captures away: its cards, and how many are spare
    aim_count: int
    prizes: Annotated[Array, "i8", _MOST_PRIZES]  # cards of `raising`, and the size of the stop after one of them
    prize_count: int


class _Keys(Record):
    keys: Annotated[Array, "i8", 2 << _KNOWN_BITS]


class KnownPiles(Record):
    """A cache for one round, in which a search meets the same piles again and again. Clearing `index` empties it."""

    index: _Keys
    entries: Annotated[Array, Wants, 2 << _KNOWN_BITS]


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
def _next_cards(pile: int, shape: Shape | Pattern, earns_extras: bool) -> tuple[int, int]:
    """The cards that would each complete a yaku, and those that would each earn an extra."""
    missing, cards = shortfall(pile, shape.required, shape.pool, shape.needs)
    return where(missing == 1, cards, 0), where((missing == 0) & earns_extras, shape.pool & ~pile, 0)


@kernel
def _note_later_cards(wants: Wants, pile: int, pattern: Pattern, is_major: bool) -> None:
    """Note the cards of a yaku that is two captures away."""
    missing, cards = shortfall(pile, pattern.required, pattern.pool, pattern.needs)
    if missing == 2:
        wants.in_pairs |= _twins(cards)
        if is_major:
            _add_aim(wants, cards, missing)
    if missing <= 4 and not is_major:
        wants.minor |= where(missing <= 2, cards, _twins(cards))


@kernel
def _standard_threats(pile: int, month: int, rules: Options) -> tuple[int, int]:
    """`major_threats` and `threats` for the built-in shapes, as weights have learnt them: by classic's points."""
    major = where((rules.yaku[y.TSUKIFUDA] > 0) & (count(month & ~pile) <= 2), month & ~pile, 0)
    sanko, shiko = _next_cards(pile, SHAPES[y.SANKO], True)
    major, minor = major | sanko | shiko | _next_cards(pile, SHAPES[y.AME_SHIKO], False)[0], 0
    for index in (y.HANAMI_ZAKE, y.TSUKIMI_ZAKE):
        major |= where(rules.yaku[index] > 0, _next_cards(pile, SHAPES[index], False)[0], 0)
    for index in (y.INO_SHIKA_CHO, y.AKA_TAN, y.AO_TAN):
        completing, extras = _next_cards(pile, SHAPES[index], rules.patterns[index].extras)
        major, minor = major | completing, minor | extras
    for index in (y.TANE, y.TAN, y.KASU):
        completing, extras = _next_cards(pile, SHAPES[index], True)
        minor |= completing | extras
    return major, major | minor


@routine
def find_wants(wants: Wants, state: State, seat: int, unit: int, rules: Options) -> None:
    pile, month = state.pile[seat], month_cards(state.month)
    calls = state.calls[seat], state.calls[seat ^ 1]
    clear(wants)
    wants.total = total_of(state, seat, rules)
    common = singles = 0
    for index in range(rules.yaku_count):
        pattern, completing, extras = rules.patterns[index], 0, 0
        if not rules.pile_yaku >> index & 1 or pile & pattern.void_with:
            continue
        if pattern.takes == CARDS:
            _note_later_cards(wants, pile, pattern, rules.yaku[index] >= _LEAST_MAJOR * unit)
            completing, extras = _next_cards(pile, pattern, pattern.extras)
            cards = completing | extras
            common, singles = common | cards, singles | where(count(cards) <= _MOST_SINGLES, cards, 0)
        else:
            for each in range(12 if pattern.takes == ANY_MONTH else 1):
                missing, rest = shortfall(pile, where(pattern.takes == ANY_MONTH, month_cards(each + 1), month), 0, 0)
                completing |= where(missing <= 2, rest, 0)
                if missing == 2:  # one capture takes both
                    _grade(wants, pile | rest, rest, month, calls, unit, rules)
                elif missing == 4 and pattern.takes == ROUNDS_MONTH:
                    _add_aim(wants, rest, missing)
        if wants.total or rules.independent_yaku >> index & 1:
            wants.threats |= completing | extras
            wants.major_threats |= where(rules.yaku[index] >= _LEAST_MAJOR, completing, 0)
    if rules.standard_yaku:
        wants.major_threats, wants.threats = _standard_threats(pile, month, rules)
    common &= ~singles
    if common:  # these add about the same, so one stands for all
        _grade(wants, pile | lowest(common), common, month, calls, unit, rules)
    while singles:
        _grade(wants, pile | lowest(singles), lowest(singles), month, calls, unit, rules)
        singles &= singles - 1


@kernel
def wants_of(known: KnownPiles, state: State, seat: int, unit: int, rules: Options) -> Wants:
    """`find_wants`, cached. Each seat has half of the cache, so that its entry lasts while the other's is looked up."""
    key = ~(state.pile[seat] | state.calls[seat] << 48 | state.calls[seat ^ 1] << 55)  # never 0, as an empty entry's is
    place = np.uint64(shift_down(wrapping_multiply(key, _HASH), 64 - _KNOWN_BITS) | seat << _KNOWN_BITS)
    wants: Wants = known.entries[place]
    if known.index.keys[place] != key:
        known.index.keys[place] = key
        find_wants(wants, state, seat, unit, rules)
    return wants


@kernel
def outs(wanted: int, field: int) -> int:
    """The cards that capture a wanted card if they are played or drawn now, or are wanted and capture."""
    return months_of(wanted & field) | (wanted & months_of(field))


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
