"""Many games at once on numpy arrays. A set of cards is an int64 with the bit `Card.index` set for each."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.core.chance import Stream, next_word, pick, random_word
from koikoi.engine.core.dealing import lay_out
from koikoi.engine.core.deck import DECK, month_cards, months_of
from koikoi.engine.core.moves import apply, lead, legal_actions
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.core.state import EXHAUSTED, LUCKY, OVER, scratch_state
from koikoi.engine.core.turn import playable
from koikoi.engine.errors import InputError, check_range
from koikoi.engine.lanes.dealing import deal_lanes, dealt_cards
from koikoi.engine.lanes.piles import YakuTables, yaku_tables
from koikoi.engine.lanes.rounds import play_out_randomly, scratch_lanes
from koikoi.engine.machine.bits import Word, first_index
from koikoi.engine.machine.byte_vectors import WIDTH
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import load, write
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed, derive_key

MAX_BATCH = 100_000_000
_WORDS = 16
_BLOCK = max(_WORDS, WIDTH)  # the compiled loops take arrays whose length is a multiple of this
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
    _fill_deals(cards, derive_key(choose_seed(seed), "batch"), options_of(load_rules(rules)))
    return Deals(cards[:count, :2], cards[:count, 2])


def random_rounds(count: int, rules: RulesLike = "classic", *, seed: int | None = None) -> RandomRounds:
    """Deal rounds as `deal_many` does, months in turn, and play them with each legal action equally likely."""
    lead, ending = np.empty(_in_lanes(count), np.int32), np.empty(_in_lanes(count), np.int8)
    key, rules = derive_key(choose_seed(seed), "batch"), load_rules(rules)
    if (tables := yaku_tables(rules)) is None:
        _fill_random_rounds_singly(lead, ending, key, options_of(rules))
    else:
        _fill_random_rounds(lead, ending, key, tables, options_of(rules))
    return RandomRounds(lead[:count], ending[:count] == EXHAUSTED, ending[:count] == LUCKY)


def yaku_totals(piles: ArrayLike, rules: RulesLike = "classic", *, month: int | None = None) -> Integers:
    """The yaku total of each pile, in an array of the same shape. Without a `month` there is no tsukifuda."""
    sets = _card_sets("piles", piles)
    month = 0 if month is None else check_range("month", month, 1, 12)
    totals = _padded(sets)
    _replace_with_totals(totals, month, options_of(load_rules(rules)))
    return totals[: sets.size].reshape(sets.shape)  # type: ignore[no-any-return]


def playable_cards(hands: ArrayLike, fields: ArrayLike, rules: RulesLike = "classic") -> tuple[Integers, Integers]:
    """For each hand and field: the cards that may be played, and those of them that capture."""
    held, lying = _card_sets("hands", hands), _card_sets("fields", fields)
    if held.shape != lying.shape:
        raise InputError(f"hands and fields must have one shape, not {held.shape} and {lying.shape}")
    legal, capturing = _padded(held), _padded(lying)
    _replace_with_moves(legal, capturing, options_of(load_rules(rules)))
    return legal[: held.size].reshape(held.shape), capturing[: held.size].reshape(held.shape)


def _in_lanes(count: int) -> int:
    return -(-check_range("the size of a batch", count, 0, MAX_BATCH) // _BLOCK) * _BLOCK


def _card_sets(name: str, values: ArrayLike) -> Array:
    sets = np.asarray(values)
    if sets.size and (sets.dtype.kind not in "iu" or sets.min() < 0 or sets.max() > DECK):
        raise InputError(f"{name} must be integers from 0 to 2**48 - 1, such as Cards('1a 3a').bits")
    return sets


def _padded(sets: Array) -> Array:
    padded = np.zeros(_in_lanes(sets.size), np.int64)
    padded[: sets.size] = sets.ravel()
    return padded


class _Words(Record):
    words: Annotated[Array, "i8", _WORDS]


_scratch_words = scratch(_Words)
_scratch_stream = scratch(Stream)


@kernel
def _read(array: Array, start: int) -> Word:
    buffer = _scratch_words()
    for lane in range(_WORDS):
        buffer.words[lane] = array[np.uint64(start + lane)]
    words: Word = load(buffer.words)
    return words


@entry
def _fill_deals(cards: Array, key: int, rules: Options) -> None:
    lanes = scratch_lanes()
    for start in range(0, len(cards), WIDTH):
        deal_lanes(lanes, key, start, rules)
        for lane in range(WIDTH):
            cards[start + lane, 0], cards[start + lane, 1], cards[start + lane, 2] = dealt_cards(lanes, lane)


@entry
def _fill_random_rounds(leads: Array, endings: Array, key: int, tables: YakuTables, rules: Options) -> None:
    lanes = scratch_lanes()
    for start in range(0, len(leads), WIDTH):
        deal_lanes(lanes, key, start, rules)
        play_out_randomly(lanes, tables, rules)
        write(load(lanes.lead), leads, start)
        write(load(lanes.ending), endings, start)


@entry
def _fill_random_rounds_singly(leads: Array, endings: Array, key: int, rules: Options) -> None:
    """The same deals, played one at a time under rules that do not fit the lanes."""
    lanes, state, stream = scratch_lanes(), scratch_state(), _scratch_stream()
    stream.key = random_word(key, 2)
    for game in range(len(leads)):
        if game % WIDTH == 0:
            deal_lanes(lanes, key, game, rules)
        first, second, field = dealt_cards(lanes, game % WIDTH)
        lay_out(state, first, second, field, game % 12 + 1, 0, rules)
        while state.phase != OVER:
            apply(state, first_index(pick(legal_actions(state, rules), next_word(stream))), rules)
        leads[game], endings[game] = lead(state, 0), state.ending


@entry
def _replace_with_totals(piles: Array, month: int, rules: Options) -> None:
    cards = month_cards(month) if month else 0
    for start in range(0, len(piles), _WORDS):
        write(yaku_total(_read(piles, start), cards, 0, rules), piles, start)


@entry
def _replace_with_moves(hands: Array, fields: Array, rules: Options) -> None:
    for start in range(0, len(hands), _WORDS):
        field = _read(fields, start)
        legal = playable(_read(hands, start), field, rules)
        write(legal, hands, start)
        write(legal & months_of(field), fields, start)
