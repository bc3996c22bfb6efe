"""Results with their luck taken out: control variates, whose coefficients are fitted to the earlier pairs alone.

Luck has a mean of zero, and a pair has no say in its own coefficients, so the adjusted scores are unbiased.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from koikoi.tournament.ratings.results import NOT_PLAYED, PairResults
from koikoi.tournament.ratings.scale import Floats

# By pair index, for the first-named player: its luck in a match, as a chance to win; and the same with each round
# weighted by how far ahead it stood. The second lets luck count for less in the stronger player's good positions.
PairLuck = NDArray[np.float32]
LUCK_TERMS = 2

# Ridge regression: the coefficients before any result, and their weights as sums of squares.
_PRIOR, _PRIOR_WEIGHTS = np.array([0.9, 0.0]), np.array([0.2, 0.03])


class Correction(NamedTuple):
    """What taking out luck adds to the sum of the pairs' scores, and to the sum of their squared distances from ½."""

    total: float = 0.0
    squares: float = 0.0

    @staticmethod
    def of(results: PairResults, shifts: Floats) -> "Correction":
        return Correction(float(shifts.sum()), float((shifts * (shifts + results / 2 - 1)).sum()))

    def reversed(self) -> "Correction":
        """The same correction as the opponent sees it."""
        return Correction(-self.total, self.squares)


NO_CORRECTION = Correction()


def luck_shifts(results: PairResults, luck: PairLuck) -> Floats:
    """What to add to each pair's score. All zero unless that lowers the variance."""
    shifts, played = np.zeros(len(results)), results != NOT_PLAYED
    scores, terms = results[played] / 4, luck[: len(results)][played].astype(np.float64)
    adjusted = scores - (_coefficients(scores, terms) * terms).sum(axis=1)
    if len(scores) > 1 and adjusted.var() < scores.var() and 0 < adjusted.mean() < 1:
        shifts[played] = adjusted - scores
    return shifts


def _coefficients(scores: Floats, terms: Floats) -> Floats:
    """For each pair, the regression of the scores before it on their luck."""
    mean_score = _sums_before(scores) / np.maximum(np.arange(len(scores)), 1)
    products = _sums_before(terms * scores[:, None]) - _sums_before(terms) * mean_score[:, None]
    products += _PRIOR * _PRIOR_WEIGHTS
    squares, cross = _sums_before(terms**2) + _PRIOR_WEIGHTS, _sums_before(terms.prod(axis=1))[:, None]
    # Cramer's rule, which rounds alike on every machine.
    determinants = squares * squares[:, ::-1] - cross**2
    return np.asarray((products * squares[:, ::-1] - products[:, ::-1] * cross) / determinants)


def _sums_before(values: Floats) -> Floats:
    sums = np.zeros_like(values)
    sums[1:] = values[:-1].cumsum(axis=0)
    return sums
