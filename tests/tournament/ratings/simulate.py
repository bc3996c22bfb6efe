"""Results of players whose strengths are known, on deals that all pairings share."""

from itertools import combinations
from statistics import NormalDist

import numpy as np

DRAW_RATE = 0.02
# Shares of the variance of a match: how well the deal suits each player, the seat's cards, and the play.
SUITS, SEAT, PLAY = 0.45, 0.35, 0.2


def play(rng, leads, pairs):
    """Results for `leads`, {(A, B): A's true lead in Elo}. Each match's expected score is exactly Elo's."""
    suits = {name: rng.normal(size=pairs) for name in sorted({name for key in leads for name in key})}
    seat = rng.normal(size=pairs) * [[1], [-1]]
    results = {}
    for (one, other), lead in leads.items():
        luck = (suits[one] - suits[other]) * (SUITS / 2) ** 0.5 + seat * SEAT**0.5
        luck += rng.normal(size=(2, pairs)) * PLAY**0.5
        score = 1 / (1 + 10 ** (-lead / 400))
        draws = min(DRAW_RATE, score, 1 - score)
        limits = [NormalDist().inv_cdf(score + side * draws / 2) for side in (-1, 1)]
        results[one, other] = sum((luck < limit).sum(axis=0) for limit in limits).astype(np.uint8)
    return results


def round_robin(strengths):
    return {(one, other): strengths[one] - strengths[other] for one, other in combinations(strengths, 2)}


def constant(half_points, pairs):
    return np.full(pairs, half_points, np.uint8)
