"""The matches of a run, as records."""

from collections.abc import Iterator
from functools import lru_cache, partial

from koikoi.engine.errors import unknown
from koikoi.engine.round import Round
from koikoi.engine.seeds import match_seed
from koikoi.engine.table import Replayer
from koikoi.tournament.store import Matches, Store
from koikoi.tournament.store.database import damaged
from koikoi.tournament.store.records.rebuilding import contrast, located
from koikoi.tournament.store.records.record import Forfeited, MatchRecord, moves_of, turns_of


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

    def batches(self, *, checked: bool = True) -> Iterator[Matches]:
        """The stored matches, in the order of their numbers."""
        for span in self.config.spans:
            if self.player in (None, *self.config.pairings[span.pairing]):
                yield from self._store.matches(span, checked=checked)

    def match(self, number: int | None = None) -> MatchRecord:
        """By default the first that has been played."""
        if number is None:
            return next(iter(self), None) or self.match(1)
        self.check(pair := self._store.pair_of(number))
        return self.record(pair, self.config.place_of(number).side)

    def differences(self, matches: Matches) -> dict[int, str]:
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
            raise damaged(self._store.path, f"match {self.first_number(matches) + index}, {difference}")

    def first_number(self, matches: Matches) -> int:
        return self.config.number_of(matches.span.pairing, matches.span.first_pair, 0)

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


def _locate(record: MatchRecord, score: tuple[int, ...]) -> str | None:
    """Where a stored match that does not replay to its end goes wrong. A forfeited one may just break off."""
    for number, played in enumerate(record.rounds, 1):
        recorded = record.points[number - 1] if number <= len(record.points) else None
        if record.forfeit and recorded is None:
            return None
        if not (outcome := played.outcome):
            return located("the stored move is illegal or missing", number, played.turn + 1)
        if recorded != outcome.points:
            return located(contrast("the points", recorded, outcome.points), number, turns_of(played))
    if len(record.points) > len(record.rounds):
        return located("the match is over before this round", len(record.rounds) + 1)
    if record.forfeit:
        return None
    return located(contrast("the score", score, record.score) if score != record.score else "moves are left over")
