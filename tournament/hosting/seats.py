"""Players whose actions Python supplies, as the referee calls them."""

import ctypes
import math
import os
import reprlib
import sys
from bdb import BdbQuit
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import copy_context
from functools import partial
from time import perf_counter_ns
from typing import Any, NoReturn, Protocol

import numpy as np

from koikoi.engine.actions import ACTIONS_BY_PHASE, Action
from koikoi.engine.core.refereeing import DECISION, EVENT_AND_PLAYER, LEGAL_SHIFT, PHASE_SHIFT, PLAYER_SHIFT
from koikoi.engine.decisions import Batch, codes_of
from koikoi.engine.machine.records import Array
from koikoi.engine.observation import NO_CLOCK, Clock, Observation
from koikoi.engine.table import Table, direct_advance
from koikoi.strategies.base import hooks_at
from koikoi.strategies.loading.as_refereed import strategy_for_match
from koikoi.strategies.loading.journal import only_journal
from koikoi.strategies.loading.loader import LoadedPlayer
from koikoi.strategies.loading.seeding import match_entropy
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.hosting import failures, processes
from koikoi.tournament.hosting.compiling import compiling_since
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.matches import Attempt
from koikoi.tournament.hosting.shared_results import SharedResults


class Seat(Protocol):
    """A player at a `Table`. Each call may raise a `FailedError`."""

    def begin(self, pair: int, side: int) -> None:
        """The first game has started a match."""

    def pause(self, has_ended: bool) -> None:
        """The first game has started or ended a round."""

    def play(self, signal: int) -> int:
        """Make decisions that wait for this player. It takes and gives the first game's signal."""


class _LocalSeat:
    """A player in this process. It beats the heartbeat round every call, and reports an answer that came too late.

    A `contained` one has a process of its own, in which even a KeyboardInterrupt can only be the bot's doing.
    """

    def __init__(
        self,
        loaded: LoadedPlayer,
        player: int,
        attempt: Attempt,
        table: Table,
        shared: SharedResults,
        config: HostConfig,
        contained: bool,
    ) -> None:
        self._loaded, self._player, self._attempt, self._table, self._shared = loaded, player, attempt, table, shared
        self._config, self._contained, self._turn = config, contained, DECISION | player << PLAYER_SHIFT
        self._heartbeat = shared.heartbeat.data  # a memoryview is several times faster than an array
        self._clock = self._full_clock = Clock(config.move_time, config.time_bank or 0.0) if contained else NO_CLOCK
        self._mark, self._limit, self._spent = 2 + player, 1e9 * (self._clock.time_limit or math.inf), 0
        self._view = shared.games["seen"][:1].view(np.uint8).data.tobytes
        self._advance, self._forks = direct_advance(), processes.forks

    def _call(self, function: Callable[[Any], Any], argument: object) -> Any:
        heartbeat = self._heartbeat
        beat = heartbeat[0] | 3
        heartbeat[0] = beat + self._mark
        began = perf_counter_ns()
        try:
            answer = function(argument)
        except BaseException as error:
            self._fail(error)
        spent = perf_counter_ns() - began
        if processes.forks != self._forks:
            processes.exit_stray_fork()
        heartbeat[0] = beat + 1
        if spent > self._limit and (spent := spent - compiling_since(began)) > self._limit:
            self._draw_on_bank((spent - self._limit) / 1e9)
        self._spent = spent
        return answer

    def _draw_on_bank(self, seconds: float) -> None:
        if seconds > self._clock.time_bank:
            raise FailedError(failures.from_timeout(self._player, self._limit / 1e9, self._full_clock.time_bank))
        self._clock = self._clock._replace(time_bank=self._clock.time_bank - seconds)

    def _fail(self, error: BaseException) -> NoReturn:
        if processes.forks != self._forks:
            processes.exit_stray_fork(error)
        if isinstance(error, KeyboardInterrupt | BdbQuit) and not self._contained:
            raise KeyboardInterrupt from None
        raise FailedError(failures.from_exception(self._player, error)) from None


