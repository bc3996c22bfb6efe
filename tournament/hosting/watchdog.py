"""Waits for player processes to answer, and says who is at fault when one times out, dies or grows too large."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from multiprocessing.connection import wait

from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.player_process import Answer, Bug, PlayerProcess
from koikoi.tournament.hosting.sandbox import MAX_THREADS
from koikoi.tournament.hosting.shared_results import SharedResults

_TICK = 0.02
_PAUSE = 0.1  # a tick this long means that the run was stopped or the machine slept, which is nobody's fault
_GRACE = 0.1  # a Python player's exact time is checked by its seat, when it returns
_SLACK = 5.0  # more, when it is not a player's code that is running


class Watchdog:
    """Holds a request to its limits. `seconds` are for each beat, and `config` has the others, if any.

    `names` are the players of a match, or none while one loads.
    """

    def __init__(
        self, shared: SharedResults, config: HostConfig | None, seconds: float | None, names: Sequence[str] = ()
    ) -> None:
        shared.reset_flags()
        self._shared, self._config, self._seconds, self._names = shared, config, seconds, names
        self._ticked, self._beat = time.monotonic(), int(shared.heartbeat[0])
        self._thinking = self._compiling = 0.0
        self._was_paused = False
        self._bank = (config.time_bank or 0.0) if config and names else 0.0
        self._overtime: defaultdict[object, dict[int, float]] = defaultdict(dict)  # by match and player, then by beat

    def answer(self, processes: Sequence[PlayerProcess]) -> Answer:
        """The first one's, once all have answered. After a `FailedError` they cannot go on, and must be killed."""
        answers: dict[PlayerProcess, Answer] = {}
        while waiting := [each for each in processes if each not in answers]:
            outputs = [each.output for each in processes if not each.output.closed and sys.platform != "win32"]
            ready = wait([each.pipe for each in waiting] + outputs, _TICK)
            for each in processes:
                if each.output in ready or sys.platform == "win32":
                    each.log_output()
            answers |= {each: self._receive(each) for each in waiting if each.pipe in ready}
            if self._ticks():
                for each in waiting:
                    self._check(each, has_answered=each in answers)
                if self._has_timed_out() and waiting[0] not in answers:
                    raise FailedError(self._timeout(waiting[0]))
        answer = answers[processes[0]]
        if self._was_paused and isinstance(answer, Failure) and answer.reason == failures.TIMEOUT:
            return answer._replace(doubtful=True)  # the seat's clock ran on through the pause
        return answer

    def _receive(self, process: PlayerProcess) -> Answer:
        try:
            answer: Answer = process.pipe.recv()
        except (EOFError, OSError):
            process.process.join(1.0)
            raise FailedError(self._death(process)) from None
        if isinstance(answer, Bug):
            if not process.has_bots:
                raise RuntimeError(f"a worker failed:\n{answer.trace}")
            # A bot can break the code round it, as by raising from a signal handler.
            raise FailedError(Failure(self._culprit(process), failures.CRASH, answer.trace))
        return answer

    def _check(self, process: PlayerProcess, has_answered: bool) -> None:
        if not (has_answered or process.process.is_alive()):  # its children may be holding its pipe open
            raise FailedError(self._death(process))
        if self._config and process.meter.exceeds(self._config.memory):
            detail = f"it used more than {self._config.memory:,} MB"
            raise FailedError(Failure(self._culprit(process), failures.OUT_OF_MEMORY, detail))
        if self._config and self._config.isolate and process.meter.threads > MAX_THREADS:  # Linux lets root have more
            detail = f"it had more than {MAX_THREADS} processes and threads"
            raise FailedError(Failure(self._culprit(process), failures.TOO_MANY_THREADS, detail))

    def _ticks(self) -> bool:
        """Once a tick: add to the time for which the heartbeat has stood still."""
        now = time.monotonic()
        if (passed := now - self._ticked) < _TICK:
            return False
        self._ticked = now
        if passed > _PAUSE:
            passed, self._was_paused = _TICK, True
        if (beat := int(self._shared.heartbeat[0])) != self._beat:
            self._beat, self._thinking, self._compiling = beat, 0.0, 0.0
        elif self._shared.compiling[0] and self._config and self._compiling < self._config.start_seconds:
            self._compiling += passed
        else:
            self._thinking += passed
        return True

    def _has_timed_out(self) -> bool:
        if self._seconds is None or self._shared.heartbeat[0] != self._beat:
            return False
        shared = self._shared
        if self._names and shared.deciding is None:
            return self._thinking > self._seconds + _SLACK
        if (overtime := self._thinking - self._seconds - _GRACE) <= 0:
            return False
        # A seat keeps the exact account. This one falls short of it, and is all that a compiled player has.
        drawn = self._overtime[shared.matches, int(shared.heartbeat[1]), shared.deciding]
        drawn[self._beat] = overtime
        return sum(drawn.values()) > self._bank

    def _timeout(self, process: PlayerProcess) -> Failure:
        assert self._seconds
        if (player := self._shared.deciding) is not None:
            return failures.from_timeout(player, self._seconds, self._bank)
        if process.has_bots:
            return failures.from_timeout(self._culprit(process), self._seconds, 0.0)
        return failures.from_death(0, None)

    def _death(self, process: PlayerProcess) -> Failure:
        return failures.from_death(self._culprit(process), process.process.exitcode)

    def _culprit(self, process: PlayerProcess) -> int:
        """A process's owner, whose threads run at any time; between equals, the one deciding."""
        return self._names.index(process.owner) if process.owner in self._names else self._shared.deciding or 0
