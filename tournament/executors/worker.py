"""A worker: a process with a supervisor in it, which performs one task at a time and is replaced if it dies."""

import logging
import os
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

from koikoi.engine.errors import InputError
from koikoi.tournament.hosting import processes
from koikoi.tournament.hosting.output import LOG
from koikoi.tournament.hosting.processes import Line
from koikoi.tournament.hosting.supervisor import Setup, Supervisor
from koikoi.tournament.running.jobs import Job, LoadCheck
from koikoi.tournament.running.logs import ForkedLog, Forwarder, Sink

_DEATHS_IN_ONE_TASK = 10
_SECONDS_TO_CLOSE = 1.0


class _Life(NamedTuple):
    process: BaseProcess
    line: Line
    log: ForkedLog | None


class Worker:
    """One thread may `perform`, while another may `close` at any time."""

    def __init__(self, setup: Setup, sink: Sink) -> None:
        self._setup, self._sink = setup, sink
        self._lock, self._is_busy = threading.Lock(), False
        self._leaves_by: float | None = None
        self._life: _Life | None = self._start()

    def perform(self, task: Job | LoadCheck) -> Any:
        """What `Supervisor.perform` returns or raises."""
        for _ in range(_DEATHS_IN_ONE_TASK):
            with self._lock:
                if not (life := self._life) or self._leaves_by:
                    raise RuntimeError("the worker is closed")
                self._is_busy = True
            try:
                life.line.send(task)
                while isinstance(answer := life.line.recv(), logging.LogRecord):
                    self._sink(answer)
            except (EOFError, OSError):
                self._replace(life)
                continue
            self._is_busy = False
            if isinstance(answer, Exception):
                raise answer
            return answer
        raise InputError(f"a worker died {_DEATHS_IN_ONE_TASK} times in a row; is the machine out of memory?")

    def dismiss(self) -> None:
        """Let an idle worker close its players down; `close` must follow."""
        with self._lock, suppress(OSError):
            if self._life and not self._is_busy:
                self._life.line.send(None)
                self._leaves_by = time.monotonic() + _SECONDS_TO_CLOSE

    def close(self) -> None:
        with self._lock:
            life, self._life = self._life, None
        if life:
            with suppress(EOFError, OSError):
                while self._leaves_by and life.line.poll(max(self._leaves_by - time.monotonic(), 0)):
                    self._sink(life.line.recv())
            _end(life, is_intact=bool(self._leaves_by))

    def _start(self) -> _Life:
        log = ForkedLog(self._sink) if self._setup.start_method == "fork" else None
        return _Life(*processes.start(self._setup.start_method, _main, self._setup, log), log)

    def _replace(self, life: _Life) -> None:
        with self._lock:
            if self._life is not life:
                return
            _end(life, is_intact=False)
            life.line.close()
            self._life, status = None, life.process.exitcode
            if status == 1:  # Python's, for an exception before `_main`
                raise InputError(
                    "a worker could not start. Where processes are spawned, a script must start its run under "
                    '`if __name__ == "__main__":`'
                )
            message = f"worker {life.process.pid} {processes.describe_exit(status)}; another takes over its job"
            self._sink(logging.LogRecord(LOG.name, logging.WARNING, "", 0, message, None, None))
            self._life = self._start()


def _end(life: _Life, *, is_intact: bool) -> None:
    processes.kill(life.process)
    if life.log:
        life.log.close(is_intact=is_intact)


def _main(line: Line, setup: Setup, log: ForkedLog | None) -> None:
    processes.lead_session()
    processes.keep_from_children(line)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # A forked worker logs through multiprocessing-logging, which needs a fork; a spawned one, down its line.
    handler = log.handler if log else Forwarder(line.send)
    for logger in (LOG, logging.getLogger("koikoi.compiler")):
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)
    try:
        LOG.info("worker started by %s", setup.start_method)
        supervisor = cache(lambda: Supervisor(setup))  # made under `_answer`, which reports a failure to make it
        while task := line.recv():
            line.send(_answer(supervisor, task))
        supervisor().close()
        if log:
            log.flush_in_worker()
    except (EOFError, OSError):
        pass  # the runner has gone
    processes.end_session()


def _answer(supervisor: Callable[[], Supervisor], task: Job | LoadCheck) -> object:
    try:
        return supervisor().perform(task)
    except InputError as error:
        return InputError(str(error))
    except OSError as error:
        return InputError(f"a worker cannot go on: {error}. Free some memory or disk, or use fewer workers")
    except Exception:
        return RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
