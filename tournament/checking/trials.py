"""Single matches of one player against another, in a worker like a tournament's."""

import dataclasses
import logging
from collections import deque
from dataclasses import dataclass
from operator import methodcaller

from koikoi.engine.table import Replayer
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.running.jobs import Job, host_config
from koikoi.tournament.store import Forfeit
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
        hosting = dataclasses.replace(host_config(config), start_method=start_method or "fork")
        self._executor = ExecutorConfig(workers=1, debug=not start_method).open(hosting, sink=self._listen)

    def load(self) -> Failure | None:
        failures = list(self._executor.map(methodcaller("check", spec) for spec in self._config.players))
        return next(filter(None, failures), None)

    def play(self, index: int) -> Trial:
        (pair, side), names = divmod(index, 2), self._config.names
        self._printed.clear()
        batch = next(self._executor.map([Job.of(self._config, [Span(0, pair, 1)], side=side)]))[0].batch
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
        self._executor.close()

    def _listen(self, record: logging.LogRecord) -> None:
        message, prefix = record.getMessage(), f"{self._config.names[0]}: "
        if message.startswith(prefix) and record.levelno == logging.INFO:
            self._printed.extend(filter(None, message.removeprefix(prefix).split("\n")))
