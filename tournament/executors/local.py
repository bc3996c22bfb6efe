"""Where tasks are performed: in local workers, or in the calling process. cluster.py adds a third place."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Iterator
from typing import Any, Protocol

from koikoi.engine.errors import InputError
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.executors.worker import Worker
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.referee import Referee
from koikoi.tournament.hosting.shared_results import SharedResults
from koikoi.tournament.hosting.supervisor import Setup
from koikoi.tournament.running.jobs import Job, LoadCheck, play_job
from koikoi.tournament.running.logs import Sink

Task = Job | LoadCheck
Done = tuple[Task, Any]
"""A task, with what `Supervisor.perform` returns for it."""

_POLL_SECONDS = 0.2


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, task: Task) -> None: ...

    def collect(self, seconds: float) -> list[Done]:
        """The tasks that are done, after waiting so long for one. What a task raised is raised here."""

    def close(self) -> None:
        """Abandon what is not done, at once."""


def perform(pool: Executor, task: Task) -> Any:
    """The answer to a task, from a pool that has no other."""
    pool.submit(task)
    while not (done := pool.collect(_POLL_SECONDS)):
        pass
    return done[0][1]


def collect_from(finished: "queue.SimpleQueue[Done]", seconds: float) -> list[Done]:
    done = []
    with contextlib.suppress(queue.Empty):
        done.append(finished.get(timeout=seconds))
        while True:
            done.append(finished.get_nowait())
    for _, answer in done:
        if isinstance(answer, BaseException):
            raise answer
    return done


class LocalExecutor:
    """A thread feeds each worker from one queue, so that none waits while the runner writes."""

    def __init__(self, setup: Setup, workers: int, sink: Sink) -> None:
        preload(setup.config, setup.start_method)
        self.workers = workers
        self._waiting: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._finished: queue.SimpleQueue[Done] = queue.SimpleQueue()
        self._workers: list[Worker] = []
        try:
            while len(self._workers) < workers:
                self._workers.append(Worker(setup, sink))
            for worker in self._workers:
                threading.Thread(target=self._feed, args=[worker], daemon=True).start()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise InputError(f"cannot start {workers} workers: {error.strerror}. Ask for fewer") from None
            raise

    def submit(self, task: Task) -> None:
        self._waiting.put(task)

    def collect(self, seconds: float) -> list[Done]:
        return collect_from(self._finished, seconds)

    def close(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                self._waiting.get_nowait()
        for worker in self._workers:
            self._waiting.put(None)
            worker.dismiss()
        for worker in self._workers:
            worker.close()

    def _feed(self, worker: Worker) -> None:
        while task := self._waiting.get():
            try:
                self._finished.put((task, worker.perform(task)))
            except Exception as error:
                self._finished.put((task, error))
                return


class InProcessExecutor:
    """Plays in the calling thread with no limits, so that breakpoints work."""

    workers = 1

    def __init__(self, setup: Setup) -> None:
        self._setup, self._ledger = setup, SharedResults.new()
        self._referee = Referee(setup.config, self._ledger, contained=False)
        self._waiting: list[Task] = []

    def submit(self, task: Task) -> None:
        self._waiting.append(task)

    def collect(self, seconds: float) -> list[Done]:
        task = self._waiting.pop(0)
        with _printing_to_stderr():
            if isinstance(task, Job):
                return [(task, play_job(self._setup.config, task, self._ledger, self._referee.play))]
            loaded = self._referee.load(task.player, self._setup.spec_of(task.player))
            return [(task, loaded if isinstance(loaded, Failure) else None)]

    def close(self) -> None:
        self._referee.close()


@contextlib.contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Standard output is for results, whatever a bot prints."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
