"""The compiled loops behind `koikoi.engine.batch`. Every array's length is a multiple of `BLOCK`."""

from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import Stream, next_word, pick, random_word
from koikoi.engine.core.dealing import lay_out
from koikoi.engine.core.deck import month_cards, months_of
from koikoi.engine.core.moves import apply, lead, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.core.state import OVER, scratch_state
from koikoi.engine.core.turn import playable
from koikoi.engine.lanes.dealing import deal_lanes, dealt_cards
from koikoi.engine.lanes.piles import YakuTables
from koikoi.engine.lanes.rounds import play_out_randomly, scratch_lanes
from koikoi.engine.machine.bits import Word, first_index
from koikoi.engine.machine.byte_vectors import WIDTH
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import load, write

_WORDS = 16
BLOCK = max(_WORDS, WIDTH)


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
def fill_deals(cards: Array, key: int, rules: Options) -> None:
    lanes = scratch_lanes()
    for start in range(0, len(cards), WIDTH):
        deal_lanes(lanes, key, start, rules)
        for lane in range(WIDTH):
            cards[start + lane, 0], cards[start + lane, 1], cards[start + lane, 2] = dealt_cards(lanes, lane)


@entry
def fill_random_rounds(leads: Array, endings: Array, key: int, tables: YakuTables, rules: Options) -> None:
    lanes = scratch_lanes()
    for start in range(0, len(leads), WIDTH):
        deal_lanes(lanes, key, start, rules)
        play_out_randomly(lanes, tables, rules)
        write(load(lanes.lead), leads, start)
        write(load(lanes.ending), endings, start)


@entry
def fill_random_rounds_singly(leads: Array, endings: Array, key: int, rules: Options) -> None:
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
def replace_with_totals(piles: Array, month: int, rules: Options) -> None:
    cards = month_cards(month) if month else 0
    for start in range(0, len(piles), _WORDS):
        write(yaku_total(_read(piles, start), cards, 0, rules), piles, start)


@entry
def replace_with_moves(hands: Array, fields: Array, rules: Options) -> None:
    for start in range(0, len(hands), _WORDS):
        field = _read(fields, start)
        legal = playable(_read(hands, start), field, rules)
        write(legal, hands, start)
        write(legal & months_of(field), fields, start)
