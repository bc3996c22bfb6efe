"""Piles for many games at once: a few counters, and tables from those to points.

The tables are filled by scoring sample piles with `yaku_total`, so no rule is stated here: only that brights, sake,
animals, ribbons, plains and the round's month score apart from one another, and which cards each looks at.
"""

from dataclasses import fields
from functools import lru_cache
from itertools import accumulate
from typing import Annotated

from koikoi.engine.core import deck
from koikoi.engine.core.definitions import KASU, SHAPES
from koikoi.engine.core.options import CUP_BOTH, CUP_EITHER, Options, RuleOptions, plain_options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.lanes.cards import COUNT
from koikoi.engine.machine.bits import larger, shift_down
from koikoi.engine.machine.byte_vectors import TABLE_SIZE, ByteRow, Bytes, look_up, table_of
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record, new
from koikoi.engine.machine.vectors import load, store, where

MAX_TOTAL = 127
_RAIN = 5  # more than there are dry brights
_SAKE_CARDS = deck.CURTAIN, deck.MOON, deck.CUP
_CUP, _WHOLE_SET = 4, 3
_FEWEST_PLAINS = SHAPES[KASU].needs
# The options that the lanes obey, or that a round does not read once it is dealt. Any other keeps a rule set out.
LANE_OPTIONS = {
    *("months", "start_points", "loser_pays", "next_dealer", "exhausted_passes_deal"),
    *("redeal_field_pairs", "redeal_field_triple", "redeal_teshi", "redeal_kuttsuki", "lucky_field"),
    *("forced_match", "blind_match", "koikoi_limit", "koikoi_shared", "oya_ken"),
    *("sake_cup", "sake_after_koikoi", "stack_counts", "stack_ribbon_sets", "set_extras"),
    *("koikoi_bonus", "double_from", "double_after_koikoi", "field_multiplier"),
    *("call_multiplier", "max_call_multiplier"),
}


def _by_month(cards: int) -> Array:
    return table_of(cards >> 4 * month & 15 for month in range(12))


def _weights(letter: str, *weighted_cards: tuple[int, int]) -> Array:
    """By month, what its card with this letter adds to a counter."""
    bit = 1 << "abcd".index(letter)
    assert not any((_by_month(cards) & ~bit).any() for _, cards in weighted_cards)
    return table_of(sum(weight for weight, cards in weighted_cards if cards >> 4 * month & bit) for month in range(12))


_ANIMALS, _RIBBONS, _PLAINS = map(_by_month, (deck.ANIMALS, deck.RIBBONS, deck.PLAINS))
_BRIGHTS_AND_SAKE = _weights(
    "a", (1, deck.DRY_BRIGHTS), (_RAIN, deck.RAIN_MAN), *((16 << bit, card) for bit, card in enumerate(_SAKE_CARDS))
)
_TRIO = _weights("a", (1, deck.BOAR_DEER_BUTTERFLIES))
_RIBBON_SETS = _weights("b", (1, deck.POETRY_RIBBONS), (16, deck.BLUE_RIBBONS))


class LanePiles(Record):
    brights_and_sake: ByteRow  # the low nibble counts brights, and the high one has a bit for each of `_SAKE_CARDS`
    trio: ByteRow
    ribbon_sets: ByteRow  # the low nibble counts poetry ribbons, and the high one blue
    animals: ByteRow
    ribbons: ByteRow
    plains: ByteRow  # without the cup
    of_month: ByteRow  # the nibble of the round's month


class YakuTables(Record):
    brights: Annotated[Array, "i1", TABLE_SIZE]
    sake: Annotated[Array, "i1", 2, TABLE_SIZE]  # before a call, and after
    animals: Annotated[Array, "i1", 2, TABLE_SIZE]  # without the trio, and with
    ribbons: Annotated[Array, "i1", 4, TABLE_SIZE]  # with no set, poetry, blue, both
    plains: Annotated[Array, "i1", TABLE_SIZE]  # from `_FEWEST_PLAINS` up
    of_month: Annotated[Array, "i1", TABLE_SIZE]


def why_not_in_lanes(rules: RuleOptions) -> str | None:
    """What keeps a rule set's playouts out of the byte lanes, if anything does."""
    for option in fields(RuleOptions):
        if option.name not in LANE_OPTIONS and getattr(rules, option.name) != option.default:
            return f"the lanes do not know {option.name}"
    options = plain_options(rules)
    if not options.standard_yaku:
        return "the rules define a yaku, or change the cards or conditions of one"
    if max(yaku_total(deck.DECK, deck.month_cards(1), calls, options) for calls in (0, 1)) > MAX_TOTAL:
        return f"the yaku can add up to more than {MAX_TOTAL}"
    return None


