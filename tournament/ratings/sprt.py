"""A sequential probability ratio test on pairs of matches: is A ahead by `elo1` (H1), or by `elo0` (H0)?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.tournament.ratings.control_variates import NO_CORRECTION, Correction, PairLuck, luck_shifts
from koikoi.tournament.ratings.pairing import cautious_moments
from koikoi.tournament.ratings.results import PairResults, pentanomial
from koikoi.tournament.ratings.scale import doubt, score_of

Verdict = Literal["H0", "H1"]

MAX_ELO = 1000
EMPTY_BIN = 0.001
_BISECTIONS = 52

# Checkpoints are a promise: moving them changes where stored duels stop.
FIRST_CHECKPOINT = 20
LEAST_STEP = 10
STEP_DIVISOR = 50  # later steps are 2 % of the pairs so far, so a long test is checked a few hundred times

# True leads, on a scale with H0 at -1 and H1 at 1, as quantiles of a Cauchy prior: a change is usually of about the
# size that its test looks for, but may be far larger.
_LEADS = 2 * np.tan(np.pi * ((np.arange(1000) + 0.5) / 1000 - 0.5))


@dataclass(frozen=True)
class SprtState:
    """A test at its latest checkpoint. `verdict` is None until it stops."""

    counts: tuple[int, ...] = (0, 0, 0, 0, 0)
    llr: float = 0.0
    verdict: Verdict | None = None
    correction: Correction = NO_CORRECTION
    """For luck, if the ratio is that of adjusted results."""

    @property
    def pairs(self) -> int:
        return sum(self.counts)

    @property
    def next_checkpoint(self) -> int:
        return max(FIRST_CHECKPOINT, self.pairs + max(LEAST_STEP, self.pairs // STEP_DIVISOR))


@dataclass(frozen=True)
class Sprt:
    """A sequential test of H0, a lead of `elo0`, against H1, a lead of `elo1`.

    `alpha` is the chance of accepting H1 when H0 holds; `beta`, of accepting H0 when H1 holds.
    """

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        for name, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if not -MAX_ELO <= elo <= MAX_ELO:
                raise InputError(f"{name} must be from -{MAX_ELO} to {MAX_ELO} Elo, not {elo:g}")
        if self.elo0 >= self.elo1:
            raise InputError(f"elo0 ({self.elo0:g}) must be less than elo1 ({self.elo1:g})")
        for name, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < rate < 0.5:
                raise InputError(f"{name} must be above 0 and below 0.5, not {rate:g}")

    @property
    def lower(self) -> float:
        """H0 is accepted at this log-likelihood ratio or below."""
        return math.log(self.beta) - math.log1p(-self.alpha)

    @property
    def upper(self) -> float:
        """H1 is accepted at this log-likelihood ratio or above."""
        return math.log1p(-self.beta) - math.log(self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of H1 to H0, for five counts of pairs or three of matches, worst first."""
        if not any(counts):
            return 0.0
        elo0, elo1 = self.elo0, self.elo1
        if counts[len(counts) // 2] == sum(counts) and elo0 < 0 < elo1:
            # Identical players would sit between the hypotheses for ever. Let the nearer one stand for them.
            elo0, elo1 = (0, elo1) if -elo0 <= elo1 else (elo0, 0)
        regular = [count or EMPTY_BIN for count in counts]
        return _log_likelihood(regular, elo1) - _log_likelihood(regular, elo0)

    def advance(self, results: PairResults, state: SprtState | None = None, luck: PairLuck | None = None) -> SprtState:
        """Go from checkpoint to checkpoint until one gives a verdict, or lies past a pair not yet played.

        `results` always starts at pair 0. Passing the last state back skips what it has counted already; the
        answer is the same however the results arrived. With `luck`, the test is on adjusted results.
        """
        state = state or SprtState()
        while state.verdict is None:
            added = pentanomial(results[state.pairs : state.next_checkpoint])
            if state.pairs + sum(added) < state.next_checkpoint:
                break
            counts = tuple(old + new for old, new in zip(state.counts, added, strict=True))
            correction = NO_CORRECTION
            if luck is not None and not doubt(np.array(counts)):  # the normal model needs results enough
                so_far = results[: sum(counts)]
                correction = Correction.of(so_far, luck_shifts(so_far, luck))
            llr = self.llr(counts) if correction == NO_CORRECTION else self._adjusted_llr(counts, correction)
            verdict: Verdict | None = "H1" if llr >= self.upper else "H0" if llr <= self.lower else None
            state = SprtState(counts, llr, verdict, correction)
        return state

    def _adjusted_llr(self, counts: Sequence[int], correction: Correction) -> float:
        """Adjusted scores are continuous, and are taken as normal with an unknown variance."""
        mean, variance, size = map(float, cautious_moments(np.array(counts), correction))
        low, high = score_of(self.elo0), score_of(self.elo1)
        return size / 2 * math.log((variance + (mean - low) ** 2) / (variance + (mean - high) ** 2))


def pairs_left(sprt: Sprt, state: SprtState) -> int:
    """The expected number of pairs from this checkpoint to a verdict.

    The log-likelihood ratio moves much as Brownian motion does, so Wald's formula gives the time to a bound for any
    true lead. That is averaged over the leads that the results so far allow.
    """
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


def _log_likelihood(counts: Sequence[float], elo: float) -> float:
    """The greatest that a mean score of `elo` allows, less that of the observed frequencies. No count may be 0.

    By Lagrange's method, the likeliest distribution divides each frequency by 1 + λ · (its score less that mean).
    Its own mean falls as λ rises between two poles.
    """
    excesses = [index / (len(counts) - 1) - score_of(elo) for index in range(len(counts))]
    low, high, terms = -1 / max(excesses), -1 / min(excesses), list(zip(counts, excesses, strict=True))
    for _ in range(_BISECTIONS):
        multiplier = (low + high) / 2
        if sum([count * excess / (1 + multiplier * excess) for count, excess in terms]) > 0:
            low = multiplier
        else:
            high = multiplier
    return -sum(count * math.log(1 + multiplier * excess) for count, excess in terms)