class SingleSeat(_LocalSeat):
    """A `Strategy`, made anew for each match and shown one at a time."""

    _strategy: Any = None

    def begin(self, pair: int, side: int) -> None:
        matches, self._place = self._attempt.matches, self._player ^ side
        entropy = match_entropy(matches.keys[self._player], pair, side, self._place, matches.shared_random)
        self._clock = self._full_clock
        self._call(self._replace_strategy, entropy)

    def pause(self, has_ended: bool) -> None:
        obs = self._table.observe(self._place, clock=self._clock)
        for hook in hooks_at(obs, has_ended):
            self._call(getattr(self._strategy, hook), obs)

    def play(self, signal: int) -> int:
        # The runner's hottest loop, so it calls the kernel itself and decodes the signal in place.
        table, turn = self._table, self._turn
        while signal & EVENT_AND_PLAYER == turn:
            legal = ACTIONS_BY_PHASE[signal >> PHASE_SHIFT & 7](signal >> LEGAL_SHIFT)
            obs = Observation(self._view(), self._place, legal, table.rules, self._clock)
            action = self._call(self._strategy.act, obs)
            if type(action) is not Action or action not in legal:
                self._refuse(action, legal)
            signal = self._advance(table.address, table.first_game, action.code, self._spent)
        return signal

    def _replace_strategy(self, entropy: list[int]) -> None:
        self._strategy = None  # which frees the last match's first
        strategy, wrap = strategy_for_match(self._loaded, self._table.rules, entropy), self._config.wrap
        self._strategy = wrap(strategy) if wrap else strategy

    def _refuse(self, action: object, legal: tuple[Action, ...]) -> NoReturn:
        what = self._call(reprlib.repr, action)  # which may run the bot's code
        what = f"the text {what}, not an Action" if isinstance(action, str) else what
        detail = f"act returned {what}, and must return one of obs.legal_actions: {', '.join(map(str, legal))}"
        raise FailedError(Failure(self._player, failures.ILLEGAL_ACTION, detail))


class ProgramSeat(SingleSeat):
    """A program that nothing stands round, and which so needs no `Observation`."""

    def play(self, signal: int) -> int:
        table, turn = self._table, self._turn
        while signal & EVENT_AND_PLAYER == turn:
            signal = self._advance(table.address, table.first_game, self._call(self._decide, signal), self._spent)
        return signal

    def _decide(self, signal: int) -> int:
        return self._strategy.decide(signal, self._view(), self._table.rules, self._clock)  # type: ignore[no-any-return]


class SharingSeat:
    """One of two bots in a process. Each has its own working directory and context variables whenever it runs."""

    def __init__(self, seat: Seat, spec: PlayerSpec, held: ExitStack) -> None:
        self._seat, self._run = seat, copy_context().run
        self._run(only_journal.set, spec.journal)
        self._enter: Callable[[], object] = partial(os.chdir, spec.directory)
        if sys.platform != "win32":  # much quicker: it looks up no path, and calls no audit hook
            held.callback(os.close, descriptor := os.open(spec.directory, os.O_RDONLY))
            self._enter = partial(ctypes.PyDLL(None).fchdir, descriptor)

    def begin(self, pair: int, side: int) -> None:
        self._enter()
        self._run(self._seat.begin, pair, side)

    def pause(self, has_ended: bool) -> None:
        self._enter()
        self._run(self._seat.pause, has_ended)

    def play(self, signal: int) -> int:
        self._enter()
        return self._run(self._seat.play, signal)


class BatchSeat(_LocalSeat):
    """A `BatchStrategy`, asked about all the games that wait for it. The move limit holds for each call."""

    def begin(self, pair: int, side: int) -> None:
        pass

    def pause(self, has_ended: bool) -> None:
        pass

    def play(self, signal: int) -> int:
        table, shared = self._table, self._shared
        waiting = np.flatnonzero(table.signals[: shared.under_way] & EVENT_AND_PLAYER == self._turn)
        for rows in waiting.reshape(-1, 1 if self._attempt.one_by_one else len(waiting) or 1):
            self._heartbeat[1], shared.batching[0] = rows.item(0), len(rows) > 1
            if bank := self._full_clock.time_bank:
                self._clock = self._clock._replace(time_bank=bank - float(shared.overtime[rows, self._player].max()))
            self._rows = rows
            codes = self._call(self._ask, table.decisions(rows, self._clock))
            shared.batching[0] = 0
            if not table.advance_games(rows, codes, self._spent // len(rows)):
                raise FailedError(failures.from_illegal_action(table, self._heartbeat[1]))
        return int(table.signals[0])

    def _draw_on_bank(self, seconds: float) -> None:
        super()._draw_on_bank(seconds)
        self._shared.overtime[self._rows, self._player] += seconds  # every one of these matches has waited

    def _ask(self, batch: Batch) -> Array:
        return codes_of(self._loaded.act_many(batch), len(batch))
