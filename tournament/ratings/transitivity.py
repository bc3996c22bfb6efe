"""Evidence that one number a player does not tell the whole story."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from koikoi.tournament.ratings.bradley_terry import BradleyTerry, components
from koikoi.tournament.ratings.pairing import cautious_moments, finite_score
from koikoi.tournament.ratings.scale import ELO_PER_LOGIT, Bools, Floats, elo_of

FALSE_ALARM_RATE = 0.05  # over all the pairings of a field together
LEAST_MISFIT_ELO = 10  # no real field fits exactly, so a long enough run would flag every pairing


@dataclass(frozen=True)
class Misfit:
    """`player` does better against `opponent` (`elo`) than their ratings predict (`predicted_elo`)."""

    player: str
    opponent: str
    elo: float
    predicted_elo: float


def find_cycles(model: BradleyTerry) -> tuple[tuple[str, ...], ...]:
    """Rings in which each player significantly beats the next, and the last the first. Shortest first."""
    pairings = model.pairings
    tested = model.counted[0] & model.counted[1]
    score, variance, size = cautious_moments(pairings.counts)
    z = tested * (score - 0.5) / np.sqrt(variance / size)
    threshold = _threshold(int(tested.sum()))
    beats = np.zeros((len(pairings.players),) * 2, bool)
    beats[pairings.first, pairings.second] = z > threshold
    beats[pairings.second, pairings.first] = z < -threshold
    tiers = components(beats)
    cycles: dict[frozenset[int], tuple[str, ...]] = {}
    for player in np.flatnonzero(np.bincount(tiers)[tiers] > 1).tolist():
        cycle = _shortest_cycle(beats, player)
        cycles.setdefault(frozenset(cycle), tuple(pairings.players[member] for member in cycle))
    return tuple(sorted(cycles.values(), key=len))


def find_misfits(model: BradleyTerry) -> tuple[Misfit, ...]:
    """The pairings whose results differ significantly from the joint fit, the largest difference first."""
    tested = model.counted[0] & model.counted[1]
    if tested.sum() < 3:  # without a loop of pairings the fit is exact
        return ()
    residuals = model.pairings.scores - model.expected
    significant = residuals**2 > _threshold(int(tested.sum())) ** 2 * _residual_variance(model)
    misfits = [_misfit(model, pairing) for pairing in np.flatnonzero(tested & significant).tolist()]
    large = [misfit for misfit in misfits if misfit.elo - misfit.predicted_elo >= LEAST_MISFIT_ELO]
    return tuple(sorted(large, key=lambda misfit: misfit.predicted_elo - misfit.elo))


def _threshold(tests: int) -> float:
    """Bonferroni's two-sided bound, which holds however the tests are correlated."""
    return NormalDist().inv_cdf(1 - FALSE_ALARM_RATE / 2 / max(tests, 1))


def _residual_variance(model: BradleyTerry) -> Floats:
    """The variance of each pairing's score less its prediction. The same deals move both."""
    pairings = model.pairings
    pairs = np.maximum(pairings.pairs, 1)
    slope = model.expected * (1 - model.expected)
    variance: Floats = model.unseen_variance / pairs**2
    # A lopsided result shows less variance than it would have if the prediction were right.
    variance += np.maximum(0, slope - pairings.scores * (1 - pairings.scores)) / pairs
    for rows, deviations in pairings.deviations():
        shifts = model.sensitivity @ model.luck(rows, deviations)
        lead_shifts = shifts[pairings.first[rows]] - shifts[pairings.second[rows]]
        variance[rows] += ((deviations / pairs[rows, None] - slope[rows, None] * lead_shifts) ** 2).sum(axis=1)
    return variance


def _misfit(model: BradleyTerry, pairing: int) -> Misfit:
    pairings = model.pairings
    first, second = pairings.first[pairing], pairings.second[pairing]
    elo = elo_of(finite_score(float(pairings.scores[pairing]), 2 * int(pairings.pairs[pairing])))
    predicted = ELO_PER_LOGIT * float(model.strengths[first] - model.strengths[second])
    if pairings.scores[pairing] > model.expected[pairing]:
        return Misfit(pairings.players[first], pairings.players[second], elo, predicted)
    return Misfit(pairings.players[second], pairings.players[first], -elo, -predicted)


def _shortest_cycle(edges: Bools, start: int) -> tuple[int, ...]:
    """A shortest way from `start` back to itself, without its last step; empty if there is none."""
    paths: list[tuple[int, ...]] = [(start,)]
    unseen = np.arange(len(edges)) != start
    for path in paths:  # grows as it is read: a breadth-first search
        if edges[path[-1], start]:
            return path
        onward = np.flatnonzero(edges[path[-1]] & unseen)
        unseen[onward] = False
        paths.extend((*path, node) for node in onward.tolist())
    return ()
