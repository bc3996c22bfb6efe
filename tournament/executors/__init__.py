"""Where tasks run: in the caller, on local workers, or on Dask. The choice has no bearing on any result."""

import sys
from collections.abc import Callable

from koikoi.tournament.config.options import MAX_WORKERS, ExecutorOptions
from koikoi.tournament.executors.base import Executor, InProcessExecutor, Sink, Task
from koikoi.tournament.executors.cluster import DaskExecutor
from koikoi.tournament.executors.local import LocalExecutor
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.resources import cpu_count

__all__ = ["Executor", "ExecutorConfig", "Task"]

_MOST_AT_ONCE = 61 if sys.platform == "win32" else MAX_WORKERS  # Windows waits on no more pipes


def _ignore(_: object) -> None:
    pass


class ExecutorConfig(ExecutorOptions):
    def open(
        self,
        hosting: HostConfig | None = None,
        tasks: int = MAX_WORKERS,
        sink: Sink = _ignore,
        notify: Callable[[str], object] = _ignore,
    ) -> Executor:
        """An executor for at most so many `tasks` at a time. `notify` is given what the user should be told."""
        hosting = hosting or HostConfig()
        if self.debug:
            return InProcessExecutor(hosting)
        if self.scheduler is not None:
            return DaskExecutor(hosting, self.scheduler, sink, notify)
        return LocalExecutor(hosting, max(min(self.workers or cpu_count(), tasks, _MOST_AT_ONCE), 1), sink)
