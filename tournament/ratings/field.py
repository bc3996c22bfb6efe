"""The ranking of a whole field: anchored ratings, the gaps between neighbours, and their history."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from koikoi.tournament.ratings.bradley_terry import BradleyTerry
from koikoi.tournament.ratings.control_variates import NO_CORRECTION, Correction
from koikoi.tournament.ratings.pairing import PairingRating, rate_pairing
from koikoi.tournament.ratings.results import Pairings, PairResults
from koikoi.tournament.ratings.scale import ELO_PER_LOGIT, UNKNOWN_MARGIN, Z95, Floats, Ints, doubt
from koikoi.tournament.ratings.transitivity import Misfit, find_cycles, find_misfits

LEAST_GAP_ELO = 0.01  # no run could tell apart players nearer than this
HISTORY_CHECKPOINTS = 24
HISTORY_SPAN = 100  # the last checkpoint has this many times the pairs of the first


@dataclass(frozen=True)
class Rating:
    """A player's Elo and 95 % interval. If not `connected`, no results link them to the scale's zero."""

    name: str
    elo: float
    elo_low: float
    elo_high: float
    connected: bool


@dataclass(frozen=True)
class Gap:
    """The difference between neighbours in the ranking, and its 95 % margin.

    `more_matches` is about how many more each pairing must play for the margin to shrink to the gap: 0 if
    they are told apart already, None if more of the same would not help (they are level, or unconnected).
    """

    better: str
    worse: str
    elo: float
    margin: float
    more_matches: int | None

    @property
    def told_apart(self) -> bool:
        return self.more_matches == 0


@dataclass(frozen=True)
class Field:
    """Ratings, best first. `anchor` is the player at 0, or None if the mean is."""

    ratings: tuple[Rating, ...]
    anchor: str | None
    gaps: tuple[Gap, ...]
    ranked_gaps: tuple[Gap, ...]
    """Between neighbours among those that are not left out."""
    cycles: tuple[tuple[str, ...], ...]
    misfits: tuple[Misfit, ...]


@dataclass(frozen=True)
class Checkpoint:
    """The ratings from the first `pairs` pairs of every pairing: `matches` matches in all."""

    pairs: int
    matches: int
    ratings: tuple[Rating, ...]


def rate_field(
    players: Sequence[str],
    results: Mapping[tuple[str, str], PairResults],
    *,
    anchor: str | None = None,
    left_out: Collection[str] = (),
    shifts: Mapping[tuple[str, str], Floats] | None = None,
) -> Field:
    """Fit ratings to the results of all pairings, in which equal pair indices mean equal deals.

    An anchor with no results gives way to the mean. Players `left_out` are rated against the others without
    moving them, unless that would leave no results to fit. `shifts` take out each pairing's luck.
    """
    ranking = _Ranking(Pairings.of(players, results, shifts), anchor, left_out)
    ranked = (player for player in ranking.order if players[player] not in left_out)
    gaps, ranked_gaps = (tuple(starmap(ranking.gap, pairwise(order))) for order in (ranking.order, ranked))
    model = ranking.model
    return Field(ranking.ratings(), ranking.anchor, gaps, ranked_gaps, find_cycles(model), find_misfits(model))


def rating_history(
    players: Sequence[str],
    results: Mapping[tuple[str, str], PairResults],
    *,
    anchor: str | None = None,
    left_out: Collection[str] = (),
) -> tuple[Checkpoint, ...]:
    """The ratings as matches accumulate, at geometric steps. The last are those of `rate_field`."""
    pairings = Pairings.of(players, results)
    deals = max([1, *map(len, pairings.results)])
    steps = np.geomspace(max(1, deals / HISTORY_SPAN), deals, HISTORY_CHECKPOINTS)
    history: list[Checkpoint] = []
    for pairs in sorted({round(step) for step in steps.tolist()}):
        head = pairings.head(pairs)
        matches = 2 * int(head.pairs.sum())
        if matches > (history[-1].matches if history else 0):
            history.append(Checkpoint(pairs, matches, _Ranking(head, anchor, left_out).ratings()))
    return tuple(history)


class _Ranking:
    """The model on the Elo scale, with its zero chosen."""

    def __init__(self, pairings: Pairings, anchor: str | None, left_out: Collection[str]) -> None:
        self.names = pairings.players
        self.model = _fit(pairings, left_out)
        groups = self.model.groups
        sizes = np.bincount(groups)
        has_results = sizes[groups] > 1
        self.anchor = anchor if anchor is not None and has_results[self.names.index(anchor)] else None
        if self.anchor is None:
            zero = (groups == sizes.argmax()) & self.model.kept
        else:
            zero = np.arange(len(groups)) == self.names.index(self.anchor)
        self.connected = np.isin(groups, groups[zero]) & has_results
        # The groups that results do not tie to the zero keep a mean of 0, give or take a great deal.
        shift = ELO_PER_LOGIT * (np.eye(len(groups)) - np.outer(self.connected, zero / max(zero.sum(), 1)))
        adrift = (groups[:, None] == groups) & ~self.connected
        self.elo = shift @ self.model.strengths
        self.covariance = shift @ self.model.covariance @ shift.T + adrift * (UNKNOWN_MARGIN / Z95) ** 2
        self.order = sorted(range(len(groups)), key=lambda i: (-round(float(self.elo[i]), 6), self.names[i]))

    def ratings(self) -> tuple[Rating, ...]:
        return tuple(map(self._rating, self.order))

    def _rating(self, player: int) -> Rating:
        elo, margin = float(self.elo[player]), Z95 * math.sqrt(max(self.covariance[player, player], 0))
        low, high = elo - margin, elo + margin
        if self.anchor is not None and self._are_alone(player, anchor := self.names.index(self.anchor)):
            direct = self._direct(player, anchor)
            low, high = direct.elo_low, direct.elo_high
        return Rating(self.names[player], elo, low, high, bool(self.connected[player]))

    def gap(self, better: int, worse: int) -> Gap:
        covariance, counts = self.covariance, self._counts(better, worse)
        variance = covariance[better, better] + covariance[worse, worse] - 2 * covariance[better, worse]
        elo, direct_low = max(float(self.elo[better] - self.elo[worse]), 0.0), self._direct(better, worse).elo_low
        margin = elo - direct_low if self._are_alone(better, worse) else Z95 * math.sqrt(max(variance, 0))
        if elo < LEAST_GAP_ELO or self.model.groups[better] != self.model.groups[worse]:
            more = None
        elif elo > margin or (direct_low > 0 and doubt(counts)):  # near a sweep, the margin outgrows any gap
            more = 0
        else:
            more = _round_up(self._matches_a_pairing(better, worse) * ((margin / elo) ** 2 - 1))
        return Gap(self.names[better], self.names[worse], elo, margin, more)

    def _are_alone(self, *players: int) -> bool:
        """Whether the fit has only these two, so that their pairing is all that there is."""
        return sorted(players) == np.flatnonzero(self.model.kept).tolist()

    def _direct(self, player: int, opponent: int) -> PairingRating:
        pairings, correction = self.model.pairings, NO_CORRECTION
        for first, second, results, shifts in zip(
            pairings.first, pairings.second, pairings.results, pairings.shifts, strict=False
        ):
            if {first, second} == {player, opponent}:
                correction = Correction.of(results, shifts)
                correction = correction if first == player else correction.reversed()
        return rate_pairing(self._counts(player, opponent).tolist(), correction)

    def _counts(self, player: int, opponent: int) -> Ints:
        """The player's pentanomial against the opponent."""
        pairings = self.model.pairings
        as_first = pairings.counts[(pairings.first == player) & (pairings.second == opponent)]
        as_second = pairings.counts[(pairings.first == opponent) & (pairings.second == player)]
        return np.asarray(as_first.sum(axis=0) + as_second.sum(axis=0)[::-1])

    def _matches_a_pairing(self, *players: int) -> float:
        pairings = self.model.pairings
        theirs = np.isin(pairings.first, players) | np.isin(pairings.second, players)
        return 2 * float(pairings.pairs[theirs & (pairings.pairs > 0)].mean())


def _fit(pairings: Pairings, left_out: Collection[str]) -> BradleyTerry:
    kept = np.array([name not in left_out for name in pairings.players])
    if not pairings.pairs[kept[pairings.first] & kept[pairings.second]].any():
        kept[:] = True
    return BradleyTerry(pairings, kept)


def _round_up(matches: float) -> int:
    """To two significant digits and a multiple of ten: it is a rough figure, and should look like one."""
    unit: int = 10 ** max(1, len(str(int(matches))) - 2)
    return max(1, math.ceil(matches / unit)) * unit
