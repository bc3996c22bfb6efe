"""Single matches of one player against another, in a worker like a tournament's."""

import logging
import math
from collections import deque
from dataclasses import dataclass

from koikoi.engine.table import Replayer
from koikoi.tournament.config.run_config import RunConfig, Span
from koikoi.tournament.executors.local import Executor, InProcessExecutor, LocalExecutor, perform
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.supervisor import Setup
from koikoi.tournament.running.jobs import Job, LoadCheck
from koikoi.tournament.store import Batch, Forfeit
from koikoi.tournament.store.encoding import decode_play
from koikoi.tournament.store.records import Decision, MatchRecord
from koikoi.tournament.store.styles import as_records

_LINES_KEPT = 12


@dataclass(frozen=True)
class Trial:
    """A match of the configuration's first player, which has seat `index % 2`."""

    index: int
    record: MatchRecord
    forfeit: Forfeit | None
    timed_decisions: int
    nanoseconds: int

    @property
    def decisions(self) -> list[Decision]:
        return [each for each in self.record.decisions() if each.seat == self.index % 2]


class TrialRunner:
    """A new worker for `start_method`, or this process for None. It must be closed."""

    def __init__(self, config: RunConfig, start_method: str | None) -> None:
        self._config, self._printed = config, deque[str](maxlen=_LINES_KEPT)
        self._replayer = Replayer(config.rules, config.seed_of(0))
        setup = Setup(config, start_method or "")
        self._pool: Executor = LocalExecutor(setup, 1, self._listen) if start_method else InProcessExecutor(setup)

    def load(self) -> Failure | None:
        failure: Failure | None = perform(self._pool, LoadCheck(0)) or perform(self._pool, LoadCheck(1))
        return failure

    def play(self, index: int) -> Trial:
        (pair, side), names = divmod(index, 2), self._config.names
        self._printed.clear()
        batch: Batch = perform(self._pool, Job(Span(0, pair, 1), math.inf, side)).batch
        rounds = tuple(self._replayer.rounds(pair, decode_play(batch.play, 2)[side], side))
        record = MatchRecord(names=(names[side], names[1 - side]), rules=self._config.rules, rounds=rounds, points=())
        style = as_records(batch.styles)[0]
        forfeit = next(iter(batch.forfeits), None)
        return Trial(index, record, forfeit, int(style["timed_decisions"]), int(style["nanoseconds"]))

    @property
    def printed(self) -> str:
        """The last lines that the player printed in the last match. They are complete only after `close`."""
        return "\n".join(self._printed)

    def close(self) -> None:
        self._pool.close()

    def _listen(self, record: logging.LogRecord) -> None:
        message, prefix = record.getMessage(), f"{self._config.names[0]}: "
        if message.startswith(prefix) and record.levelno == logging.INFO:
            self._printed.extend(filter(None, message.removeprefix(prefix).split("\n")))
