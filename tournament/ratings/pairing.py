"""What the results of one pairing say, apart from the rest of the field."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from koikoi.tournament.ratings.control_variates import NO_CORRECTION, Correction
from koikoi.tournament.ratings.scale import NORMALIZED_ELO_PER_SIGMA, UNKNOWN_MARGIN, Z95, Floats, Ints, doubt, elo_of

# An interval ends no nearer to a clean sweep than this many points: the 2.5 % bound for one draw seen.
LEAST_POINTS = 0.0125


@dataclass(frozen=True)
class PairingRating:
    """The first player's figures. The interval is 95 %; `los` is from 0 to 1."""

    elo: float
    elo_low: float
    elo_high: float
    normalized_elo: float
    los: float


def rate_pairing(counts: Sequence[int], correction: Correction = NO_CORRECTION) -> PairingRating:
    """Rate five counts of pairs, or three of single matches (losses, draws, wins): the worst result first."""
    bins, matches_per_result = np.array(counts, np.int64), len(counts) // 2
    matches = int(bins.sum()) * matches_per_result
    if matches == 0:
        return PairingRating(0.0, -UNKNOWN_MARGIN, UNKNOWN_MARGIN, 0.0, 0.5)
    score, variance, size = map(float, cautious_moments(bins, correction))
    error = math.sqrt(variance / size)
    edge = LEAST_POINTS / (matches + 1)
    match_sigma = math.sqrt(variance * matches_per_result)
    points = float(bins @ np.linspace(0, 1, len(bins))) + correction.total
    return PairingRating(
        elo=elo_of(finite_score(points / int(bins.sum()), matches)),
        elo_low=elo_of(max(score - Z95 * error, edge)),
        elo_high=elo_of(min(score + Z95 * error, 1 - edge)),
        normalized_elo=(score - 0.5) / match_sigma * NORMALIZED_ELO_PER_SIGMA,
        los=NormalDist().cdf((score - 0.5) / error),
    )


def finite_score(score: float, matches: int) -> float:
    """The score itself, except that a clean sweep, whose Elo is infinite, gets one drawn match added."""
    return score if 0 < score < 1 else (score * matches + 0.5) / (matches + 1)


def cautious_moments(counts: Ints, correction: Correction = NO_CORRECTION) -> tuple[Floats, Floats, Floats]:
    """The mean, variance and size of counts (the last axis), padded at both extremes while in doubt.

    In full doubt this is Agresti and Coull's interval; in none, the plain normal one.
    """
    scores = np.linspace(0, 1, counts.shape[-1])
    padded = counts + doubt(counts)[..., None] * np.isin(scores, (0, 1)) * Z95**2 / 2
    size = padded.sum(axis=-1)
    mean = padded @ scores / size
    variance = (padded * (scores - mean[..., None]) ** 2).sum(axis=-1) / size
    shift = correction.total / size
    return mean + shift, variance + correction.squares / size - shift * (2 * mean - 1 + shift), size
