"""Where a run is played, and who is told how it goes. Neither has any bearing on the results."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.rules import check_range
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.running.folders import copies_in
from koikoi.tournament.running.logs import Sink
from koikoi.tournament.running.pools import DebugPool, LocalPool, Pool
from koikoi.tournament.running.processes import choose_start_method
from koikoi.tournament.running.session import Progress
from koikoi.tournament.running.supervisor import Setup

MAX_WORKERS = 512


class Audience:
    """Follows a run. This one only passes notices to the logger "koikoi"."""

    def notice(self, text: str) -> None:
        logging.getLogger("koikoi").warning("%s", text)

    def start(self, folder: Path, config: RunConfig) -> None:
        """The run is stored, and play begins."""

    def update(self, progress: Progress) -> None:
        pass

    def stop(self) -> None:
        """Play is over, finished or not."""


@dataclass(frozen=True)
class Venue:
    workers: int | None = None
    debug: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            check_range("the number of workers", self.workers, 1, MAX_WORKERS)
        if self.debug and self.scheduler is not None:
            raise InputError("--debug plays in this process and --scheduler on a cluster: choose one")

    def open(self, run: RunConfig, folder: Path, pairs: int, sink: Sink, notify: Callable[[str], object]) -> Pool:
        """A pool in which to play about so many pairs."""
        setup = Setup(run, choose_start_method(), copies_in(folder, run))
        if self.debug:
            return DebugPool(setup)
        if self.scheduler is not None:
            from koikoi.tournament.running.cluster import ClusterPool

            return ClusterPool(setup, self.scheduler, sink, notify)
        return LocalPool(setup, min(self.workers or processors(), pairs, MAX_WORKERS), sink)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
