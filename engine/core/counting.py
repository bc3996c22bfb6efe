"""Which yaku a pile scores under any definitions, and how near it is to one. `month` is the round's four cards.

Adding `pile & 0` gives a value the pile's type, word or vector, so that a routine is compiled once for each.
"""

from koikoi.engine.core.deck import ANIMALS, CUP, DECK, PLAINS, has, month_cards, months_of, whole_months
from koikoi.engine.core.definitions import ANY_MONTH, CARDS, EXCLUSIONS
from koikoi.engine.core.options import CUP_ANIMAL, CUP_BOTH, CUP_EITHER, Options
from koikoi.engine.machine.bits import Word, count, larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.vectors import anywhere, where

_EXCLUSIONS = len(EXCLUSIONS)


@routine
def scoring_yaku(pile: Word, month: Word, calls: Word, rules: Options) -> tuple[Word, Word, Word]:
    """The set of yaku that score, their total, and the kind of card that the cup is not counted as, if any."""
    denied = where(rules.sake_cup == CUP_BOTH, 0, PLAINS) + (pile & 0)
    chosen, total = _choose(pile, month, calls, denied, rules)
    if rules.sake_cup == CUP_EITHER and anywhere(has(pile, CUP)):
        other, other_total = _choose(pile, month, calls, ANIMALS + (pile & 0), rules)
        better = other_total > total
        return where(better, other, chosen), larger(total, other_total), where(better, ANIMALS, denied)
    return chosen, total, denied


@kernel
def points_of(index: int, pile: Word, month: Word, calls: Word, denied: Word, rules: Options) -> Word:
    """What one of `pile_yaku` is worth, whatever else the pile holds."""
    pattern = rules.patterns[index]
    points = where(calls > 0, pattern.called_points, rules.yaku[index])
    if pattern.takes == CARDS:
        counted = where((denied != 0) & (denied == pattern.cup_as), pile & ~CUP, pile)
        beyond = count(counted & pattern.pool) - pattern.needs
        held = has(pile, pattern.required) & (beyond >= 0)
        points = where(held, points + where(pattern.extras, beyond, 0), 0)
    elif pattern.takes == ANY_MONTH:
        points *= count(whole_months(pile))
    else:
        points = where(has(pile, month) & (month != 0), points, 0)
    return where((pile & pattern.void_with) == 0, points, 0)


@routine
def _held(among: Word, pile: Word, month: Word, calls: Word, denied: Word, rules: Options) -> tuple[Word, Word]:
    """Those of a set of yaku that a pile holds, and the sum of their points."""
    held = total = pile & 0
    for index in range(rules.yaku_count):
        asked = ((among & (1 << index)) != 0) & has(pile, rules.patterns[index].required)
        if anywhere(asked):
            points = where(asked, points_of(index, pile, month, calls, denied, rules), 0)
            held, total = held | where(points > 0, 1 << index, 0), total + points
    return held, total


@routine
def _choose(pile: Word, month: Word, calls: Word, denied: Word, rules: Options) -> tuple[Word, Word]:
    """The yaku that score under one reading of the cup, and their total."""
    held, total = _held(rules.pile_yaku + (pile & 0), pile, month, calls, denied, rules)
    supported = (held & rules.independent_yaku) != 0
    held, total = where(supported, held, 0), where(supported, total, 0)
    if not anywhere(count(held) > 1):
        return held, total
    for index in range(_EXCLUSIONS):
        groups = rules.exclusions[index]
        first, second = held & groups.first, held & groups.second
        clash = (first != 0) & (second != 0) & has(held, groups.beside)
        if anywhere(clash):
            first_points = _held(first, pile, month, calls, denied, rules)[1]
            second_points = _held(second, pile, month, calls, denied, rules)[1]
            wins = first_points >= second_points
            held ^= where(clash, where(wins, second, first), 0)
            total -= where(clash, where(wins, second_points, first_points), 0)
    return held, total


@kernel
def shortfall(pile: int, required: int, pool: int, needs: int) -> tuple[int, int]:
    """How many cards a pile lacks for all of `required` and `needs` of `pool`, and the cards that would each help."""
    lacking = required & ~pile
    further = max(needs - count((pile | lacking) & pool), 0)
    return count(lacking) + further, where(further > 0, lacking | pool & ~pile, lacking)


@kernel
def goal_of(index: int, month: int, rules: Options) -> tuple[int, int, int, int]:
    """What a yaku takes, as `progress_toward` is told it."""
    pattern = rules.patterns[index]
    if pattern.takes == ANY_MONTH:
        return DECK, 0, 0, pattern.void_with
    if pattern.takes != CARDS:
        return month, 4, 0, pattern.void_with
    takes_all = count(pattern.required & pattern.pool) >= pattern.needs  # its further pool cards are only extras
    cards = where(takes_all, pattern.required & pattern.pool, pattern.pool)
    denied = where((pattern.cup_as == PLAINS) & (rules.sake_cup == CUP_ANIMAL), CUP, 0)
    return cards & ~denied, pattern.needs + 0, pattern.required & ~cards, pattern.void_with


@kernel
def progress_toward(pile: int, theirs: int, cards: int, needs: int, also: int, void_with: int) -> tuple[int, int, bool]:
    """The fields of a `Progress`, for `needs` of `cards` and all of `also`. A `needs` of 0 asks for any whole month."""
    if needs:
        missing = shortfall(pile, also, cards, needs)[0]
        possible = also & theirs == 0 and count(cards & ~theirs) >= needs
        return missing, (cards | also) & ~(pile | theirs), possible and void_with & pile == 0
    open_months, missing = DECK & ~months_of(theirs), 4
    for month in range(1, 13):
        missing = min(missing, count(month_cards(month) & ~(pile & open_months)))
    return missing, open_months & ~pile, open_months != 0 and void_with & pile == 0
