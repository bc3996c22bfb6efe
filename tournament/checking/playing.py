"""Matches of the player that is checked, in a worker like a tournament's."""

import dataclasses
import logging
from collections import deque
from operator import methodcaller

from koikoi.engine.table import Replayer
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.matches import Played
from koikoi.tournament.running.jobs import host_config, match_range
from koikoi.tournament.store.records import Decision, MatchRecord

_LINES_KEPT = 12


class CheckWorker:
    """A new worker for `start_method`, or this process for None. It must be closed.

    It plays a configuration's first player, which has seat `index % 2` in the match of that index.
    """

    def __init__(self, config: RunConfig, start_method: str | None) -> None:
        self._config, self._printed = config, deque[str](maxlen=_LINES_KEPT)
        self._replayer = Replayer(config.rules, config.seed_of(0))
        hosting = dataclasses.replace(host_config(config), start_method=start_method or "fork")
        self._executor = ExecutorConfig(workers=1, debug=not start_method).open(hosting, sink=self._listen)

    def load(self) -> Failure | None:
        failures = list(self._executor.map(methodcaller("check", spec) for spec in self._config.players))
        return next(filter(None, failures), None)

    def play(self, first_pair: int, pairs: int = 1, side: int | None = None) -> Played:
        self._printed.clear()
        matches = match_range(self._config, Span(0, first_pair, pairs), side)
        played: Played = next(self._executor.map([methodcaller("play", matches)]))
        return played

    def decisions(self, played: Played, index: int) -> list[Decision]:
        """The player's, in one of the last matches. These were a single pair, or began with the first."""
        (pair, side), result = divmod(index, 2), played.results[index % len(played.results)]
        rounds = tuple(self._replayer.rounds(pair, result, side))
        record = MatchRecord(names=("", ""), rules=self._config.rules, rounds=rounds, points=())
        return [each for each in record.decisions() if each.seat == side]

    @property
    def printed(self) -> str:
        """The last lines that the player printed in the last matches. They are complete only after `close`."""
        return "\n".join(self._printed)

    def close(self) -> None:
        self._executor.close()

    def _listen(self, record: logging.LogRecord) -> None:
        if getattr(record, "printed_by", None) == (name := self._config.names[0]):
            self._printed.extend(filter(None, record.getMessage().removeprefix(f"{name}: ").split("\n")))