@lru_cache(maxsize=256)
def yaku_tables(rules: RuleOptions) -> YakuTables | None:
    """The tables of a rule set, or None if it does not fit them. They are shared: do not write to them."""
    if why_not_in_lanes(rules):
        return None
    tables, options = new(YakuTables), plain_options(rules)

    def totals(piles: list[int], month: int = 0, calls: int = 0) -> Array:
        return table_of(yaku_total(pile, month, calls, options) for pile in piles)

    dry = _growing(deck.DRY_BRIGHTS)
    tables.brights[:] = totals(dry + [pile | deck.RAIN_MAN for pile in dry])
    sake = [sum(card for bit, card in enumerate(_SAKE_CARDS) if held >> bit & 1) for held in range(8)]
    tables.sake[:] = [totals(sake, calls=calls) for calls in (0, 1)]
    tables.animals[:] = [totals(_with_sets(deck.ANIMALS, held, deck.BOAR_DEER_BUTTERFLIES)) for held in range(2)]
    tables.ribbons[:] = [
        totals(_with_sets(deck.RIBBONS, held, deck.POETRY_RIBBONS, deck.BLUE_RIBBONS)) for held in range(4)
    ]
    tables.plains[:] = totals([*_growing(deck.PLAINS), deck.PLAINS | deck.CUP][_FEWEST_PLAINS:])
    tables.of_month[:] = totals(list(range(16)), month=deck.month_cards(1))
    return tables


def _growing(cards: int) -> list[int]:
    """The first 0, 1, 2 ... of `cards`."""
    return list(accumulate((1 << index for index in range(48) if cards >> index & 1), initial=0))


def _with_sets(kind: int, held: int, *sets: int) -> list[int]:
    """A pile of a kind for each size. It has the sets whose bits are `held`, if large enough, and none of the rest."""
    whole = sum(cards for bit, cards in enumerate(sets) if held >> bit & 1)
    lacking = sum(cards & -cards for cards in sets) & ~whole
    return [0] * whole.bit_count() + [whole | more for more in _growing(kind & ~whole & ~lacking)]


@kernel
def _add(counter: Array, amount: Bytes) -> None:
    store(load(counter) + amount, counter)


@kernel
def collect(pile: LanePiles, month: Bytes, nibble: Bytes, round_month: Bytes) -> None:
    """Add cards of one month."""
    has_a, has_b = (nibble & 1) != 0, (nibble & 2) != 0
    _add(pile.brights_and_sake, where(has_a, look_up(_BRIGHTS_AND_SAKE, month), 0))
    _add(pile.trio, where(has_a, look_up(_TRIO, month), 0))
    _add(pile.ribbon_sets, where(has_b, look_up(_RIBBON_SETS, month), 0))
    _add(pile.animals, look_up(COUNT, nibble & look_up(_ANIMALS, month)))
    _add(pile.ribbons, look_up(COUNT, nibble & look_up(_RIBBONS, month)))
    _add(pile.plains, look_up(COUNT, nibble & look_up(_PLAINS, month)))
    _add(pile.of_month, where(month == round_month, nibble, 0))


@kernel
def _animal_and_plain_points(animals: Bytes, has_trio: bool, plains: Bytes, tables: YakuTables) -> Bytes:
    points = where(has_trio, look_up(tables.animals, animals, 1), look_up(tables.animals, animals, 0))
    return points + where(plains < _FEWEST_PLAINS, 0, look_up(tables.plains, plains - _FEWEST_PLAINS))


@kernel
def totals_of(pile: LanePiles, tables: YakuTables, rules: Options) -> tuple[Bytes, Bytes]:
    """The yaku totals of a player who has not called, and of one who has."""
    named, sets, ribbons = load(pile.brights_and_sake), load(pile.ribbon_sets), load(pile.ribbons)
    sake, animals, plains = shift_down(named, 4), load(pile.animals), load(pile.plains)
    has_trio, has_cup, has_poetry = load(pile.trio) == _WHOLE_SET, sake >= _CUP, (sets & 15) == _WHOLE_SET
    with_cup = where(has_cup, plains + 1, plains)
    total = _animal_and_plain_points(animals, has_trio, where(rules.sake_cup == CUP_BOTH, with_cup, plains), tables)
    if rules.sake_cup == CUP_EITHER:
        without_cup = where(has_cup, animals - 1, animals)
        total = larger(total, _animal_and_plain_points(without_cup, has_trio, with_cup, tables))
    total += where(
        sets >= 16 * _WHOLE_SET,
        where(has_poetry, look_up(tables.ribbons, ribbons, 3), look_up(tables.ribbons, ribbons, 2)),
        where(has_poetry, look_up(tables.ribbons, ribbons, 1), look_up(tables.ribbons, ribbons, 0)),
    )
    total += look_up(tables.brights, named & 15) + look_up(tables.of_month, load(pile.of_month))
    return total + look_up(tables.sake, sake, 0), total + look_up(tables.sake, sake, 1)
