"""Workers on this machine: processes with a `Supervisor`, which run one task at a time and are replaced if they die."""

import dataclasses
import errno
import logging
import os
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from multiprocessing.connection import wait
from types import SimpleNamespace
from typing import Any

from multiprocessing_logging import MultiProcessingHandler

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.classes import hold_pickled, pickle_held
from koikoi.tournament.executors.base import POLL_SECONDS, Done, Executor, Sink, Task
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.hosting import processes
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.output import LOG
from koikoi.tournament.hosting.processes import Pipe
from koikoi.tournament.hosting.sandbox import require_sandbox
from koikoi.tournament.hosting.supervisor import Supervisor

_DEATHS_IN_ONE_TASK = 10
_SECONDS_TO_CLOSE = 1.0
_SHORTAGES = errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class LocalExecutor(Executor):
    """Hands tasks to idle workers. It starts no thread, so that forking stays safe."""

    def __init__(self, config: HostConfig, workers: int, sink: Sink) -> None:
        if config.isolate:
            require_sandbox()  # before anything is compiled
        preload(config, workers)
        classes = pickle_held(config.players) if config.start_method == "spawn" else {}
        config = dataclasses.replace(config, hosts=workers, classes=classes)
        self._waiting: deque[Task[Any]] = deque()
        self._workers: list[Worker] = []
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
        return done

    def close(self) -> None:
        close_all(self._workers)

    def _hand_out(self) -> None:
        for worker in self._workers:
            if self._waiting and not worker.task:
                worker.begin(self._waiting.popleft())


class Worker:
    """Starts and talks to one worker process. One thread may give it tasks, while another may close it."""

    def __init__(self, config: HostConfig, sink: Sink) -> None:
        self._config, self.sink = config, sink
        self.task: Task[Any] | None = None
        self._lock, self._is_closed, self._deaths = threading.Lock(), False, 0
        self._start()

    def begin(self, task: Task[Any]) -> None:
        self.task = task
        with suppress(OSError):  # `receive` will find it dead
            self.pipe.send(task)

    def receive(self) -> Done | None:
        """Wait for one message, which may be the task's answer. What the task raised is raised here."""
        task = self.task
        assert task
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            self._replace()
            self.begin(task)
            return None
        if isinstance(message, logging.LogRecord):
            self.sink(message)
            return None
        self.task, self._deaths = None, 0
        if isinstance(message, Exception):
            raise message
        return task, message

    def ask_to_exit(self) -> None:
        """Let an idle worker close its players down; `close` must follow."""
        with self._lock, suppress(OSError):
            self._is_closed = True
            if not self.task:
                self.pipe.send(None)

    def close(self, deadline: float) -> None:
        with suppress(EOFError, OSError):
            while not self.task and self.pipe.poll(max(deadline - time.monotonic(), 0)):
                self.sink(self.pipe.recv())
        processes.kill(self._process)

    def _start(self) -> None:
        self._process, self.pipe = processes.start(self._config.start_method, _main, self._config)

    def _replace(self) -> None:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the worker is closed")
            processes.kill(self._process)
            self.pipe.close()
            status, self._deaths = self._process.exitcode, self._deaths + 1
            if self._deaths == _DEATHS_IN_ONE_TASK:
                raise InputError(f"a worker died {self._deaths} times in a row; is the machine out of memory?")
            message = f"worker {self._process.pid} {processes.describe_exit(status)}; another takes over its job"
            self.sink(logging.LogRecord(LOG.name, logging.WARNING, "", 0, message, None, None))
            self._start()


def close_all(workers: Collection[Worker]) -> None:
    for worker in workers:
        worker.ask_to_exit()
    deadline = time.monotonic() + _SECONDS_TO_CLOSE
    for worker in workers:
        worker.close(deadline)


class _PipeHandler(MultiProcessingHandler):  # type: ignore[misc]
    """multiprocessing-logging's handler, with the worker's own pipe for its queue.

    The library's queue needs a fork and a thread, which is unsafe before the next fork, and a worker that is killed
    while writing blocks it.
    """

    def __init__(self, pipe: Pipe) -> None:
        logging.Handler.__init__(self)
        self.queue = SimpleNamespace(put_nowait=pipe.send)

    def close(self) -> None:
        logging.Handler.close(self)


def _main(pipe: Pipe, config: HostConfig) -> None:
    processes.outlive_parent_to_clean_up()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    handler = _PipeHandler(pipe)
    for logger in (LOG, logging.getLogger("koikoi.compiler")):
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)
    with suppress(EOFError, OSError, InputError):  # the caller has gone, or has been told
        LOG.info("worker started by %s", config.start_method)
        supervisor = cache(lambda: _supervisor(config))  # made under `_answer`, which reports a failure to make it
        while task := pipe.recv():
            pipe.send(_answer(task, supervisor))
        supervisor().close()
    processes.exit_with_family()


def _supervisor(config: HostConfig) -> Supervisor:
    hold_pickled(config.classes)
    if config.start_method == "spawn":  # a new interpreter has none of its caller's threads, so it may fork
        config = dataclasses.replace(config, start_method=processes.choose_start_method())
        if config.start_method == "fork":
            preload(config)
    return Supervisor(config)


def _answer(task: Task[Any], supervisor: Callable[[], Supervisor]) -> object:
    try:
        return task(supervisor())
    except InputError as error:
        return InputError(str(error))
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _SHORTAGES:
            return InputError(f"a worker cannot go on: {error}. Free some memory or disk, or use fewer workers")
        return RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
