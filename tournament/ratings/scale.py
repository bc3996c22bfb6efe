"""The Elo scale, and the constants that every estimate shares."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Z95 = 1.959964
ELO_PER_LOGIT = 400 / math.log(10)
NORMALIZED_ELO_PER_SIGMA = 800 / math.log(10)
UNKNOWN_MARGIN = 2000.0  # the half-width, in Elo, of a figure that no result bears on
TRUSTED_SPREAD = 30  # results unlike the commonest one that it takes to trust a measured variance


def elo_of(score: float) -> float:
    """The Elo difference at which a player expects this share of the points, which is not 0 or 1."""
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def doubt(counts: Ints) -> Floats:
    """How little the variance of these counts (the last axis) can be trusted, from 1 down to 0."""
    unusual = counts.sum(axis=-1) - counts.max(axis=-1)
    return np.asarray(np.maximum(0.0, 1 - unusual / TRUSTED_SPREAD))
