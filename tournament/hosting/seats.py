"""A player whose actions Python supplies, as the referee calls it."""

import math
import reprlib
from bdb import BdbQuit
from collections.abc import Callable
from os import getpid
from time import perf_counter_ns
from typing import Any, NoReturn, Protocol

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.machine.records import Array
from koikoi.engine.observation import Observation
from koikoi.engine.rules import Rules
from koikoi.engine.table import observation_at
from koikoi.strategies.loading.loader import LoadedPlayer
from koikoi.strategies.loading.seeding import match_rng
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.compiling import compiling_since
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.matches import MatchRange
from koikoi.tournament.hosting.processes import exit_stray_fork


class Seat(Protocol):
    """Each call may raise a `FailedError`."""

    has_hooks: bool
    nanoseconds: int
    """Spent on this match's decisions."""

    def begin(self, pair: int, side: int) -> None: ...

    def decide(self, signal: int, view: bytes) -> int:
        """The code of a legal action, for `Table.play_on`."""

    def tell(self, hook: str, obs: Observation) -> None: ...


class LocalSeat:
    """A strategy in this process. It beats the heartbeat round every call, and reports an answer that came too late.

    A `contained` one has a process of its own, in which even a KeyboardInterrupt can only be the bot's doing.
    """

    def __init__(
        self,
        loaded: LoadedPlayer,
        player: int,
        matches: MatchRange,
        heartbeat: Array,
        rules: Rules,
        move_time: float | None,
        contained: bool,
    ) -> None:
        self.has_hooks, self.nanoseconds = loaded.has_hooks, 0
        self._loaded, self._player, self._matches = loaded, player, matches
        self._heartbeat, self._mark = heartbeat.data, 2 + player  # a memoryview is several times faster than an array
        self._rules, self._move_time = rules, move_time
        self._limit = 1e9 * (move_time or math.inf)
        self._contained, self._pid = contained, getpid()
        self._strategy: Any = None

    def begin(self, pair: int, side: int) -> None:
        key, shared_random = self._matches.keys[self._player], self._matches.shared_random
        self._call(self._replace_strategy, match_rng(key, pair, side, self._player ^ side, shared_random))
        self.nanoseconds = 0

    def decide(self, signal: int, view: bytes) -> int:
        obs = observation_at(signal, view, self._rules, self._move_time)
        legal = obs.legal_actions
        action = self._call(self._strategy.act, obs)
        if type(action) is Action and action in legal:
            return action.code
        what = self._call(reprlib.repr, action)  # which may run the bot's code
        what = f"the text {what}, not an Action" if isinstance(action, str) else what
        detail = f"act returned {what}, and must return one of obs.legal_actions: {', '.join(map(str, legal))}"
        raise FailedError(Failure(self._player, failures.ILLEGAL_ACTION, detail))

    def tell(self, hook: str, obs: Observation) -> None:
        thinking = self.nanoseconds
        self._call(getattr(self._strategy, hook), obs)
        self.nanoseconds = thinking

    def _replace_strategy(self, rng: np.random.Generator) -> None:
        self._strategy = None
        self._strategy = self._loaded.create(rng, self._matches.shared_random)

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
        if getpid() != self._pid:
            exit_stray_fork()
        heartbeat[0] = beat + 1
        if spent > self._limit and (spent := spent - compiling_since(began)) > self._limit:
            raise FailedError(failures.from_timeout(self._player, self._limit / 1e9))
        self.nanoseconds += spent
        return answer

    def _fail(self, error: BaseException) -> NoReturn:
        if getpid() != self._pid:
            exit_stray_fork(error)
        if isinstance(error, KeyboardInterrupt | BdbQuit) and not self._contained:
            raise KeyboardInterrupt from None
        raise FailedError(failures.from_exception(self._player, error)) from None
