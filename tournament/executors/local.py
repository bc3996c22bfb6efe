"""Tasks on worker processes of this machine. It starts no thread, so that forking stays safe."""

import dataclasses
import time
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.classes import pickle_held
from koikoi.tournament.executors.base import POLL_SECONDS, Done, Executor, Sink, Task
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.executors.worker import Worker, close_all
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.sandbox import require_sandbox

_SECONDS_BETWEEN_CHECKS = 2.0


class LocalExecutor(Executor):
    def __init__(self, config: HostConfig, workers: int, sink: Sink, notify: Callable[[str], object]) -> None:
        if config.isolate:
            require_sandbox()  # before anything is compiled
        preload(config, workers)
        classes = pickle_held(config.players) if config.start_method == "spawn" else {}
        config, self._notify = dataclasses.replace(config, hosts=workers, classes=classes), notify
        self._waiting: deque[Task[Any]] = deque()
        self._workers: list[Worker] = []
        self._stopped: set[int] = set()
        self._checked = time.monotonic()
        try:
            while len(self._workers) < workers:
                self._workers.append(Worker(config, sink))
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise InputError(f"cannot start {workers} workers: {error.strerror}. Ask for fewer") from None
            raise

    @property
    def workers(self) -> int:
        return len(self._workers)

    def submit(self, task: Task[Any]) -> None:
        self._waiting.append(task)
        self._hand_out()

    def collect(self, seconds: float = POLL_SECONDS) -> list[Done]:
        done: list[Done] = []
        deadline = time.monotonic() + seconds
        while not done:
            busy = {worker.pipe: worker for worker in self._workers if worker.task}
            ready = wait(list(busy), max(deadline - time.monotonic(), 0))
            done += filter(None, (worker.receive() for pipe, worker in busy.items() if pipe in ready))
            if time.monotonic() >= deadline:
                break
        self._hand_out()  # now, so that no worker waits while the caller deals with the answers
        self._report_stopped_workers()
        return done

    def close(self) -> None:
        close_all(self._workers)

    def _hand_out(self) -> None:
        for worker in self._workers:
            if self._waiting and not worker.task:
                worker.begin(self._waiting.popleft())

    def _report_stopped_workers(self) -> None:
        if time.monotonic() > self._checked + _SECONDS_BETWEEN_CHECKS:
            stopped = {worker.pid for worker in self._workers if worker.task and worker.is_stopped}
            for pid in stopped - self._stopped:
                self._notify(f"Worker {pid} is stopped, and its job waits: continue it (kill -CONT {pid}) or kill it.")
            self._stopped, self._checked = stopped, time.monotonic()
