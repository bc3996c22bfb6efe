"""The matches of a run, as records."""

from collections.abc import Iterator
from functools import lru_cache, partial

from koikoi.engine.errors import unknown
from koikoi.engine.round import Round
from koikoi.engine.seeds import match_seed
from koikoi.engine.table import Replayer
from koikoi.tournament.store import Matches, Store
from koikoi.tournament.store.database import damaged
from koikoi.tournament.store.records.rebuilding import contrast
from koikoi.tournament.store.records.record import Difference, Forfeited, MatchRecord, moves_of


class StoredRecords:
    """All of a run's matches, or those of one `player`."""

    def __init__(self, store: Store, player: str | None = None) -> None:
        self._store, self.config = store, store.config
        if player is not None and player not in self.config.names:
            raise unknown("player", player, self.config.names)
        self.player = None if player is None else self.config.names.index(player)
        self._replayer = lru_cache(1)(partial(Replayer, self.config.rules))

    def __iter__(self) -> Iterator[MatchRecord]:
        for matches in self.batches():
            self.check(matches)
            for index in range(len(matches.results)):
                yield self.record(matches, index)

    def batches(self) -> Iterator[Matches]:
        """In the order of the matches' numbers."""
        for span in self.config.spans:
            if self.player in (None, *self.config.pairings[span.pairing]):
                yield from self._store.matches(span)

    def match(self, number: int | None = None) -> MatchRecord:
        """By default the first that has been played."""
        if number is None:
            return next(iter(self), None) or self.match(1)
        self.check(pair := self._store.pair_of(number))
        return self.record(pair, self.config.place_of(number).side)

    def differences(self, matches: Matches) -> dict[int, Difference]:
        """By index, the first difference in each match whose moves do not give its stored result."""
        # The compiled replay says which matches differ; only those are replayed in Python, to say where.
        replayer = self._replayer(self.config.seed_of(matches.span.pairing))
        suspects = list(replayer.differences(matches.span.first_pair, matches.results))
        return {
            index: difference
            for index in suspects
            if (difference := _locate(self.record(matches, index), tuple(matches.results[index]["score"].tolist())))
        }

    def check(self, matches: Matches) -> None:
        """Raise rather than show other games than were played: version 1 has no checksum on the seed or the rules."""
        for index, difference in self.differences(matches).items():
            number = self.config.number_of(matches.span.pairing, matches.span.first_pair, 0) + index
            raise damaged(self._store.path, f"match {number}, {difference}")

    def record(self, matches: Matches, index: int) -> MatchRecord:
        config, result, forfeit = self.config, matches.results[index], matches.forfeits.get(index)
        pair, side = matches.span.first_pair + index // 2, index % 2
        names = config.names_of(matches.span.pairing)
        seed = config.seed_of(matches.span.pairing)
        rounds = self._replayer(seed).rounds(pair, result, side)
        if forfeit and len(rounds) > (finished := result["rounds"]):
            rounds[finished:] = _at_forfeit(rounds[finished], forfeit.seat)
        return MatchRecord(
            names=(names[side], names[1 - side]),
            rules=config.rules,
            rounds=tuple(rounds),
            points=tuple(map(tuple, result["points"][: result["rounds"]].tolist())),
            forfeit=Forfeited(forfeit.seat, forfeit.reason, forfeit.detail) if forfeit else None,
            number=config.number_of(matches.span.pairing, pair, side),
            seed=match_seed(seed, pair, side),
            pair=pair,
        )


def _at_forfeit(replayed: Round, seat: int) -> list[Round]:
    """The round in which `seat` failed, if it had begun. Forced moves take no bits, so a replay runs on past them."""
    if not replayed.is_over and replayed.player == seat:
        return [replayed]
    position, last_forced = replayed.rewound(), None
    for action in moves_of(replayed):
        if len(position.legal_actions) > 1:
            last_forced = None
        elif position.player == seat:
            last_forced = position.copy()
        position.apply(action)
    return [last_forced] if last_forced else [] if replayed.is_over else [replayed]


def _locate(record: MatchRecord, score: tuple[int, ...]) -> Difference | None:
    """Where a stored match that does not replay to its end goes wrong. A forfeited one may just break off."""
    for number, played in enumerate(record.rounds, 1):
        recorded = record.points[number - 1] if number <= len(record.points) else None
        if record.forfeit and recorded is None:
            return None
        if not (outcome := played.outcome):
            return Difference(number, played.turn + 1, "the stored move is illegal or missing")
        if recorded != outcome.points:
            turns = sum(event.action is None for event in played.history)  # each has one draw
            return Difference(number, turns, contrast("the points", recorded, outcome.points))
    if len(record.points) > len(record.rounds):
        return Difference(len(record.rounds) + 1, None, "the match is over before this round")
    if record.forfeit:
        return None
    if score != record.score:
        return Difference(None, None, contrast("the score", score, record.score))
    return Difference(None, None, "moves are left over")
