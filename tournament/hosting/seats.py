"""A player whose actions Python supplies, as the referee calls it."""

import math
import reprlib
from bdb import BdbQuit
from os import getpid
from time import perf_counter_ns
from typing import Any, Protocol

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.machine.records import Array
from koikoi.engine.observation import Observation
from koikoi.engine.seeds import derive_key
from koikoi.strategies.players import LoadedPlayer
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.compiling import compiling_since
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.processes import end_stray_fork


class Seat(Protocol):
    """Each call may raise a `FailedError`."""

    has_hooks: bool
    nanoseconds: int
    """Spent on this match's decisions."""

    def begin(self, pair: int, side: int) -> None: ...

    def decide(self, obs: Observation) -> int:
        """The code of a legal action."""

    def tell(self, hook: str, obs: Observation) -> None: ...


def player_key(config: RunConfig, pairing: int, chair: int) -> int:
    """Seeds the pairing's first (0) or second (1) player. Names, not places, so that the field does not matter."""
    names = config.names_of(pairing)
    return derive_key(config.seed, "player", names[chair], names[1 - chair])


class LocalSeat:
    """A strategy in this process. It beats the pulse round every call, and checks the clock when one returns.

    A `contained` one has a process of its own, in which even a KeyboardInterrupt can only be the bot's doing.
    """

    def __init__(
        self, config: RunConfig, pairing: int, chair: int, loaded: LoadedPlayer, pulse: Array, contained: bool
    ) -> None:
        self.has_hooks, self.nanoseconds = loaded.has_hooks, 0
        self._loaded, self._player = loaded, config.pairings[pairing][chair]
        self._key = player_key(config, pairing, chair)
        self._pulse, self._beat = pulse.data, 2 + chair  # a memoryview is several times faster than an array
        self._limit = 1e9 * (config.move_time if contained and config.move_time else math.inf)
        self._contained, self._pid = contained, getpid()
        self._strategy: Any = None

    def begin(self, pair: int, side: int) -> None:
        rng = np.random.default_rng([self._key, pair, side])
        self._call(LocalSeat._replace_strategy, rng)
        self.nanoseconds = 0

    def decide(self, obs: Observation) -> int:
        legal = obs.legal_actions
        return int(self._call(LocalSeat._act, (obs, legal)))

    def tell(self, hook: str, obs: Observation) -> None:
        thinking = self.nanoseconds
        self._call(LocalSeat._hook, (hook, obs))
        self.nanoseconds = thinking

    def _replace_strategy(self, rng: np.random.Generator) -> None:
        self._strategy = None
        self._strategy = self._loaded.create(rng)

    def _act(self, asked: tuple[Observation, tuple[Action, ...]]) -> int:
        obs, legal = asked
        action = self._strategy.act(obs)
        if type(action) is Action and action in legal:
            return action.code
        choices = ", ".join(map(str, legal))
        what = f"the text {reprlib.repr(action)}, not an Action" if isinstance(action, str) else reprlib.repr(action)
        detail = f"act returned {what}, and must return one of obs.legal_actions: {choices}"
        raise FailedError(Failure(self._player, failures.ILLEGAL_ACTION, detail))

    def _hook(self, told: tuple[str, Observation]) -> None:
        getattr(self._strategy, told[0])(told[1])

    def _call(self, method: Any, argument: object) -> Any:
        pulse = self._pulse
        beat = pulse[0] | 3
        pulse[0] = beat + self._beat
        began = perf_counter_ns()
        try:
            answer = method(self, argument)
        except BaseException as error:
            if getpid() != self._pid:
                end_stray_fork(error)
            if isinstance(error, FailedError):
                raise
            if isinstance(error, KeyboardInterrupt | BdbQuit) and not self._contained:
                raise KeyboardInterrupt from None
            raise FailedError(failures.from_exception(self._player, error)) from None
        spent = perf_counter_ns() - began
        if getpid() != self._pid:
            end_stray_fork()
        pulse[0] = beat + 1
        if spent > self._limit and (spent := spent - compiling_since(began)) > self._limit:
            raise FailedError(failures.from_timeout(self._player, self._limit / 1e9))
        self.nanoseconds += spent
        return answer
