"""A run's ratings with luck taken out, beside the raw ones."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor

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
from koikoi.tournament.ratings.luck import LUCK_TERMS
from koikoi.tournament.reports.summary.anchor import Anchor
from koikoi.tournament.reports.summary.figures import Adjusted, PairingStanding, PlayerStanding
from koikoi.tournament.store import Store
from koikoi.tournament.store.luck import pair_luck

_PAIRS_AT_A_TIME = 16


class AdjustedRatings:
    def __init__(
        self, store: Store, results: Mapping[tuple[str, str], PairResults], anchor: Anchor, left_out: Collection[str]
    ) -> None:
        config, self._results = store.config, results
        self._shifts = {}
        for pairing, names in enumerate(map(config.names_of, range(len(config.pairings)))):
            pairs = len(results[names])
            luck = store.pair_luck(pairing, pairs) if store.uses_luck else _measured(store, pairing, pairs)
            self._shifts[names] = luck_shifts(results[names], luck)
        field = rate_field(config.names, results, anchor=anchor.name, left_out=left_out, shifts=self._shifts)
        self._gaps = {(gap.better, gap.worse): gap for gap in field.gaps}
        self._ratings = {rating.name: anchor.shift(rating) for rating in field.ratings}

    def of_player(self, raw: PlayerStanding) -> Adjusted:
        return _narrower(self._ratings[raw.name], raw)

    def of_gap(self, raw: Gap) -> Gap:
        return min(raw, self._gaps.get((raw.better, raw.worse), raw), key=lambda gap: gap.margin)

    def of_pairing(self, raw: PairingStanding) -> Adjusted:
        correction = Correction.of(self._results[raw.players], self._shifts[raw.players])
        return _narrower(rate_pairing(raw.pentanomial, correction), raw)


def _narrower(adjusted: Rating | PairingRating, raw: PlayerStanding | PairingStanding) -> Adjusted:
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
