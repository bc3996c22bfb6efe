"""Waits for booths to answer, and says who is at fault when one hangs, dies or grows too large."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait

from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.player_process import Answer, Bug, PlayerProcess
from koikoi.tournament.hosting.shared_results import SharedResults

_TICK = 0.02
_LONGEST_TICK = 0.25  # a longer one means that the machine slept or the worker was stopped, which is nobody's fault
_GRACE = 0.1  # a Python player's exact time is checked in its own process, when it returns
_SLACK = 5.0  # more, when it is not a player's code that is running


@dataclass(frozen=True)
class Watch:
    """The options on which booths work."""

    players: Sequence[int]
    """The two at the table, or twice the one that is loading."""
    seconds: float | None
    """For each beat of the pulse."""
    compiling_seconds: float
    megabytes: int | None
    has_pulse: bool = True


class Watchdog:
    def __init__(self, ledger: SharedResults, all_booths: Callable[[], Collection[PlayerProcess]]) -> None:
        self._ledger, self._all_booths = ledger, all_booths

    def answers(self, booths: Sequence[PlayerProcess], watch: Watch) -> list[Answer]:
        """An answer from each booth. After a `FailedError` they are in no state to go on, and must be killed."""
        answers: dict[PlayerProcess, Answer] = {}
        clock = _Clock(self._ledger, watch)
        while waiting := [booth for booth in booths if booth not in answers]:
            printing = [booth for booth in self._all_booths() if not booth.output.closed]
            ready = wait([booth.line for booth in waiting] + [booth.output for booth in printing], _TICK)
            for booth in printing:
                if booth.output in ready:
                    booth.drain()
            answers |= {booth: self._receive(booth, watch) for booth in waiting if booth.line in ready}
            if clock.ticks():
                for booth in waiting:
                    self._check(booth, watch, has_answered=booth in answers)
                if clock.has_run_out() and waiting[0] not in answers:
                    raise FailedError(self._hang(waiting[0], watch))
        return [answers[booth] for booth in booths]

    def _receive(self, booth: PlayerProcess, watch: Watch) -> Answer:
        try:
            answer: Answer = booth.line.recv()
        except (EOFError, OSError):
            booth.process.join(1.0)
            raise FailedError(self._death(booth, watch)) from None
        if isinstance(answer, Bug):
            if not booth.plug_ins:
                raise RuntimeError(f"a worker failed:\n{answer.trace}")
            # A bot can break the code round it, as by raising from a signal handler.
            raise FailedError(Failure(self._occupant(booth, watch), failures.CRASH, answer.trace))
        return answer

    def _check(self, booth: PlayerProcess, watch: Watch, has_answered: bool) -> None:
        if not (has_answered or booth.process.is_alive()):  # its children may be holding its line open
            raise FailedError(self._death(booth, watch))
        if booth.exceeds(watch.megabytes):
            detail = f"it used more than {watch.megabytes:,} MB"
            raise FailedError(Failure(self._occupant(booth, watch), failures.OUT_OF_MEMORY, detail))

    def _death(self, booth: PlayerProcess, watch: Watch) -> Failure:
        return failures.from_death(self._occupant(booth, watch), booth.process.exitcode)

    def _hang(self, booth: PlayerProcess, watch: Watch) -> Failure:
        assert watch.seconds
        if (chair := self._ledger.deciding) is not None:
            return failures.from_timeout(watch.players[chair], watch.seconds)
        if booth.plug_ins:
            return failures.from_timeout(self._occupant(booth, watch), watch.seconds)
        return failures.from_death(watch.players[0], None)

    def _occupant(self, booth: PlayerProcess, watch: Watch) -> int:
        """Who answers for a booth: its plug-in, whose threads run at any time; between equals, the one deciding."""
        if len(booth.plug_ins) == 1 and watch.has_pulse:
            return booth.plug_ins[0]
        return watch.players[self._ledger.deciding or 0]


class _Clock:
    """How long the pulse has stood still."""

    def __init__(self, ledger: SharedResults, watch: Watch) -> None:
        self._ledger, self._watch = ledger, watch
        self._read, self._beat = time.monotonic(), int(ledger.pulse[0])
        self._thinking = self._compiling = 0.0

    def ticks(self) -> bool:
        now = time.monotonic()
        if now - self._read < _TICK:
            return False
        passed, self._read = min(now - self._read, _LONGEST_TICK), now
        if (beat := int(self._ledger.pulse[0])) != self._beat:
            self._beat, self._thinking, self._compiling = beat, 0.0, 0.0
        elif self._ledger.compiling[0] and self._compiling < self._watch.compiling_seconds:
            self._compiling += passed
        else:
            self._thinking += passed
        return True

    def has_run_out(self) -> bool:
        if self._watch.seconds is None or self._ledger.pulse[0] != self._beat:
            return False
        is_between_moves = self._watch.has_pulse and self._ledger.deciding is None
        return self._thinking > self._watch.seconds + (_SLACK if is_between_moves else _GRACE)
