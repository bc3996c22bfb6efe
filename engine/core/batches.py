"""The compiled loops behind `koikoi.engine.batch`. Every array's length is a multiple of `LANES`."""

import numpy as np

from koikoi.engine.core.chance import LANES, lane_keys, lane_words, noise
from koikoi.engine.core.dealing import deal_cards
from koikoi.engine.core.deck import month_cards, months_of
from koikoi.engine.core.lanes import deal_lanes, play_out_randomly, scratch_lanes
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.core.turn import playable
from koikoi.engine.machine.bits import Word
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array
from koikoi.engine.machine.vectors import load, store, where


@kernel
def _read(array: Array, start: int) -> Word:
    buffer = lane_words()
    for lane in range(LANES):
        buffer.words[lane] = array[np.uint64(start + lane)]
    words: Word = load(buffer.words)
    return words


@kernel
def _write(words: Word, array: Array, start: int) -> None:
    buffer = lane_words()
    store(words, buffer.words)
    for lane in range(LANES):
        array[np.uint64(start + lane)] = buffer.words[lane]


@entry
def fill_deals(cards: Array, key: int, rules: Options) -> None:
    for start in range(0, len(cards), LANES):
        for column, words in enumerate(deal_cards(lane_keys(noise(key, start)), rules)):
            _write(words, cards[:, column], start)


@entry
def fill_random_rounds(lead: Array, ending: Array, key: int, rules: Options) -> None:
    lanes, month = scratch_lanes(), _read(np.arange(LANES) % 12 + 1, 0)
    for start in range(0, len(lead), LANES):
        deal_lanes(lanes, noise(key, start), month, rules)
        play_out_randomly(lanes, noise(key, start + 1), rules)
        _write(load(lanes.lead), lead, start)
        _write(load(lanes.ending), ending, start)
        month += LANES % 12
        month = where(month > 12, month - 12, month)


@entry
def replace_with_totals(piles: Array, month: int, rules: Options) -> None:
    cards = month_cards(month) if month else 0
    for start in range(0, len(piles), LANES):
        _write(yaku_total(_read(piles, start), cards, 0, rules), piles, start)


@entry
def replace_with_moves(hands: Array, fields: Array, rules: Options) -> None:
    for start in range(0, len(hands), LANES):
        field = _read(fields, start)
        legal = playable(_read(hands, start), field, rules)
        _write(legal, hands, start)
        _write(legal & months_of(field), fields, start)
