"""How much longer a sequential test will take.

The log-likelihood ratio moves much as Brownian motion does, so Wald's formula gives the time to a bound for any true
lead. That is averaged over the leads that the results so far allow.
"""

import math

import numpy as np

from koikoi.tournament.ratings.pairing import cautious_moments
from koikoi.tournament.ratings.scale import score_of
from koikoi.tournament.ratings.sprt import Sprt, SprtState

# True leads, on a scale with H0 at -1 and H1 at 1, as quantiles of a Cauchy prior: a change is usually of about the
# size that its test looks for, but may be far larger.
_LEADS = 2 * np.tan(np.pi * ((np.arange(1000) + 0.5) / 1000 - 0.5))


def pairs_left(sprt: Sprt, state: SprtState) -> int:
    """The expected number of pairs from this checkpoint to a verdict."""
    if state.verdict:
        return 0
    variance = _variance_per_pair(sprt, state)
    drifts = _LEADS * variance / 2
    log_weights = _LEADS * (state.llr - state.pairs * drifts / 2) / 2
    above, below = sprt.upper - state.llr, state.llr - sprt.lower
    ahead, behind = np.where(_LEADS > 0, above, below), np.where(_LEADS > 0, below, above)
    ends_ahead = np.expm1(-abs(_LEADS) * behind) / np.expm1(-abs(_LEADS) * (ahead + behind))
    pairs = (ends_ahead * ahead - (1 - ends_ahead) * behind) / abs(drifts)
    expected = np.average(pairs, weights=np.exp(log_weights - log_weights.max()))
    return max(math.ceil(expected), state.next_checkpoint - state.pairs)


def _variance_per_pair(sprt: Sprt, state: SprtState) -> float:
    """Of the ratio: the squared distance between the hypotheses, in standard deviations of a pair's score."""
    low, high = score_of(sprt.elo0), score_of(sprt.elo1)
    mean, variance, _ = cautious_moments(np.array(state.counts), state.correction)
    return (high - low) ** 2 / float(variance + (mean - (low + high) / 2) ** 2)
