"""Loads players into this process, and plays matches between them into the shared results."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import to_bytes
from koikoi.engine.table import ILLEGAL, MATCH_END, ROUND_START, Table
from koikoi.strategies.loading.loader import LoadedPlayer, load_player
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.compiling import compile_protocol
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.matches import Attempt, MatchRange
from koikoi.tournament.hosting.sandbox import load_isolated
from koikoi.tournament.hosting.seats import LocalSeat, Seat
from koikoi.tournament.hosting.shared_results import SharedResults


class Traits(NamedTuple):
    """What only loading a player can tell."""

    compiled: bool
    has_hooks: bool


class Referee:
    def __init__(self, config: HostConfig, shared: SharedResults, *, contained: bool) -> None:
        self._config, self._rules, self._shared, self._contained = config, config.rules, shared, contained
        self._move_time = config.move_time if contained else None
        self._loaded: dict[str, LoadedPlayer] = {}

    def load(self, spec: PlayerSpec) -> Traits | Failure:
        """In place of any player of that name."""
        if spec.name in self._loaded:
            self._loaded.pop(spec.name).close()
        if self._config.is_program(spec):
            compile_protocol(self._rules)
        try:
            is_isolated = self._config.isolate and spec.form != Form.BUILTIN
            loaded = (
                load_isolated(spec, self._config.memory) if is_isolated else load_player(spec, alone=self._contained)
            )
            self._loaded[spec.name] = loaded
            return Traits(loaded.policy(self._rules) is not None, loaded.has_hooks)
        except InputError as error:
            return failures.from_load_error(error)

    def close(self) -> None:
        for loaded in self._loaded.values():
            loaded.close()

    def seat(self, matches: MatchRange, player: int) -> LocalSeat:
        loaded = self._loaded[matches.players[player].name]
        return LocalSeat(loaded, player, matches, self._shared.heartbeat, self._rules, self._move_time, self._contained)

    def play(self, attempt: Attempt, remote: Mapping[int, Seat] | None = None) -> Failure | None:
        """Play until the attempt is over, or a player fails. `remote` has the seats of players that are not here."""
        matches, shared, remote = attempt.matches, self._shared, remote or {}
        policies = [
            None if player in remote else self._loaded[spec.name].policy(self._rules)
            for player, spec in enumerate(matches.players)
        ]
        seats = [None if policies[player] else remote.get(player) or self.seat(matches, player) for player in (0, 1)]
        table = Table(
            self._rules,
            matches.seed,
            policies,
            matches.keys,
            matches.shared_random,
            time_limit=self._move_time,
            heartbeat=shared.heartbeat,
        )
        try:
            if any(seats) or attempt.one_by_one or not self._play_batch(table, matches):
                self._play_singly(table, seats, attempt)
            return None
        except FailedError as error:
            failure = error.failure
        except Exception as error:
            if (player := shared.deciding) is None or not policies[player]:
                raise
            failure = failures.from_exception(player, error)
        if failure.reason == failures.TIMEOUT:  # stored as the watchdog would, whichever was first
            return failure
        return failure._replace(played=to_bytes(table.result))

    def _play_batch(self, table: Table, matches: MatchRange) -> bool:
        self._shared.batching[0] = 1
        results, styles = table.play_pairs(matches.first_pair, matches.pairs), table.take_styles()
        if is_whole := len(results) == 2 * matches.pairs:
            self._shared.add(results.tobytes(), styles)
        self._shared.batching[0] = 0
        return is_whole

    def _play_singly(self, table: Table, seats: Sequence[Seat | None], attempt: Attempt) -> None:
        for index in range(self._shared.matches, attempt.matches.indices.stop):
            pair, side = attempt.matches.first_pair + index // 2, index % 2
            if index and not side and time.monotonic() > attempt.deadline:
                return
            if _play_match(table, seats, pair, side) == ILLEGAL:
                detail = f"the compiled policy returned {table.illegal_code}, which is not among the legal actions"
                raise FailedError(Failure(table.seat ^ side, failures.ILLEGAL_ACTION, detail))
            styles = table.take_styles()
            for player, seat in enumerate(seats):
                if seat:
                    styles["nanoseconds"][player] = seat.nanoseconds
                    styles["timed_decisions"][player] = styles["decisions"][player]
            self._shared.add(to_bytes(table.result), styles)


def _play_match(table: Table, seats: Sequence[Seat | None], pair: int, side: int) -> int:
    """Returns MATCH_END, or ILLEGAL for a compiled player's illegal action."""
    listeners = [(player ^ side, seat) for player, seat in enumerate(seats) if seat and seat.has_hooks]
    table.start(pair, side, pauses=bool(listeners))
    for seat in filter(None, seats):
        seat.begin(pair, side)
    deciders = [seat.decide if seat else None for seat in (seats[side], seats[1 - side])]
    opening: tuple[str, ...] = ("start_match", "start_round")
    while True:
        if (event := table.play_on(deciders)) == ILLEGAL:
            return event
        hooks = opening if event == ROUND_START else ("end_match",) if event == MATCH_END else ("end_round",)
        for hook in hooks:
            for place, listener in listeners:
                listener.tell(hook, table.observe(place))
        if event == MATCH_END:
            return event
        opening = ("start_round",)
