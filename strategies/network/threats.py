"""Which cards would make a yaku at once. It is a hint for the network, and need not be exact under every rule."""

from typing import Annotated

import numpy as np

from koikoi.engine.core import definitions as y
from koikoi.engine.core.deck import has, month_cards, months_of
from koikoi.engine.core.definitions import ANY_MONTH, CARDS, ROUNDS_MONTH, SHAPES, Shape
from koikoi.engine.core.moves import total_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.core.state import State
from koikoi.engine.machine.bits import count, shift_down, wrapping_multiply
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record
from koikoi.engine.machine.vectors import where
from koikoi.strategies.network.wants import Wants, find_wants

_LEAST_LARGE_POINTS = 3
_KNOWN_BITS, _HASH = 6, 0x2545_F491_4F6C_DD1D


class PileFacts(Record):
    total: int
    large: int  # from `wanted_by`
    wanted: int
    wants: Wants  # for version 2


class KnownKeys(Record):
    keys: Annotated[Array, "i8", 2 << _KNOWN_BITS]


class KnownPiles(Record):
    """A cache for one round, in which a search meets the same piles again and again. Clearing `index` empties it."""

    index: KnownKeys
    entries: Annotated[Array, PileFacts, 2 << _KNOWN_BITS]


@kernel
def _completing(pile: int, shape: Shape) -> int:
    """The cards that would each give a pile a yaku that it lacks."""
    lacking, short = shape.required & ~pile, shape.needs - count(pile & shape.pool)
    last = (count(lacking) == 1) & (short <= count(lacking & shape.pool))
    return where(last, lacking, where((lacking == 0) & (short == 1), shape.pool & ~pile, 0))


@kernel
def _extras(pile: int, shape: Shape, earns_extras: bool) -> int:
    held = has(pile, shape.required) & (count(pile & shape.pool) >= shape.needs)
    return where(held & earns_extras, shape.pool & ~pile, 0)


@kernel
def _short_by(cards: int, needed: int, pile: int, shortfall: int) -> int:
    """The rest of `cards`, if a pile is within `shortfall` of having `needed` of them."""
    return where(count(pile & cards) + shortfall >= needed, cards & ~pile, 0)


@kernel
def _next_card(pile: int, shape: Shape) -> int:
    return _short_by(shape.required or shape.pool, shape.needs, pile, 1)


@routine
def _wanted_for_any_yaku(pile: int, month: int, rules: Options) -> tuple[int, int]:
    large = small = 0
    aimed_at = -1 if yaku_total(pile, month, 0, rules) else rules.independent_yaku
    for index in range(rules.yaku_count):
        pattern, cards = rules.patterns[index], 0
        if not rules.yaku[index] or pile & pattern.void_with or not aimed_at >> index & 1:
            continue
        if pattern.takes == CARDS:
            cards = _completing(pile, pattern)
            small |= _extras(pile, pattern, pattern.extras)
        elif pattern.takes == ROUNDS_MONTH:
            cards = _short_by(month, 4, pile, 2)
        elif pattern.takes == ANY_MONTH:
            for each in range(1, 13):
                cards |= _short_by(month_cards(each), 4, pile, 2)
        large, small = large | where(rules.yaku[index] >= _LEAST_LARGE_POINTS, cards, 0), small | cards
    return large, large | small


@routine
def wanted_by(pile: int, month: int, rules: Options) -> tuple[int, int]:
    """The cards that would each raise a pile's total: by a large yaku, and by any."""
    if not rules.standard_yaku:
        return _wanted_for_any_yaku(pile, month, rules)
    # As stored weights have learnt it, which is blind to most changes of points.
    large, small = _next_card(pile, SHAPES[y.SANKO]) | _completing(pile, SHAPES[y.AME_SHIKO]), 0
    for index in (y.INO_SHIKA_CHO, y.AKA_TAN, y.AO_TAN):
        large |= _next_card(pile, SHAPES[index])
        small |= _extras(pile, SHAPES[index], rules.patterns[index].extras)
    for index in (y.HANAMI_ZAKE, y.TSUKIMI_ZAKE):
        large |= where(rules.yaku[index] > 0, _next_card(pile, SHAPES[index]), 0)
    large |= where(rules.yaku[y.TSUKIFUDA] > 0, _short_by(month, 4, pile, 2), 0)  # a capture is two of a month
    for index in (y.TANE, y.TAN, y.KASU):
        small |= _next_card(pile, SHAPES[index])
    return large, large | small


@routine
def find_facts(facts: PileFacts, state: State, seat: int, version: int, unit: int, rules: Options) -> None:
    pile, month = state.pile[seat], month_cards(state.month)
    facts.total = total_of(state, seat, rules)
    facts.large, facts.wanted = wanted_by(pile, month, rules)
    if version > 1:
        find_wants(facts.wants, state, seat, unit, rules)


@kernel
def facts_of(known: KnownPiles, state: State, seat: int, version: int, unit: int, rules: Options) -> PileFacts:
    """Each seat has half of the cache, so that its facts last while the other's are looked up."""
    key = ~(state.pile[seat] | state.calls[seat] << 48 | state.calls[seat ^ 1] << 55)  # never 0, as an empty entry's is
    place = np.uint64(shift_down(wrapping_multiply(key, _HASH), 64 - _KNOWN_BITS) | seat << _KNOWN_BITS)
    facts: PileFacts = known.entries[place]
    if known.index.keys[place] != key:
        known.index.keys[place] = key
        find_facts(facts, state, seat, version, unit, rules)
    return facts


@kernel
def outs(wanted: int, field: int) -> int:
    """The cards that capture a wanted card if they are played or drawn now, or are wanted and capture."""
    return months_of(wanted & field) | (wanted & months_of(field))
