"""Tasks in the calling thread, with no limits, so that breakpoints work."""

import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from koikoi.tournament.executors.base import POLL_SECONDS, Done, Executor, Task
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.host import InProcessHost


class InProcessExecutor(Executor):
    def __init__(self, config: HostConfig) -> None:
        self._host = InProcessHost(config)
        self._waiting: deque[Task[Any]] = deque()

    @property
    def workers(self) -> int:
        return 1

    def submit(self, task: Task[Any]) -> None:
        self._waiting.append(task)

    def collect(self, seconds: float = POLL_SECONDS) -> list[Done]:
        if not self._waiting:
            return []
        task = self._waiting.popleft()
        with _printing_to_stderr():
            return [(task, task(self._host))]

    def close(self) -> None:
        self._host.close()


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Standard output is for results, whatever a bot prints."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
