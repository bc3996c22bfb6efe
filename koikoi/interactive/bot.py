"""A strategy as an opponent or an adviser. Its faults become short messages, and never cost the match."""

import math
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.machine.internals import watch_compiler
from koikoi.engine.observation import Observation, require_legal
from koikoi.engine.round import Round
from koikoi.engine.seeds import derive_key
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.hosting import processes
from koikoi.tournament.hosting.config import START_SECONDS

_SECONDS_TO_EXIT = 0.5


class BotError(InputError):
    """A bot's fault. Its `detail` is in the bot's words or lists its legal actions, and so may name its cards."""

    def __init__(self, summary: str, detail: str = "") -> None:
        super().__init__(summary, detail)
        self.summary, self.detail = summary, detail

    def __str__(self) -> str:
        return self.detail or self.summary


class StillThinkingError(Exception):
    """The caller's patience has ended before the bot's time has. The same call, made again, goes on waiting."""


class Bot:
    """The player in one seat. It is given the match's rounds so far, and first runs the hooks that are due.

    If it raises, crashes or hangs, a `BotError` says so, and it starts afresh when it is next asked.
    """

    def __init__(self, spec: PlayerSpec, seat: int, seed: int, move_time: float) -> None:
        self.spec, self._seat, self._move_time = spec, seat, move_time
        self._key = derive_key(seed, "play", "opponent" if seat else "hints")
        self._player: _Local | _Remote | None = self._load()
        self._first_round: int | None = None
        self._hooks_run = 0

    def act(self, rounds: Sequence[Round], patience: float = math.inf) -> Action:
        self.catch_up(rounds, patience)
        action = self._call("act", rounds[-1], patience)
        assert action
        return action

    def catch_up(self, rounds: Sequence[Round], patience: float = math.inf) -> None:
        if self._first_round is None:
            self._first_round = len(rounds) - 1
        for hook, position in islice(_hooks(rounds[self._first_round :]), self._hooks_run, None):
            self._call(hook, position, patience)
            self._hooks_run += 1

    def close(self) -> None:
        if self._player:
            self._player.close()
        self._player, self._first_round, self._hooks_run = None, None, 0

    def _load(self) -> "_Local | _Remote":
        is_built_in = self.spec.form == Form.BUILTIN
        return _Local(self.spec, self._key) if is_built_in else _Remote(self.spec, self._key, self._move_time)

    def _call(self, method: str, position: Round, patience: float) -> Action | None:
        try:
            self._player = self._player or self._load()
            return self._player.call(method, position.observe(self._seat), patience)
        except InputError:
            self.close()
            raise


def _hooks(rounds: Sequence[Round]) -> Iterator[tuple[str, Round]]:
    yield "start_match", rounds[0].rewound()
    for played in rounds:
        yield "start_round", played.rewound()
        if outcome := played.outcome:
            yield "end_round", played
            if outcome.ends_match:
                yield "end_match", played


class _Local:
    """A strategy in this process."""

    def __init__(self, spec: PlayerSpec, key: int) -> None:
        self._spec, self._loaded = spec, load_player(spec)
        self._strategy = self._loaded.create(np.random.default_rng(key))

    def call(self, method: str, obs: Observation, patience: float = math.inf) -> Action | None:
        try:
            answer = getattr(self._strategy, method)(obs)
            return require_legal(answer, obs.legal_actions) if method == "act" else None
        except (Exception, SystemExit) as error:
            name, fault = self._spec.name, describe_fault(error, {file.path for file in self._spec.files})
            kind = "an illegal move" if isinstance(error, IllegalActionError) else type(error).__name__
            raise BotError(f"{name} failed with {kind}", f"{name} failed: {fault}") from None

    def close(self) -> None:
        self._loaded.close()


class _Remote:
    """A strategy in a process of its own, which can be ended if it hangs."""

    def __init__(self, spec: PlayerSpec, key: int, move_time: float) -> None:
        self._name, self._move_time = spec.name, move_time
        self._process, self._pipe = processes.start(processes.choose_start_method(), _serve, spec, key)
        self._since, self._is_asked, self._compiling = time.monotonic(), False, 0
        self._answer(START_SECONDS, math.inf, "did not start in {:g} s")

    def call(self, method: str, obs: Observation, patience: float) -> Action | None:
        if not self._is_asked:
            self._since, self._is_asked = time.monotonic(), True
            with suppress(OSError):  # if it has died, the missing answer says how
                self._pipe.send((method, obs))
        answer = self._answer(self._move_time, patience, "gave no answer in {:g} s; --move-time allows it longer")
        self._is_asked = False
        return answer

    def close(self) -> None:
        if not self._pipe.closed:
            with suppress(OSError), self._pipe:
                self._pipe.send(None)
            self._process.join(_SECONDS_TO_EXIT)
            processes.kill(self._process)

    def _answer(self, seconds: float, patience: float, if_late: str) -> Action | None:
        """The action, if one was asked for. The process sends a fault in its place.

        Before that it sends 1 when it enters numba's compiler and -1 when it leaves, since compiling is no hang.
        """
        answer: Action | InputError | None = BotError(f"{self._name} {if_late.format(seconds)}")
        try:
            while self._poll(max(seconds, START_SECONDS) if self._compiling else seconds, patience):
                if not isinstance(message := self._pipe.recv(), int):
                    answer = message
                    break
                self._since, self._compiling = time.monotonic(), self._compiling + message
        except (EOFError, OSError):
            self.close()
            answer = BotError(f"{self._name} {processes.describe_exit(self._process.exitcode)}")
        if isinstance(answer, InputError):
            self.close()
            raise answer
        return answer

    def _poll(self, seconds: float, patience: float) -> bool:
        left = max(self._since + seconds - time.monotonic(), 0)
        has_message = self._pipe.poll(min(left, patience))
        if not has_message and patience < left:
            raise StillThinkingError
        return has_message


def _serve(pipe: processes.Pipe, spec: PlayerSpec, key: int) -> None:
    os.dup2(2, 1)  # standard output is the board's, or the address's
    sys.stdout = sys.stderr
    watch_compiler(lambda: pipe.send(1), lambda: pipe.send(-1))
    with suppress(EOFError, OSError):  # the match has gone
        try:
            with closing(_Local(spec, key)) as player:
                pipe.send(None)
                for method, obs in iter(pipe.recv, None):
                    pipe.send(player.call(method, obs))
        except InputError as error:
            pipe.send(error if isinstance(error, BotError) else InputError(str(error)))
