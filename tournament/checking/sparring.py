"""Single matches of one player against another, in a worker like a tournament's."""

import logging
import math
import re
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from koikoi.engine.table import Replayer
from koikoi.tournament.description import Description, Span
from koikoi.tournament.records import Decision, MatchRecord
from koikoi.tournament.running.failures import Failure
from koikoi.tournament.running.jobs import Job, Tryout
from koikoi.tournament.running.pools import DebugPool, LocalPool, Pool
from koikoi.tournament.running.supervisor import Setup
from koikoi.tournament.store import Batch, Forfeit
from koikoi.tournament.store.encoding import decode_play
from koikoi.tournament.store.styles import as_records

_LINES_KEPT = 200
_LINES_SHOWN = 12
_DUMPED = re.compile(r'  File ".*", line \d+ in |Extension modules: |  \.\.\.$')
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Bout:
    """A match of the description's first player, which has seat `index % 2`."""

    index: int
    record: MatchRecord
    forfeit: Forfeit | None
    timed_decisions: int
    nanoseconds: int

    @property
    def decisions(self) -> list[Decision]:
        return [each for each in self.record.decisions() if each.seat == self.index % 2]


class Sparring:
    """A new worker for `start_method`, or this process for None. It must be closed."""

    def __init__(self, description: Description, start_method: str | None) -> None:
        self._description, self._printed = description, deque[str](maxlen=_LINES_KEPT)
        self._replayer = Replayer(description.rules, description.seed)
        setup = Setup(description, start_method or "")
        self._pool: Pool = LocalPool(setup, 1, self._listen) if start_method else DebugPool(setup)

    def load(self) -> Failure | None:
        failure: Failure | None = self._perform(Tryout(0)) or self._perform(Tryout(1))
        return failure

    def play(self, index: int) -> Bout:
        (pair, side), names = divmod(index, 2), self._description.names
        self._printed.clear()
        batch: Batch = self._perform(Job(Span(0, pair, 1), math.inf, side)).batch
        rounds = tuple(self._replayer.rounds(pair, decode_play(batch.play, 2)[side]))
        record = MatchRecord(
            names=(names[side], names[1 - side]), rules=self._description.rules, rounds=rounds, points=()
        )
        style = as_records(batch.styles)[0]
        forfeit = next(iter(batch.forfeits), None)
        return Bout(index, record, forfeit, int(style["timed_decisions"]), int(style["nanoseconds"]))

    @property
    def printed(self) -> str:
        """The last lines that the player printed in the last match. They are complete only after `close`."""
        ours = [f'{Path(file.path).name}", line' for file in self._description.players[0].files]
        # After a crash Python dumps the whole stack, of which only the bot's own frames are of use.
        lines = [line for line in self._printed if not _DUMPED.match(line) or any(mark in line for mark in ours)]
        return "\n".join(list(filter(None, lines))[-_LINES_SHOWN:])

    def close(self) -> None:
        self._pool.close()

    def _listen(self, record: logging.LogRecord) -> None:
        message, prefix = record.getMessage(), f"{self._description.names[0]}: "
        if message.startswith(prefix) and record.levelno == logging.INFO:
            self._printed.extend(message.removeprefix(prefix).split("\n"))

    def _perform(self, task: Job | Tryout) -> Any:
        self._pool.submit(task)
        while not (done := self._pool.collect(_POLL_SECONDS)):
            pass
        return done[0][1]
