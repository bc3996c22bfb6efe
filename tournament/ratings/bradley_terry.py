"""The joint Bradley–Terry fit, in logits, and its covariance with the deal as the unit.

Each player has one equation: points scored = points expected. A pairing normally counts in the equations of
both its players. Against a player who is left out it counts in that player's alone, which places them
against the others and moves nobody else.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from koikoi.tournament.ratings.results import Pairings
from koikoi.tournament.ratings.scale import Bools, Floats, Ints, doubt

MAX_NEWTON_STEPS = 500
TOLERANCE = 1e-9
DOUBTFUL_PAIRS = 4  # pairs of the greatest possible variance that a pairing in full doubt is charged


@dataclass(frozen=True, eq=False)
class BradleyTerry:
    """The fit to `pairings`. Strengths have a mean of 0 over the `kept` players of each group."""

    pairings: Pairings
    kept: Bools

    @cached_property
    def groups(self) -> Ints:
        """A label for each player, shared by those whom results connect. Nobody left out is a bridge."""
        pairs = self._square(self.pairings.pairs, self.pairings.pairs)
        groups = components((pairs > 0) & np.outer(self.kept, self.kept))
        for player in np.flatnonzero(~self.kept):
            pairs_by_group = np.bincount(groups, pairs[player] * self.kept)
            if pairs_by_group.any():
                groups[player] = pairs_by_group.argmax()
        return groups

    @cached_property
    def counted(self) -> tuple[Bools, Bools]:
        """Whether each pairing counts in its first player's equation, and in its second's."""
        first, second = self.pairings.first, self.pairings.second
        usable = (self.pairings.pairs > 0) & (self.groups[first] == self.groups[second])
        return usable & self.kept[second], usable & self.kept[first]

    @cached_property
    def strengths(self) -> Floats:
        first, second = self.pairings.first, self.pairings.second
        points = self.pairings.scores * self.pairings.pairs + self._virtual_pairs / 2
        strengths = np.zeros(len(self.kept))
        for _ in range(MAX_NEWTON_STEPS):
            expected = self._expected_at(strengths)
            surplus = points - self._weights * expected
            by_player = self._square_counted(surplus, -surplus).sum(axis=1)
            step = np.linalg.solve(self._jacobian(expected), by_player)
            longest = np.abs(step[first] - step[second]).max(initial=0)
            if longest < TOLERANCE:
                break
            strengths += step * np.log1p(longest) / longest  # so damped, a logistic fit cannot overshoot
        return strengths

    @cached_property
    def expected(self) -> Floats:
        """The score that the fit predicts for each pairing's first player."""
        return self._expected_at(self.strengths)

    @cached_property
    def sensitivity(self) -> Floats:
        """How far each strength moves (rows) for one more pair won by each player (columns)."""
        return np.asarray(np.linalg.inv(self._jacobian(self.expected)), np.float64)

    @cached_property
    def unseen_variance(self) -> Floats:
        """What each pairing's sum of squares may lack because its results are few or all alike."""
        greatest = self.expected * (1 - self.expected)
        return doubt(self.pairings.counts) * DOUBTFUL_PAIRS * greatest + self._virtual_pairs / 2

    @cached_property
    def covariance(self) -> Floats:
        """The sandwich estimate. A deal's luck is summed over all pairings before it is squared."""
        unseen = self.unseen_variance
        mutual = unseen * (self.counted[0] & self.counted[1])
        spread = np.diag(self._square_counted(unseen, unseen).sum(axis=1)) - self._square(mutual, mutual)
        for rows, deviations in self.pairings.deviations():
            luck = self.luck(rows, deviations)
            spread += luck @ luck.T
        return np.asarray(self.sensitivity @ spread @ self.sensitivity.T)

    def luck(self, rows: Ints, deviations: Floats) -> Floats:
        """For a block of deviations, each player's total (rows) on each deal (columns)."""
        players, deals = len(self.kept), deviations.shape[1]

        def total(side: Ints, counted: Bools) -> Floats:
            cells = side[rows, None] * deals + np.arange(deals)
            sums = np.bincount(cells.ravel(), (deviations * counted[rows, None]).ravel(), players * deals)
            return np.asarray(sums, np.float64).reshape(players, deals)

        return total(self.pairings.first, self.counted[0]) - total(self.pairings.second, self.counted[1])

    @cached_property
    def _virtual_pairs(self) -> Floats:
        """Drawn pairs to add where the maximum is at infinity: at most one match a player, in all."""
        first, second, scores = self.pairings.first, self.pairings.second, self.pairings.scores
        used = self.counted[0] | self.counted[1]
        took_points = self._square(used & (scores > 0), used & (scores < 1)) > 0
        tiers = components(took_points & np.outer(self.kept, self.kept))
        finite = np.asarray(took_points.any(axis=0) & took_points.any(axis=1))
        swept = np.where(
            self.kept[first] & self.kept[second],
            tiers[first] != tiers[second],
            ~finite[np.where(self.kept[first], second, first)],
        )
        sweeps = self._square_counted(swept, swept).sum(axis=1)
        shared_by = np.maximum(sweeps[first] * self.counted[0], sweeps[second] * self.counted[1])
        return np.asarray((swept & used) * 0.5 / np.maximum(shared_by, 1))

    @cached_property
    def _weights(self) -> Floats:
        return self.pairings.pairs + self._virtual_pairs

    def _expected_at(self, strengths: Floats) -> Floats:
        lead = strengths[self.pairings.first] - strengths[self.pairings.second]
        return np.asarray(np.exp(-np.logaddexp(0, -lead)))

    def _jacobian(self, expected: Floats) -> Floats:
        slope = self._weights * expected * (1 - expected)
        slopes = self._square_counted(slope, slope)
        # Results fix only differences. Pin each group's mean, and whoever has no results.
        pinned = self.kept | ~slopes.any(axis=1)
        pins = (self.groups[:, None] == self.groups) & np.outer(pinned, pinned)
        return np.asarray(np.diag(slopes.sum(axis=1)) - slopes + pins)

    def _square(self, of_first: Floats | Ints | Bools, of_second: Floats | Ints | Bools) -> Floats:
        """Figures by pairing as a matrix: a row for whose figure it is, a column for the opponent."""
        matrix = np.zeros((len(self.kept), len(self.kept)))
        matrix[self.pairings.first, self.pairings.second] = of_first
        matrix[self.pairings.second, self.pairings.first] = of_second
        return matrix

    def _square_counted(self, of_first: Floats | Bools, of_second: Floats | Bools) -> Floats:
        return self._square(of_first * self.counted[0], of_second * self.counted[1])


def components(edges: Bools) -> Ints:
    """For each node of a directed graph, the lowest node that it both reaches and is reached by."""
    reach = edges | np.eye(len(edges), dtype=bool)
    for _ in range(len(edges).bit_length()):
        steps = reach.astype(np.float32)
        reach = steps @ steps > 0
    return np.asarray((reach & reach.T).argmax(axis=1))
