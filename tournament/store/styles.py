"""The `Style` totals of a pairing's two players, as rows of integers that can be added and stored."""

import json
import zlib
from collections.abc import Collection
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from koikoi.engine.core.style import Style
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import Seed
from koikoi.engine.table import Replayer
from koikoi.tournament.ratings.scale import Ints

_STYLE = dtype_of(Style)
# Where each field lies in a row. Lists are many times quicker than numpy's records, and a run may have 4,950 pairings.
_PLACES: dict[str, Any] = {
    name: slice(offset // 8, (offset + field.itemsize) // 8) if field.shape else offset // 8
    for name, (field, offset, *_) in (_STYLE.fields or {}).items()
}
_CLOCK_FIELDS = ("timed_decisions", "nanoseconds")

# Version 1 of the store has a player's totals as a flat list, in this order. It must never change.
_V1_BY_ROLE = "rounds rounds_won points_won points_conceded"
_V1_YAKU = """goko shiko ame-shiko sanko hanami-zake tsukimi-zake ino-shika-cho aka-tan ao-tan aka-ao-tan tane tan kasu
    tsukifuda teshi kuttsuki"""
_V1_COUNTS = """chances_to_call calls called_rounds called_won called_lost called_lead called_forgone decisions
    timed_decisions nanoseconds"""


def no_styles(players: int = 2) -> Ints:
    return np.zeros((players, _STYLE.itemsize // 8), np.int64)


def as_rows(styles: Array) -> Ints:
    return np.frombuffer(bytearray(styles.tobytes()), np.int64).reshape(len(styles), -1)


def as_records(rows: Ints) -> Array:
    """A view with named fields."""
    return rows.view(_STYLE)[:, 0]


def encode_styles(rows: Ints, rules: Rules) -> bytes:
    """By name, so that a further yaku or statistic leaves stored runs readable."""
    players = [{name: row[place] for name, place in _PLACES.items()} for row in rows.tolist()]
    for totals in players:
        totals["yaku"] = dict(zip(rules.yaku, totals["yaku"], strict=False))
    return zlib.compress(msgspec.json.encode(players), 1)


def decode_styles(data: bytes, rules: Rules) -> Ints:
    """What was not counted when the run was played is 0."""
    rows = no_styles().tolist()
    for row, stored in zip(rows, json.loads(zlib.decompress(data)), strict=True):
        totals = _named(stored) if isinstance(stored, list) else stored
        yaku = [totals["yaku"].get(name, 0) for name in rules.yaku]
        totals["yaku"] = yaku + row[_PLACES["yaku"]][len(yaku) :]
        for name in totals.keys() & _PLACES.keys():
            row[_PLACES[name]] = totals[name]
    return np.array(rows, np.int64).reshape(no_styles().shape)


def _named(version_1: list[int]) -> dict[str, Any]:
    values = iter(version_1)
    totals: dict[str, Any] = {name: list(islice(values, 2)) for name in _V1_BY_ROLE.split()}
    totals["rounds_exhausted"] = next(values, 0)
    totals["yaku"] = dict(zip(_V1_YAKU.split(), values, strict=False))
    return totals | dict(zip(_V1_COUNTS.split(), values, strict=True))


def clocks_of(rows: Ints) -> Ints:
    """The timings alone, which no replay gives back."""
    clocks = np.zeros_like(rows)
    for name in _CLOCK_FIELDS:
        as_records(clocks)[name] = as_records(rows)[name]
    return clocks


def replayed_styles(rules: Rules, seed: Seed, first_pair: int, results: Array, skipped: Collection[int]) -> Ints:
    """The styles of `results`, less those at the `skipped` indices, without timings."""
    counter, start = Replayer(rules, seed), 0
    for pair in [*sorted({index // 2 for index in skipped}), len(results) // 2]:
        counter.count_pairs(first_pair + start, results[2 * start : 2 * pair])
        for index in range(2 * pair, min(2 * pair + 2, len(results))):
            if index not in skipped:
                counter.count_match(first_pair + pair, index % 2, results[index])
        start = pair + 1
    rows = as_rows(counter.take_styles())
    return rows - clocks_of(rows)
