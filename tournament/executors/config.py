"""Where a run is played, and who is told how it goes. Neither has any bearing on the results."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.rules import check_range
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors.local import Executor, InProcessExecutor, LocalExecutor
from koikoi.tournament.hosting.processes import choose_start_method
from koikoi.tournament.hosting.supervisor import Setup
from koikoi.tournament.running.folders import copies_in
from koikoi.tournament.running.logs import Sink

MAX_WORKERS = 512


@dataclass(frozen=True)
class ExecutorConfig:
    workers: int | None = None
    debug: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            check_range("the number of workers", self.workers, 1, MAX_WORKERS)
        if self.debug and self.scheduler is not None:
            raise InputError("--debug plays in this process and --scheduler on a cluster: choose one")

    def open(self, run: RunConfig, folder: Path, pairs: int, sink: Sink, notify: Callable[[str], object]) -> Executor:
        """A pool in which to play about so many pairs."""
        setup = Setup(run, choose_start_method(), copies_in(folder, run))
        if self.debug:
            return InProcessExecutor(setup)
        if self.scheduler is not None:
            from koikoi.tournament.executors.cluster import DaskExecutor

            return DaskExecutor(setup, self.scheduler, sink, notify)
        return LocalExecutor(setup, min(self.workers or cpu_count(), pairs, MAX_WORKERS), sink)


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
