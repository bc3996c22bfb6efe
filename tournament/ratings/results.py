"""The results that ratings are made from, read in blocks of bounded size."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from koikoi.tournament.ratings.scale import Floats, Ints

# By pair index: the half-points, 0 to 4, that the first-named player took from the pair's two matches.
PairResults = NDArray[np.uint8]
NOT_PLAYED = 255
PAIR_SCORES = np.linspace(0, 1, 5)
BLOCK_CELLS = 1 << 17


def pentanomial(results: PairResults) -> tuple[int, ...]:
    """How many of the pairs that were played gave 0, 1, 2, 3 and 4 half-points."""
    counts = np.zeros(256, np.int64)
    for start in range(0, len(results), BLOCK_CELLS):
        counts += np.bincount(results[start : start + BLOCK_CELLS], minlength=256)
    return tuple(counts[:5].tolist())


@dataclass(frozen=True, eq=False)
class Pairings:
    """Every pairing's results. Pairing `p` is the player numbered `first[p]` against `second[p]`."""

    players: tuple[str, ...]
    first: Ints
    second: Ints
    results: tuple[PairResults, ...]
    shifts: tuple[Floats, ...] = ()
    """What taking out luck adds to each pair's score, if it is taken out."""

    @classmethod
    def of(
        cls,
        players: Sequence[str],
        results: Mapping[tuple[str, str], PairResults],
        shifts: Mapping[tuple[str, str], Floats] | None = None,
    ) -> Self:
        number = {name: index for index, name in enumerate(players)}
        keys = sorted(results)  # so that not even rounding depends on the order given
        first, second = (np.array([number[key[side]] for key in keys], np.int64) for side in (0, 1))
        ordered = tuple(results[key] for key in keys)
        return cls(tuple(players), first, second, ordered, tuple(shifts[key] for key in keys) if shifts else ())

    def head(self, deals: int) -> Self:
        """The raw results of the first `deals` pair indices alone."""
        return replace(self, results=tuple(each[:deals] for each in self.results), shifts=())

    @cached_property
    def counts(self) -> Ints:
        """A row of pentanomial counts for each pairing."""
        counts = np.zeros((len(self.results), 5), np.int64)
        for rows, block in self._blocks():
            counts[rows] += np.stack([np.count_nonzero(block == value, axis=1) for value in range(5)], axis=1)
        return counts

    @cached_property
    def pairs(self) -> Ints:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def scores(self) -> Floats:
        """The first player's share of the points; 0 where nothing was played."""
        points = self.counts @ PAIR_SCORES + ([each.sum() for each in self.shifts] or 0)
        return np.asarray(points / np.maximum(self.pairs, 1))

    def deviations(self) -> Iterator[tuple[Ints, Floats]]:
        """Blocks of (pairing numbers, their pairs' scores less their means), with a column for each deal."""
        # Bessel's correction, twice: the second stands in for Student's t when there are few deals.
        widening = np.sqrt((self.pairs + 1) / np.maximum(self.pairs - 1, 1))
        start = 0
        for rows, block in self._blocks():
            scores, stop = block / 4, start + block.shape[1]
            for row, pairing in enumerate(rows.tolist() if self.shifts else ()):
                part = self.shifts[pairing][start:stop]
                scores[row, : len(part)] += part
            yield rows, (scores - self.scores[rows, None]) * widening[rows, None] * (block != NOT_PLAYED)
            start = stop

    def _blocks(self) -> Iterator[tuple[Ints, NDArray[np.uint8]]]:
        """Runs of deals, each with a row for every pairing that reaches it."""
        lengths = np.array([len(results) for results in self.results], np.int64)
        start = 0
        while len(rows := np.flatnonzero(lengths > start)):
            width = max(BLOCK_CELLS // max(len(rows), len(self.players)), 64)
            stop = min(start + width, int(lengths.max()))
            block = np.full((len(rows), stop - start), NOT_PLAYED, np.uint8)
            for row, pairing in enumerate(rows.tolist()):
                part = self.results[pairing][start:stop]
                block[row, : len(part)] = part
            yield rows, block
            start = stop
