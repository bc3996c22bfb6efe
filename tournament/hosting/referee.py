"""Loads players into this process, and plays matches between them into the shared results."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from koikoi.engine.core.refereeing import (
    DECISION,
    EVENT,
    EVENT_AND_PLAYER,
    ILLEGAL,
    MATCH_END,
    MATCH_START,
    NO_ACTION,
    PLAYER_SHIFT,
    ROUND_END,
    UNSTARTED,
    advance,
)
from koikoi.engine.errors import InputError
from koikoi.engine.policy import Policy
from koikoi.engine.table import Table
from koikoi.strategies.loading.loader import LoadedPlayer, load_player
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.compiling import compile_batches, compile_protocol
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.matches import Attempt, Traits, plays_in_batches
from koikoi.tournament.hosting.resources import share_threads
from koikoi.tournament.hosting.sandbox import IsolatedConnection, load_isolated
from koikoi.tournament.hosting.seats import BatchSeat, ProgramSeat, Seat, SharingSeat, SingleSeat
from koikoi.tournament.hosting.shared_results import MAX_GAMES, SharedResults

_STATE_BYTES = 64 << 20  # for a numba bot's attributes in all the games under way


class Referee:
    def __init__(self, config: HostConfig, shared: SharedResults, *, contained: bool) -> None:
        self._config, self._rules, self._shared, self._contained = config, config.rules, shared, contained
        self._loaded: dict[str, LoadedPlayer] = {}

    def load(self, spec: PlayerSpec) -> Traits | Failure:
        """Load a player, in place of any of that name."""
        if spec.name in self._loaded:
            self._loaded.pop(spec.name).close()
        if self._config.is_program(spec):
            compile_protocol(self._rules)
        try:
            is_isolated = self._config.isolate and spec.form != Form.BUILTIN
            loaded = (
                load_isolated(spec, self._config.memory, self._config.move_time)
                if is_isolated
                else load_player(spec, alone=self._contained)
            )
            self._loaded[spec.name] = loaded
            is_compiled = loaded.policy(self._rules) is not None
        except InputError as error:
            return failures.from_load_error(error)
        if loaded.is_batched:
            compile_batches(self._rules)
        if loaded.is_batched and self._contained and self._config.hosts > 1:
            share_threads(self._config.hosts)
        if self._config.wrap:
            return Traits(has_hooks=True)
        return Traits(is_compiled, loaded.is_batched, loaded.has_hooks, "torch" in sys.modules)

    def close(self) -> None:
        for loaded in self._loaded.values():
            loaded.close()

    def serving_seat(self, attempt: Attempt, traits: Sequence[Traits], player: int) -> Seat:
        """A player of matches that another process referees."""
        return self._seat(self._table(attempt, traits, [None, None]), attempt, traits, player)

    def play(self, attempt: Attempt, traits: Sequence[Traits], remote: dict[int, Seat]) -> Failure | None:
        """Play until the attempt is over, or a player fails. `remote` has the seats of players that are not here."""
        policies = [
            self._loaded[spec.name].policy(self._rules) if each.is_compiled else None
            for spec, each in zip(attempt.matches.players, traits, strict=True)
        ]
        table, shared = self._table(attempt, traits, policies), self._shared
        seats = {
            player: remote.get(player) or self._seat(table, attempt, traits, player)
            for player in (0, 1)
            if not policies[player]
        }
        if any(policy and policy.stateful for policy in policies):  # what it remembered went with the last table
            shared.reset_games(shared.unfinished_games())
        held, forms = ExitStack(), [spec.form for spec in attempt.matches.players]
        try:
            if self._contained and len(seats) == 2 and not remote and Form.BUILTIN not in forms:
                for player, spec in enumerate(attempt.matches.players):
                    seats[player] = SharingSeat(seats[player], self._loaded[spec.name].spec, held)
            if not seats and not (attempt.one_by_one or shared.matches) and attempt.matches.side is None:
                self._play_compiled(table, attempt)
            self._play_rest(table, seats, traits, attempt)
        except FailedError as error:
            return error.failure
        except Exception as error:
            if (deciding := shared.deciding) is None or not policies[deciding]:
                raise
            return failures.from_exception(deciding, error)
        finally:
            held.close()
        return None

    def _table(self, attempt: Attempt, traits: Sequence[Traits], policies: Sequence[Policy | None]) -> Table:
        matches, state_size = attempt.matches, max(policy.state_size if policy else 0 for policy in policies)
        most_games = min(MAX_GAMES, 2 * max(_STATE_BYTES // (2 * state_size or 1), 1))
        return Table(
            self._rules,
            matches.seed,
            policies,
            matches.keys,
            matches.shared_random,
            games=self._shared.games[: most_games if plays_in_batches(traits) else 1],
            heartbeat=self._shared.heartbeat,
            pauses=any(each.has_hooks for each in traits),
        )

    def _seat(self, table: Table, attempt: Attempt, traits: Sequence[Traits], player: int) -> Seat:
        loaded = self._loaded[attempt.matches.players[player].name]
        if isinstance(loaded.connection, IsolatedConnection):
            loaded.connection.may_run_on = all(spec.form != Form.BUILTIN for spec in attempt.matches.players)
        is_program = loaded.connection and not (self._config.wrap or attempt.matches.shared_random)
        kind = BatchSeat if traits[player].is_batched else ProgramSeat if is_program else SingleSeat
        return kind(loaded, player, attempt, table, self._shared, self._config, self._contained)

    def _play_compiled(self, table: Table, attempt: Attempt) -> None:
        """The whole range with no return to Python, or after an illegal action nothing."""
        shared, matches = self._shared, attempt.matches
        shared.reset_games(0)
        shared.batching[0] = 1
        if len(results := table.play_pairs(matches.first_pair, matches.pairs)) == 2 * matches.pairs:
            shared.add(results.tobytes(), table.take_styles())
        shared.batching[0] = 0

    def _play_rest(self, table: Table, seats: dict[int, Seat], traits: Sequence[Traits], attempt: Attempt) -> None:
        shared, stop = self._shared, attempt.matches.indices.stop
        listeners = [seat for player, seat in seats.items() if traits[player].has_hooks]
        while (index := shared.matches) < stop:
            pair, side = attempt.matches.first_pair + index // 2, index % 2
            if not shared.under_way:
                if index and not side and time.monotonic() > attempt.deadline:
                    return
                shared.open_games(1 if side else min(len(table.games), stop - index))
            if shared.under_way == 1:
                _play_match(table, seats, listeners, pair, side)
            else:
                _play_together(table, seats, pair, shared)
            shared.close_games()


def _play_match(table: Table, seats: dict[int, Seat], listeners: Sequence[Seat], pair: int, side: int) -> None:
    table.start(pair, side)
    for seat in seats.values():
        seat.begin(pair, side)
    signal = advance(table.address, table.first_game, NO_ACTION, 0)
    while (event := signal & EVENT) != MATCH_END:
        if event == DECISION:
            if mover := seats.get(signal >> PLAYER_SHIFT & 1):  # or else another process left it to our compiled player
                signal = mover.play(signal)
                continue
        elif event == ILLEGAL:
            raise FailedError(failures.from_illegal_action(table, 0))
        else:
            for listener in listeners:
                listener.pause(event == ROUND_END)
        signal = advance(table.address, table.first_game, NO_ACTION, 0)


def _play_together(table: Table, seats: dict[int, Seat], first_pair: int, shared: SharedResults) -> None:
    """Play the pairs under way to their end, from wherever an earlier attempt left them."""
    signals = table.signals[: shared.under_way]
    for game in np.flatnonzero(signals == UNSTARTED).tolist():
        table.start(first_pair + game // 2, game % 2, game)
    while not (is_over := signals & EVENT >= MATCH_END).all():
        is_due = signals == MATCH_START
        is_due[1::2] &= is_over[0::2]  # a bot must never see both sides of a deal at once
        for compiled in {0, 1} - seats.keys():
            is_due |= signals & EVENT_AND_PLAYER == DECISION | compiled << PLAYER_SHIFT
        if len(rows := np.flatnonzero(is_due)) and not table.advance_games(rows, np.full(len(rows), NO_ACTION)):
            raise FailedError(failures.from_illegal_action(table, int(shared.heartbeat[1])))
        for seat in seats.values():
            seat.play(int(signals[0]))
