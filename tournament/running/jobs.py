"""A job, and how its failures become forfeits. The same wherever it is played."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from koikoi.engine.core.packing import Result
from koikoi.engine.machine.records import dtype_of, new_array
from koikoi.tournament.config.run_config import RunConfig, Span
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.referee import MatchRange
from koikoi.tournament.hosting.shared_results import SharedResults
from koikoi.tournament.store import Batch, Forfeit

_DEATHS_TO_CONFIRM = 3  # in one match; fewer could be the work of whoever is killing workers


@dataclass(frozen=True)
class Job:
    """Consecutive pairs of one pairing. What they give depends on nothing but the configuration."""

    span: Span
    seconds: float
    """After this long the job returns the whole pairs that it has, at least one."""
    side: int | None = None
    """To play one match of a single pair, and leave the other blank."""


@dataclass(frozen=True)
class LoadCheck:
    """Load a player and no more. The answer is its `Failure`, or None."""

    player: int


@dataclass(frozen=True)
class Played:
    batch: Batch
    seconds: float
    reloading_seconds: float = 0.0
    """Besides `seconds`: spent loading players that had had to make room for others."""


def play_job(
    config: RunConfig, job: Job, ledger: SharedResults, attempt: Callable[[MatchRange], Failure | None]
) -> Played:
    """`attempt` plays a stint into the ledger, as `Referee.play` does."""
    span, began, one_by_one = job.span, time.monotonic(), job.side is not None
    stop = 2 * span.pairs if job.side is None else job.side + 1
    forfeits: list[Forfeit] = []
    deaths: Counter[tuple[int, int]] = Counter()
    ledger.clear()
    ledger.add(new_array(Result, job.side or 0))
    while ledger.matches < stop and (failure := attempt(MatchRange(span, stop, began + job.seconds, one_by_one))):
        index, was_batching = ledger.matches, bool(ledger.batching[0])
        ledger.rest()
        one_by_one = True
        deaths[index, failure.player] += not was_batching
        if was_batching or index == stop or (failure.doubtful and deaths[index, failure.player] < _DEATHS_TO_CONFIRM):
            continue
        chair = config.pairings[span.pairing][:2].index(failure.player)
        forfeits.append(Forfeit(span.first_pair + index // 2, index % 2, chair, failure.reason, failure.detail))
        ledger.add(np.frombuffer(failure.played, dtype_of(Result)) if failure.played else new_array(Result, 1))
    ledger.add(new_array(Result, ledger.matches % 2))
    batch = Batch.pack(config, span.pairing, span.first_pair, ledger.results(), ledger.styles(), forfeits)
    return Played(batch, time.monotonic() - began)
