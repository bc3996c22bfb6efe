"""The interface of every executor, and the simplest one."""

import logging
import os
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from itertools import count, islice
from typing import Any, Self, TypeAlias, TypeVar

from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.host import Host, InProcessHost

T = TypeVar("T")
Task: TypeAlias = Callable[[Host], T]
"""Any callable that can be pickled. It is given its worker's host, and may be run again if that worker dies."""
Done: TypeAlias = tuple[Task[Any], Any]
"""A task, as it was submitted, with its answer."""
Sink: TypeAlias = Callable[[logging.LogRecord], object]
"""Takes what workers log."""

TASKS_PER_WORKER = 2  # one in hand, and one waiting
POLL_SECONDS = 0.2


class Executor(ABC):
    """Runs tasks and hands back their answers. Use it in a `with`, from one thread."""

    @property
    @abstractmethod
    def workers(self) -> int:
        """How many tasks can run at a time, at least one."""

    @abstractmethod
    def submit(self, task: Task[Any]) -> None: ...

    @abstractmethod
    def collect(self, seconds: float = POLL_SECONDS) -> list[Done]:
        """The tasks that are done, after waiting so long for one. What a task raised is raised here."""

    @abstractmethod
    def close(self) -> None:
        """Abandon what is not done, at once."""

    def map(self, tasks: Iterable[Task[T]]) -> Iterator[T]:
        """The answers in order, from an executor that has no other tasks. Tasks are taken as workers need them."""
        waiting = enumerate(tasks)
        numbers: dict[Task[T], int] = {}
        answers: dict[int, T] = {}
        for due in count():
            while due not in answers:
                for number, task in islice(waiting, max(TASKS_PER_WORKER * self.workers - len(numbers), 0)):
                    numbers[unique := partial(task)] = number
                    self.submit(unique)
                if not numbers:
                    return
                answers |= {numbers.pop(task): answer for task, answer in self.collect()}
            yield answers.pop(due)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class InProcessExecutor(Executor):
    """Runs tasks in the calling thread, with no limits, so that breakpoints work."""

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
