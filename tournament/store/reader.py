"""Reading a run. Nothing that is read depends on how the pairs were cut into batches, or on their order."""

from collections.abc import Iterator, Mapping

from koikoi.engine.errors import InputError
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings.results import PairResults
from koikoi.tournament.ratings.scale import Ints
from koikoi.tournament.ratings.sprt import SprtState
from koikoi.tournament.store import encoding
from koikoi.tournament.store.batch import Forfeit
from koikoi.tournament.store.rows import Matches, Rows, Withdrawal
from koikoi.tournament.store.styles import replayed_styles


class Reader(Rows):
    """Pairs past a duel's stopping point, or past what a withdrawal keeps, may be stored, but do not count."""

    _duel: SprtState | None = None

    def duel(self) -> SprtState | None:
        """Where the sequential test stands; None for a tournament."""
        if self.config.sprt and self._duel is None:
            results = self._pair_results(0, self._kept_pairs(0))
            luck = self.pair_luck(0, len(results)) if self.uses_luck else None
            self._duel = self.config.sprt.advance(results, luck=luck)
        return self._duel

    def counted_pairs(self, pairing: int) -> int:
        """How many of a pairing's first pairs count, once they are played."""
        duel = self.duel()
        return duel.pairs if duel and duel.verdict else self._kept_pairs(pairing)

    def missing(self) -> list[Span]:
        """What is still to be played. A run is complete when nothing is."""
        missing = []
        for pairing in range(len(self.config.pairings)):
            end, position = self.counted_pairs(pairing), 0
            for first_pair, pairs in self._batches("first_pair, pairs", Span(pairing, 0, end)):
                if first_pair > position:
                    missing.append(Span(pairing, position, first_pair - position))
                position = first_pair + pairs
            if position < end:
                missing.append(Span(pairing, position, end - position))
        return missing

    def leads(self, pairing: int) -> Iterator[tuple[Ints, encoding.Leads]]:
        """Blocks of the pairs that count, in order: their indices and their leads."""
        return self._leads(pairing, self.counted_pairs(pairing))

    def pair_results(self, pairing: int) -> PairResults:
        """The pairs that count, as the ratings take them."""
        return self._pair_results(pairing, self.counted_pairs(pairing))

    def matches(self, span: Span, *, checked: bool = True) -> Iterator[Matches]:
        """What is stored of a span and counts, in order. Unless `checked`, a wrong checksum only clears `intact`."""
        pairs = min(span.stop, self.counted_pairs(span.pairing)) - span.first_pair
        return self._matches(span._replace(pairs=pairs), checked)

    def pair_of(self, number: int) -> Matches:
        """The pair that holds the match with this number."""
        pairing, pair, _ = self.config.place_of(number)
        for found in self.matches(Span(pairing, pair, 1)):
            return found
        raise InputError(f"match {number} of {self.folder} has not been played: `koikoi export` lists those that have")

    def forfeits(self, pairing: int) -> Iterator[Forfeit]:
        """Those that count, in order."""
        return self._forfeits(Span(pairing, 0, self.counted_pairs(pairing)))

    def styles(self, pairing: int) -> Ints:
        """The totals of the first player and the second, over the matches that count and were not forfeited."""
        totals, counted = self._stored_styles(pairing), self.counted_pairs(pairing)
        rules, seed = self.config.rules, self.config.seed_of(pairing)
        for surplus in self._matches(Span(pairing, counted, self.config.pairs - counted), checked=True):
            totals -= replayed_styles(rules, seed, surplus.span.first_pair, surplus.results, surplus.forfeits)
        return totals

    def _kept_pairs(self, pairing: int) -> int:
        return kept_pairs(self.config, self.withdrawals, pairing)


def kept_pairs(config: RunConfig, withdrawals: Mapping[int, Withdrawal], pairing: int) -> int:
    """How many of a pairing's first pairs the withdrawals of its players leave."""
    if not withdrawals:  # a run asks this a dozen times for each pairing
        return config.pairs
    own = filter(None, map(withdrawals.get, config.pairings[pairing]))
    return min([config.pairs, *(each.kept.get(pairing, 0) for each in own)])
