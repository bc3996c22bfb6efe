"""Yaku and points. Nothing here branches on a card, so it scores one pile or a vector of piles."""

from koikoi.engine.core import options as y
from koikoi.engine.core.deck import (
    ANIMALS,
    BLUE_RIBBONS,
    BOAR_DEER_BUTTERFLIES,
    BRIGHTS,
    CUP,
    CURTAIN,
    DRY_BRIGHTS,
    MOON,
    PLAINS,
    POETRY_RIBBONS,
    RAIN_MAN,
    RIBBONS,
    has,
    has_whole_month,
    paired_months,
)
from koikoi.engine.core.options import CUP_BOTH, CUP_EITHER, Options
from koikoi.engine.machine.bits import Word, count, larger
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.vectors import where

TANE_NEEDS, TAN_NEEDS, KASU_NEEDS = 5, 5, 10
_LAST_ADDING_CALL = 3


@kernel
def _award(held: bool, base: int, extra: Word) -> Word:
    """A yaku that is switched off scores no extras."""
    return where(held & (base > 0), base + extra, 0)


@kernel
def _better(first: Word, second: Word) -> tuple[Word, Word]:
    """Of two yaku that exclude each other, keep the one that scores more; on a tie, the first."""
    wins = first >= second
    return where(wins, first, 0), where(wins, 0, second)


@kernel
def _bright_yaku(pile: Word, rules: Options) -> tuple[Word, Word, Word, Word]:
    dry, rain = count(pile & DRY_BRIGHTS), has(pile, RAIN_MAN)
    goko = where(has(pile, BRIGHTS), rules.yaku[y.GOKO], 0)
    shiko = where(dry == 4, rules.yaku[y.SHIKO], 0)
    ame_shiko = where((dry >= 3) & rain, rules.yaku[y.AME_SHIKO], 0)
    ame_shiko, sanko = _better(ame_shiko, where(dry >= 3, rules.yaku[y.SANKO], 0))
    shiko, lesser = _better(shiko, ame_shiko + sanko)
    goko, rest = _better(goko, shiko + lesser)
    beaten = (lesser == 0) | (rest == 0)
    return goko, where(rest == 0, 0, shiko), where(beaten, 0, ame_shiko), where(beaten, 0, sanko)


@kernel
def _sake_yaku(held: bool, base: int, calls: Word, rules: Options) -> Word:
    called = rules.sake_after_koikoi if base > 0 and rules.sake_after_koikoi > 0 else base
    return where(held, where(calls > 0, called, base), 0)


@kernel
def _ribbon_yaku(pile: Word, rules: Options) -> tuple[Word, Word, Word, Word]:
    ribbons = count(pile & RIBBONS)
    poetry, blue = has(pile, POETRY_RIBBONS), has(pile, BLUE_RIBBONS)
    beyond_one_set = where(rules.set_extras, ribbons - 3, 0)
    aka = _award(poetry, rules.yaku[y.AKA_TAN], beyond_one_set)
    ao = _award(blue, rules.yaku[y.AO_TAN], beyond_one_set)
    both = _award(poetry & blue, rules.yaku[y.AKA_AO_TAN], where(rules.set_extras, ribbons - 6, 0))
    tan = _award(ribbons >= TAN_NEEDS, rules.yaku[y.TAN], ribbons - TAN_NEEDS)
    if rules.yaku[y.AKA_AO_TAN] > 0 and not rules.stack_ribbon_sets:
        aka, ao = _better(aka, ao)
        both, single = _better(both, aka + ao)
        aka, ao = where(single == 0, 0, aka), where(single == 0, 0, ao)
    if not rules.stack_counts:
        _, tan = _better(aka + ao + both, tan)
        aka, ao, both = where(tan > 0, 0, aka), where(tan > 0, 0, ao), where(tan > 0, 0, both)
    return aka, ao, both, tan


@kernel
def _animal_and_plain_yaku(
    pile: Word, cup_as_animal: int, cup_as_plain: int, rules: Options
) -> tuple[Word, Word, Word]:
    animals = count(pile & (ANIMALS ^ CUP | cup_as_animal))
    plains = count(pile & (PLAINS | cup_as_plain))
    extra = where(rules.set_extras, animals - 3, 0)
    trio = _award(has(pile, BOAR_DEER_BUTTERFLIES), rules.yaku[y.INO_SHIKA_CHO], extra)
    tane = _award(animals >= TANE_NEEDS, rules.yaku[y.TANE], animals - TANE_NEEDS)
    if not rules.stack_counts:
        trio, tane = _better(trio, tane)
    return trio, tane, _award(plains >= KASU_NEEDS, rules.yaku[y.KASU], plains - KASU_NEEDS)


@kernel
def yaku_points(pile: Word, month: Word, calls: Word, rules: Options) -> tuple[Word, ...]:
    """The points of each yaku of a pile, in the order of `YAKU_NAMES`. `month` is the round's four cards."""
    goko, shiko, ame_shiko, sanko = _bright_yaku(pile, rules)
    hanami = _sake_yaku(has(pile, CURTAIN | CUP), rules.yaku[y.HANAMI_ZAKE], calls, rules)
    tsukimi = _sake_yaku(has(pile, MOON | CUP), rules.yaku[y.TSUKIMI_ZAKE], calls, rules)
    aka, ao, aka_ao, tan = _ribbon_yaku(pile, rules)
    trio, tane, kasu = _animal_and_plain_yaku(pile, CUP, where(rules.sake_cup == CUP_BOTH, CUP, 0), rules)
    if rules.sake_cup == CUP_EITHER:
        other = _animal_and_plain_yaku(pile, 0, CUP, rules)
        as_plain = other[0] + other[1] + other[2] > trio + tane + kasu
        trio, tane = where(as_plain, other[0], trio), where(as_plain, other[1], tane)
        kasu = where(as_plain, other[2], kasu)
    tsukifuda = where(has(pile, month) & (month != 0), rules.yaku[y.TSUKIFUDA], 0)
    return goko, shiko, ame_shiko, sanko, hanami, tsukimi, trio, aka, ao, aka_ao, tane, tan, kasu, tsukifuda


@kernel
def yaku_total(pile: Word, month: Word, calls: Word, rules: Options) -> Word:
    """The sum of a pile's yaku: the figure whose rise gives a player the choice to stop."""
    total = pile & 0
    for points in yaku_points(pile, month, calls, rules):
        total += points
    return total


@kernel
def payout(total: Word, calls: Word, opponent_calls: Word, multiplier: Word, rules: Options) -> Word:
    """What a player scores by stopping on a yaku total."""
    if rules.koikoi_bonus:
        total = where(calls <= _LAST_ADDING_CALL, total + calls, total * (calls - 2))
    points = where(total >= rules.double_from, 2 * total, total)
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
