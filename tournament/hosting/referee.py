"""Loads players into this process, and plays matches between them into a ledger."""

import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import to_bytes
from koikoi.engine.table import DECISION, ILLEGAL, MATCH_END, ROUND_START, Table
from koikoi.strategies.players import LoadedPlayer, PlayerSpec, load_player
from koikoi.tournament.config.run_config import RunConfig, Span
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.seats import LocalSeat, Seat, player_key
from koikoi.tournament.hosting.shared_results import SharedResults


@dataclass(frozen=True)
class Traits:
    """What only loading a player can tell."""

    compiled: bool
    has_hooks: bool


@dataclass(frozen=True)
class MatchRange:
    """The matches of `span` that the ledger lacks, up to the one with index `stop`."""

    span: Span
    stop: int
    deadline: float
    """On `time.monotonic`. No pair but the first is begun after it."""
    one_by_one: bool = False
    """Even between compiled players, so that a failure can be pinned to its match."""


class Referee:
    def __init__(self, config: RunConfig, ledger: SharedResults, *, contained: bool) -> None:
        self.config, self._ledger, self._contained = config, ledger, contained
        self._loaded: dict[int, LoadedPlayer] = {}

    def load(self, player: int, spec: PlayerSpec) -> Traits | Failure:
        try:
            if player not in self._loaded:
                self._loaded[player] = load_player(spec)
            loaded = self._loaded[player]
            return Traits(loaded.policy(self.config.rules) is not None, loaded.has_hooks)
        except InputError as error:
            return failures.from_load_error(player, error)

    def close(self) -> None:
        for loaded in self._loaded.values():
            loaded.close()

    def seat(self, pairing: int, chair: int) -> LocalSeat:
        loaded = self._loaded[self.config.pairings[pairing][chair]]
        return LocalSeat(self.config, pairing, chair, loaded, self._ledger.pulse, self._contained)

    def play(self, stint: MatchRange, guests: Sequence[Seat | None] = (None, None)) -> Failure | None:
        """Play until the stint is over, or a player fails. A chair with a guest is not played from here."""
        config, pairing = self.config, stint.span.pairing
        players = config.pairings[pairing][:2]
        policies = [None if guests[chair] else self._loaded[players[chair]].policy(config.rules) for chair in (0, 1)]
        seats = [None if policies[chair] else guests[chair] or self.seat(pairing, chair) for chair in (0, 1)]
        keys = [player_key(config, pairing, chair) for chair in (0, 1)]
        limit = config.move_time if self._contained else None
        table = Table(config.rules, config.seed, policies, keys, time_limit=limit, pulse=self._ledger.pulse)
        try:
            if any(seats) or stint.one_by_one or self._ledger.matches or not self._play_batch(table, stint.span):
                self._play_singly(table, seats, stint)
            return None
        except FailedError as error:
            failure = error.failure
        except Exception as error:
            if (chair := self._ledger.deciding) is None or not policies[chair]:
                raise
            failure = failures.from_exception(players[chair], error)
        if failure.reason == failures.TIMEOUT:  # stored as the watchdog would, whichever was first
            return failure
        return dataclasses.replace(failure, played=to_bytes(table.result))

    def _play_batch(self, table: Table, span: Span) -> bool:
        self._ledger.batching[0] = 1
        results, styles = table.play_pairs(span.first_pair, span.pairs), table.take_styles()
        if is_whole := len(results) == 2 * span.pairs:
            self._ledger.add(results, styles)
        self._ledger.batching[0] = 0
        return is_whole

    def _play_singly(self, table: Table, seats: Sequence[Seat | None], stint: MatchRange) -> None:
        players = self.config.pairings[stint.span.pairing][:2]
        for index in range(self._ledger.matches, stint.stop):
            pair, side = stint.span.first_pair + index // 2, index % 2
            if index and not side and time.monotonic() > stint.deadline:
                return
            if _play_match(table, seats, pair, side) == ILLEGAL:
                detail = f"the compiled policy returned {table.illegal_code}, which is not among the legal actions"
                raise FailedError(Failure(players[table.seat ^ side], failures.ILLEGAL_ACTION, detail))
            styles = table.take_styles()
            for chair, seat in enumerate(seats):
                if seat:
                    styles["nanoseconds"][chair] = seat.nanoseconds
                    styles["timed_decisions"][chair] = styles["decisions"][chair]
            self._ledger.add(np.array(table.result, ndmin=1), styles)


def _play_match(table: Table, seats: Sequence[Seat | None], pair: int, side: int) -> int:
    """Returns MATCH_END, or ILLEGAL for a compiled player's illegal action."""
    listeners = [(chair ^ side, seat) for chair, seat in enumerate(seats) if seat and seat.has_hooks]
    table.start(pair, side, pauses=bool(listeners))
    for seat in filter(None, seats):
        seat.begin(pair, side)
    deciders = {chair ^ side: seat.decide for chair, seat in enumerate(seats) if seat}
    opening: tuple[str, ...] = ("start_match", "start_round")
    while True:
        event = table.advance()
        while event == DECISION:
            obs = table.decision()
            event = table.advance(deciders[obs.seat](obs))
        if event == ILLEGAL:
            return event
        hooks = opening if event == ROUND_START else ("end_match",) if event == MATCH_END else ("end_round",)
        for hook in hooks:
            for place, listener in listeners:
                listener.tell(hook, table.observe(place))
        if event == MATCH_END:
            return event
        opening = ("start_round",)
