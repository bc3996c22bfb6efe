"""Many games at once on numpy arrays. A set of cards is an int64 with the bit `Card.index` set for each."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.core.deck import DECK
from koikoi.engine.core.options import options_of
from koikoi.engine.core.state import EXHAUSTED, LUCKY
from koikoi.engine.errors import InputError, check_range
from koikoi.engine.lanes import batches
from koikoi.engine.lanes.piles import yaku_tables
from koikoi.engine.machine.records import Array
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed, derive_key

MAX_BATCH = 100_000_000
Integers: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Deals:
    hands: Integers
    """Shape (count, 2): the dealer's, then the other's."""
    field: Integers


@dataclass(frozen=True)
class RandomRounds:
    lead: NDArray[np.int32]
    """The dealer's points less the other player's."""
    exhausted: NDArray[np.bool_]
    lucky: NDArray[np.bool_]


def deal_many(count: int, rules: RulesLike = "classic", *, seed: int | None = None) -> Deals:
    """Fresh deals. The cards in neither hand nor on the field are the stock."""
    cards = np.empty((_in_lanes(count), 3), np.int64)
    batches.fill_deals(cards, derive_key(choose_seed(seed), "batch"), options_of(load_rules(rules)))
    return Deals(cards[:count, :2], cards[:count, 2])


def random_rounds(count: int, rules: RulesLike = "classic", *, seed: int | None = None) -> RandomRounds:
    """Deal rounds as `deal_many` does, months in turn, and play them with each legal action equally likely."""
    lead, ending = np.empty(_in_lanes(count), np.int32), np.empty(_in_lanes(count), np.int8)
    key, rules = derive_key(choose_seed(seed), "batch"), load_rules(rules)
    if (tables := yaku_tables(rules)) is None:
        batches.fill_random_rounds_singly(lead, ending, key, options_of(rules))
    else:
        batches.fill_random_rounds(lead, ending, key, tables, options_of(rules))
    return RandomRounds(lead[:count], ending[:count] == EXHAUSTED, ending[:count] == LUCKY)


def yaku_totals(piles: ArrayLike, rules: RulesLike = "classic", *, month: int | None = None) -> Integers:
    """The yaku total of each pile, in an array of the same shape. Without a `month` there is no tsukifuda."""
    sets = _card_sets("piles", piles)
    month = 0 if month is None else check_range("month", month, 1, 12)
    totals = _padded(sets)
    batches.replace_with_totals(totals, month, options_of(load_rules(rules)))
    return totals[: sets.size].reshape(sets.shape)  # type: ignore[no-any-return]


def playable_cards(hands: ArrayLike, fields: ArrayLike, rules: RulesLike = "classic") -> tuple[Integers, Integers]:
    """For each hand and field: the cards that may be played, and those of them that capture."""
    held, lying = _card_sets("hands", hands), _card_sets("fields", fields)
    if held.shape != lying.shape:
        raise InputError(f"hands and fields must have one shape, not {held.shape} and {lying.shape}")
    legal, capturing = _padded(held), _padded(lying)
    batches.replace_with_moves(legal, capturing, options_of(load_rules(rules)))
    return legal[: held.size].reshape(held.shape), capturing[: held.size].reshape(held.shape)


def _in_lanes(count: int) -> int:
    return -(-check_range("the size of a batch", count, 0, MAX_BATCH) // batches.BLOCK) * batches.BLOCK


def _card_sets(name: str, values: ArrayLike) -> Array:
    sets = np.asarray(values)
    if sets.size and (sets.dtype.kind not in "iu" or sets.min() < 0 or sets.max() > DECK):
        raise InputError(f"{name} must be integers from 0 to 2**48 - 1, such as Cards('1a 3a').bits")
    return sets


def _padded(sets: Array) -> Array:
    padded = np.zeros(_in_lanes(sets.size), np.int64)
    padded[: sets.size] = sets.ravel()
    return padded
