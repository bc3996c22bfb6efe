"""The matches of a run, as records."""

from collections.abc import Iterator

from koikoi.engine.table import Replayer
from koikoi.tournament.records.record import Forfeited, MatchRecord
from koikoi.tournament.store import Matches, Store


class StoredRecords:
    def __init__(self, store: Store) -> None:
        self._store, self._description = store, store.description
        self._replayer = Replayer(store.description.rules, store.description.seed)

    def __iter__(self) -> Iterator[MatchRecord]:
        """In the order of their numbers."""
        for span in self._description.spans:
            for matches in self._store.matches(span):
                for index in range(len(matches.results)):
                    yield self.record(matches, index)

    def match(self, number: int | None = None) -> MatchRecord:
        """By default the first that has been played."""
        if number is None:
            return next(iter(self), None) or self.match(1)
        return self.record(self._store.pair_of(number), self._description.place_of(number).side)

    def record(self, matches: Matches, index: int) -> MatchRecord:
        description, result, forfeit = self._description, matches.results[index], matches.forfeits.get(index)
        pair, side = matches.span.first_pair + index // 2, index % 2
        names = description.names_of(matches.span.pairing)
        rounds = self._replayer.rounds(pair, result)
        # A forfeit may come before a lucky deal, which a replay runs through since it takes no move.
        if forfeit and len(rounds) > result["rounds"] and rounds[result["rounds"]].is_over:
            del rounds[result["rounds"] :]
        return MatchRecord(
            names=(names[side], names[1 - side]),
            rules=description.rules,
            rounds=tuple(rounds),
            points=tuple(map(tuple, result["points"][: result["rounds"]].tolist())),
            forfeit=Forfeited(forfeit.seat, forfeit.reason, forfeit.detail) if forfeit else None,
            number=description.number_of(matches.span.pairing, pair, side),
            seed=description.seed,
            pair=pair,
        )
