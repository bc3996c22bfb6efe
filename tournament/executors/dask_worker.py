"""A Dask worker's side of a run. Each of its threads drives a `Worker` of ours, so that no bot can take it down."""

import dataclasses
import logging
import pickle
import tempfile
import threading
import time
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.copies import unbundle
from koikoi.tournament.executors.base import Sink
from koikoi.tournament.executors.local import Worker, close_all
from koikoi.tournament.hosting.resources import cpu_count

_IDLE_SECONDS = 15.0  # then the runner is taken for dead; if it is not, its next task starts everything again

_runs: dict[str, "_RunWorkers"] = {}
_lock = threading.RLock()


class _RunWorkers:
    """The workers that this process keeps for one run, with its copies of the players."""

    def __init__(self, setup: bytes) -> None:
        config, bundles = pickle.loads(setup)
        self._folder = tempfile.TemporaryDirectory(prefix="koikoi-", ignore_cleanup_errors=True)
        folder, players = Path(self._folder.name), enumerate(zip(config.players, bundles, strict=True))
        self._config = dataclasses.replace(
            config,
            copies={spec.name: unbundle(spec, files, folder / "players" / str(n)) for n, (spec, files) in players},
            journals=folder,
            start_method="spawn",  # Dask has threads
            hosts=cpu_count(),
            is_remote=True,
        )
        self._idle: list[Worker] = []
        self._all: set[Worker] = set()
        self._used = time.monotonic()

    def borrow(self, sink: Sink) -> Worker:
        worker = self._idle.pop() if self._idle else Worker(self._config, sink)
        worker.sink = sink
        self._all.add(worker)
        return worker

    def give_back(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._used = time.monotonic()

    @property
    def is_abandoned(self) -> bool:
        return len(self._idle) == len(self._all) and time.monotonic() > self._used + _IDLE_SECONDS

    def close(self) -> None:
        close_all(self._all)
        self._folder.cleanup()


def perform(key: str, setup: bytes, task: bytes) -> bytes:
    """Run a pickled task. Returns its pickled answer or error, with what was logged meanwhile."""
    records: list[logging.LogRecord] = []
    with _lock:
        if key not in _runs:
            _runs[key] = _RunWorkers(setup)
            threading.Thread(target=_close_when_abandoned, args=[key, _runs[key]], daemon=True).start()
        run = _runs[key]
        worker = run.borrow(records.append)
    try:
        worker.begin(pickle.loads(task))
        while not (done := worker.receive()):
            pass
        answer = done[1]
    except (InputError, RuntimeError) as error:
        answer = error
    finally:
        with _lock:
            run.give_back(worker)
    return pickle.dumps((answer, records))


def close(key: str) -> None:
    with _lock:
        run = _runs.pop(key, None)
    if run:
        run.close()


def _close_when_abandoned(key: str, run: _RunWorkers) -> None:
    while _runs.get(key) is run:
        time.sleep(1.0)
        with _lock:
            if _runs.get(key) is run and run.is_abandoned:
                close(key)
