"""A pile's total, and what a stop and a lucky hand pay, for one game or a vector of games."""

from koikoi.engine.core import definitions as y
from koikoi.engine.core.counting import scoring_yaku
from koikoi.engine.core.deck import BRIGHTS, CUP, has, has_whole_month, paired_months
from koikoi.engine.core.definitions import SHAPES, Shape
from koikoi.engine.core.options import CUP_BOTH, CUP_EITHER, NO_CALLS, OPPONENT_CALLS, OWN_CALLS, Options
from koikoi.engine.machine.bits import Word, count, larger
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.vectors import where

LAST_ADDING_CALL = 3


@kernel
def _flat(pile: Word, shape: Shape, points: Word) -> Word:
    enough = (count(shape.required & shape.pool) >= shape.needs) | (count(pile & shape.pool) >= shape.needs)
    return where(has(pile, shape.required) & enough, points, 0)


@kernel
def _growing(pile: Word, shape: Shape, index: int, rules: Options) -> Word:
    base = rules.yaku[index]
    counted = where(rules.patterns[index].extras & (base > 0), -1, 0)
    return _flat(pile, shape, base + ((count(pile & shape.pool) - shape.needs) & counted))


@kernel
def _sake(pile: Word, shape: Shape, index: int, calls: Word, rules: Options) -> Word:
    return _flat(pile, shape, where(calls > 0, rules.patterns[index].called_points, rules.yaku[index]))


@kernel
def _stacked(sets: Word, minor: Word, rules: Options) -> Word:
    return sets + minor if rules.stack_counts else larger(sets, minor)


@kernel
def _animals_and_plains(animals: Word, plains: Word, rules: Options) -> Word:
    trio = _growing(animals, SHAPES[y.INO_SHIKA_CHO], y.INO_SHIKA_CHO, rules)
    tane, kasu = _growing(animals, SHAPES[y.TANE], y.TANE, rules), _growing(plains, SHAPES[y.KASU], y.KASU, rules)
    return _stacked(trio, tane, rules) + kasu


@kernel
def _standard_total(pile: Word, month: Word, calls: Word, rules: Options) -> Word:
    """The total of `scoring_yaku`, several times faster: the shapes are constants, and `EXCLUSIONS` is unrolled."""
    points = rules.yaku
    total = larger(
        larger(_flat(pile, SHAPES[y.GOKO], points[y.GOKO]), _flat(pile, SHAPES[y.SHIKO], points[y.SHIKO])),
        larger(_flat(pile, SHAPES[y.AME_SHIKO], points[y.AME_SHIKO]), _flat(pile, SHAPES[y.SANKO], points[y.SANKO])),
    )
    total += _sake(pile, SHAPES[y.HANAMI_ZAKE], y.HANAMI_ZAKE, calls, rules)
    total += _sake(pile, SHAPES[y.TSUKIMI_ZAKE], y.TSUKIMI_ZAKE, calls, rules)
    total += where(has(pile, month) & (month != 0), points[y.TSUKIFUDA], 0)

    aka, ao = _growing(pile, SHAPES[y.AKA_TAN], y.AKA_TAN, rules), _growing(pile, SHAPES[y.AO_TAN], y.AO_TAN, rules)
    both = _growing(pile, SHAPES[y.AKA_AO_TAN], y.AKA_AO_TAN, rules)
    sets = aka + ao + both if rules.stack_ribbon_sets or points[y.AKA_AO_TAN] == 0 else larger(larger(aka, ao), both)
    total += _stacked(sets, _growing(pile, SHAPES[y.TAN], y.TAN, rules), rules)

    rest = _animals_and_plains(pile, pile & ~where(rules.sake_cup == CUP_BOTH, 0, CUP), rules)
    if rules.sake_cup == CUP_EITHER:
        rest = larger(rest, _animals_and_plains(pile & ~CUP, pile, rules))
    return total + rest


@kernel
def yaku_total(pile: Word, month: Word, calls: Word, rules: Options) -> Word:
    """The sum of a pile's yaku, which gives its owner the choice to stop. `month` is the round's four cards."""
    if rules.standard_yaku:
        return _standard_total(pile, month, calls, rules)
    return scoring_yaku(pile, month + (pile & 0), calls + (pile & 0), rules)[1]  # one type, so one compilation


@kernel
def call_factor(calls: Word, opponent_calls: Word, rules: Options) -> Word:
    """What `call_multiplier` multiplies a player's stop by."""
    own, theirs = (rules.call_multiplier & OWN_CALLS) != 0, (rules.call_multiplier & OPPONENT_CALLS) != 0
    factor = 1 + where(own, calls, 0) + where(theirs, opponent_calls, 0)
    return where(factor > rules.max_call_multiplier, rules.max_call_multiplier, factor)


@kernel
def payout(total: Word, calls: Word, opponent_calls: Word, multiplier: Word, rules: Options) -> Word:
    """What a player scores by stopping on a yaku total."""
    if rules.koikoi_bonus:
        total = where(calls <= LAST_ADDING_CALL, total + calls, total * (calls - 2))
    points = where(total >= rules.double_from, 2 * total, total)
    if rules.call_multiplier != NO_CALLS:
        points *= call_factor(calls, opponent_calls, rules)
    return where((opponent_calls > 0) & rules.double_after_koikoi, 2 * points, points) * multiplier


@kernel
def field_multiplier(dealt_field: Word, rules: Options) -> Word:
    return where(rules.field_multiplier, 1 + count(dealt_field & BRIGHTS), 1)


@kernel
def has_four_pairs(cards: Word) -> bool:
    return count(paired_months(cards)) == 4


@kernel
def lucky_points(hand: Word, rules: Options) -> Word:
    """What a dealt hand scores as teshi or kuttsuki. Eight cards cannot be both."""
    teshi = where(has_whole_month(hand), rules.yaku[y.TESHI], 0)
    return larger(teshi, where(has_four_pairs(hand), rules.yaku[y.KUTTSUKI], 0))
