"""A strategy as an opponent or an adviser. Its faults become short messages, and never cost the match."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.errors import InputError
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


class Bot:
    """The player in one seat. It is given the match's rounds so far, and first runs the hooks that are due.

    If it raises, crashes or hangs, an `InputError` says so, and it starts afresh when it is next asked.
    """

    def __init__(self, spec: PlayerSpec, seat: int, seed: int, move_time: float) -> None:
        self.spec, self._seat, self._move_time = spec, seat, move_time
        self._key = derive_key(seed, "play", "opponent" if seat else "hints")
        self._player: _Local | _Remote | None = self._load()
        self._first_round: int | None = None
        self._hooks_run = 0

    def act(self, rounds: Sequence[Round]) -> Action:
        self.catch_up(rounds)
        action = self._call("act", rounds[-1])
        assert action
        return action

    def catch_up(self, rounds: Sequence[Round]) -> None:
        if self._first_round is None:
            self._first_round = len(rounds) - 1
        for hook, position in islice(_hooks(rounds[self._first_round :]), self._hooks_run, None):
            self._call(hook, position)
            self._hooks_run += 1

    def close(self) -> None:
        if self._player:
            self._player.close()
        self._player, self._first_round, self._hooks_run = None, None, 0

    def _load(self) -> "_Local | _Remote":
        is_built_in = self.spec.form == Form.BUILTIN
        return _Local(self.spec, self._key) if is_built_in else _Remote(self.spec, self._key, self._move_time)

    def _call(self, method: str, position: Round) -> Action | None:
        try:
            self._player = self._player or self._load()
            return self._player.call(method, position.observe(self._seat))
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

    def call(self, method: str, obs: Observation) -> Action | None:
        try:
            answer = getattr(self._strategy, method)(obs)
            return require_legal(answer, obs.legal_actions) if method == "act" else None
        except (Exception, SystemExit) as error:
            fault = describe_fault(error, {file.path for file in self._spec.files})
            raise InputError(f"{self._spec.name} failed: {fault}") from None

    def close(self) -> None:
        self._loaded.close()


class _Remote:
    """A strategy in a process of its own, which can be ended if it hangs."""

    def __init__(self, spec: PlayerSpec, key: int, move_time: float) -> None:
        self._name, self._move_time = spec.name, move_time
        self._process, self._pipe = processes.start(processes.choose_start_method(), _serve, spec, key)
        self._answer(START_SECONDS, "did not start in {:g} s")

    def call(self, method: str, obs: Observation) -> Action | None:
        with suppress(OSError):  # if it has died, the missing answer says how
            self._pipe.send((method, obs))
        return self._answer(self._move_time, "gave no answer in {:g} s; --move-time allows it longer")

    def close(self) -> None:
        if not self._pipe.closed:
            with suppress(OSError), self._pipe:
                self._pipe.send(None)
            self._process.join(_SECONDS_TO_EXIT)
            processes.kill(self._process)

    def _answer(self, seconds: float, if_late: str) -> Action | None:
        """The action, if one was asked for. The process sends the words for a fault in its place.

        Before that it sends 1 when it enters numba's compiler and -1 when it leaves, since compiling is no hang.
        """
        answer: Action | str | None = f"{self._name} {if_late.format(seconds)}"
        try:
            depth = 0
            while self._pipe.poll(max(seconds, START_SECONDS) if depth else seconds):
                if not isinstance(message := self._pipe.recv(), int):
                    answer = message
                    break
                depth += message
        except (EOFError, OSError):
            self.close()
            answer = f"{self._name} {processes.describe_exit(self._process.exitcode)}"
        if isinstance(answer, str):
            self.close()
            raise InputError(answer)
        return answer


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
            pipe.send(str(error))
