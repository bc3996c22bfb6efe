"""The greatest multinomial likelihood that a hypothesis about Elo allows, for the sequential test.

Log-likelihoods are given less that of the observed frequencies, so they are never positive.
"""

import math
from collections.abc import Sequence

from koikoi.tournament.ratings.pairing import matches_per_result
from koikoi.tournament.ratings.scale import NORMALIZED_ELO_PER_SIGMA, score_of

BISECTIONS = 52
MAX_REFINEMENTS = 100
TOLERANCE = 1e-8


def logistic_log_likelihood(counts: Sequence[float], elo: float) -> float:
    """Under the hypothesis that the mean score is that of `elo`. Every count must be positive."""
    mean = score_of(elo)
    return _log_likelihood(counts, _divisors(counts, [score - mean for score in _scores(counts)]))


def normalized_log_likelihood(counts: Sequence[float], elo: float) -> float:
    """Under the hypothesis that (mean − ½) / σ is that of the normalized `elo`. Every count must be positive.

    That constraint is not linear, so it is replaced by its tangent at the last solution until that settles.
    """
    ratio = elo / NORMALIZED_ELO_PER_SIGMA * math.sqrt(matches_per_result(counts))
    scores = _scores(counts)
    mean, sigma = _moments([1.0] * len(counts), scores)
    for _ in range(MAX_REFINEMENTS):
        tangent = [score - 0.5 - ratio * (sigma + (score - mean) ** 2 / sigma) / 2 for score in scores]
        divisors = _divisors(counts, tangent)
        previous = (mean, sigma)
        mean, sigma = _moments([n / divisor for n, divisor in zip(counts, divisors, strict=True)], scores)
        if math.dist(previous, (mean, sigma)) < TOLERANCE:
            break
    return _log_likelihood(counts, divisors)


def _divisors(counts: Sequence[float], values: Sequence[float]) -> list[float]:
    """What to divide each frequency by for the likeliest distribution in which `values` have a mean of 0.

    By Lagrange's method they are 1 + λ · value, and that mean falls as λ rises between two poles.
    """
    low, high = -1 / max(values), -1 / min(values)
    terms = list(zip(counts, values, strict=True))
    for _ in range(BISECTIONS):
        multiplier = (low + high) / 2
        if sum([count * value / (1 + multiplier * value) for count, value in terms]) > 0:
            low = multiplier
        else:
            high = multiplier
    return [1 + multiplier * value for value in values]


def _log_likelihood(counts: Sequence[float], divisors: Sequence[float]) -> float:
    return -sum(count * math.log(divisor) for count, divisor in zip(counts, divisors, strict=True))


def _scores(counts: Sequence[float]) -> list[float]:
    return [index / (len(counts) - 1) for index in range(len(counts))]


def _moments(weights: Sequence[float], scores: Sequence[float]) -> tuple[float, float]:
    shares = [(weight / sum(weights), score) for weight, score in zip(weights, scores, strict=True)]
    mean = sum(share * score for share, score in shares)
    return mean, math.sqrt(sum(share * (score - mean) ** 2 for share, score in shares))
