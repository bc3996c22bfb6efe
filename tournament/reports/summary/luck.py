"""A run's ratings with luck taken out, beside the raw ones."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from koikoi.tournament.config.lineup import Span
from koikoi.tournament.hosting.resources import cpu_count
from koikoi.tournament.ratings import (
    Correction,
    Gap,
    PairingRating,
    PairLuck,
    PairResults,
    Rating,
    luck_shifts,
    rate_field,
    rate_pairing,
)
from koikoi.tournament.ratings.control_variates import LUCK_TERMS
from koikoi.tournament.ratings.scale import Floats
from koikoi.tournament.reports.summary.anchor import Anchor
from koikoi.tournament.reports.summary.figures import Adjusted, PairingStanding, PlayerStanding
from koikoi.tournament.store import Store
from koikoi.tournament.store.batch import pair_luck

_PAIRS_AT_A_TIME = 16


def measure_shifts(store: Store, results: Mapping[tuple[str, str], PairResults]) -> dict[tuple[str, str], Floats]:
    """What luck added to each pair of each pairing."""
    luck_of = store.pair_luck if store.uses_luck else partial(_measured, store)
    return {
        names: luck_shifts(pairs, luck_of(pairing, len(pairs)))
        for pairing, (names, pairs) in enumerate(results.items())
    }


class AdjustedRatings:
    """Gives the adjusted figure for a raw one, or the raw one again where that is the narrower."""

    def __init__(
        self,
        names: Sequence[str],
        results: Mapping[tuple[str, str], PairResults],
        shifts: Mapping[tuple[str, str], Floats],
        anchor: Anchor,
        left_out: Collection[str] = (),
    ) -> None:
        self._results, self._shifts = results, shifts
        field = rate_field(names, results, anchor=anchor.name, left_out=left_out, shifts=shifts)
        self._gaps = {(gap.better, gap.worse): gap for gap in field.ranked_gaps}
        self._ratings = {rating.name: anchor.shift(rating) for rating in field.ratings}

    def of_player(self, raw: PlayerStanding | Rating) -> Adjusted:
        return _narrower(self._ratings[raw.name], raw)

    def of_gap(self, raw: Gap) -> Gap:
        return min(raw, self._gaps.get((raw.better, raw.worse), raw), key=lambda gap: gap.margin)

    def of_pairing(self, raw: PairingStanding) -> Adjusted:
        correction = Correction.of(self._results[raw.players], self._shifts[raw.players])
        return _narrower(rate_pairing(raw.pentanomial, correction), raw)


def _narrower(adjusted: Rating | PairingRating, raw: Rating | PlayerStanding | PairingStanding) -> Adjusted:
    best = adjusted if adjusted.elo_high - adjusted.elo_low < raw.elo_high - raw.elo_low else raw
    return Adjusted(best.elo, best.elo_low, best.elo_high)


def _measured(store: Store, pairing: int, pairs: int) -> PairLuck:
    """For a run that stored no luck, on all cores."""
    rules, seed, luck = store.config.rules, store.config.seed_of(pairing), np.zeros((pairs, LUCK_TERMS), np.float32)

    def measure(first_pair: int, results: np.ndarray) -> None:
        luck[first_pair : first_pair + len(results) // 2] = pair_luck(rules, seed, first_pair, results)

    parts = [
        (matches.span.first_pair + start, matches.results[2 * start : 2 * (start + _PAIRS_AT_A_TIME)])
        for matches in store.matches(Span(pairing, 0, pairs))
        for start in range(0, matches.span.pairs, _PAIRS_AT_A_TIME)
    ]
    if parts:
        measure(*parts[0])  # alone, so that the network is loaded once
        with ThreadPoolExecutor(cpu_count()) as threads:
            list(threads.map(lambda part: measure(*part), parts[1:]))
    return luck
