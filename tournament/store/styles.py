"""The `Style` totals of a pairing's two players, as rows of integers that can be added and stored."""

import json
import zlib
from collections.abc import Collection

import numpy as np

from koikoi.engine.core.style import Style
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.rules import Rules
from koikoi.engine.table import Replayer
from koikoi.tournament.ratings.scale import Ints

_STYLE = dtype_of(Style)
_CLOCK_FIELDS = ("timed_decisions", "nanoseconds")


def no_styles(players: int = 2) -> Ints:
    return np.zeros((players, _STYLE.itemsize // 8), np.int64)


def as_rows(styles: Array) -> Ints:
    return np.frombuffer(bytearray(styles.tobytes()), np.int64).reshape(len(styles), -1)


def as_records(rows: Ints) -> Array:
    """A view with named fields."""
    return rows.view(_STYLE)[:, 0]


def encode_styles(rows: Ints) -> bytes:
    return zlib.compress(json.dumps(rows.tolist(), separators=(",", ":")).encode(), 1)


def decode_styles(data: bytes) -> Ints:
    return np.array(json.loads(zlib.decompress(data)), np.int64).reshape(no_styles().shape)


def clocks_of(rows: Ints) -> Ints:
    """The timings alone, which no replay gives back."""
    clocks = np.zeros_like(rows)
    for name in _CLOCK_FIELDS:
        as_records(clocks)[name] = as_records(rows)[name]
    return clocks


def replayed_styles(rules: Rules, seed: int, first_pair: int, results: Array, skipped: Collection[int]) -> Ints:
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
