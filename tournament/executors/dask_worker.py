"""A run on a Dask worker. Each of its threads drives a `Worker` of ours, so no bot can take the Dask worker down."""

import dataclasses
import logging
import pickle
import shutil
import tempfile
import threading
import time
from collections import deque
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.players import unbundle
from koikoi.tournament.executors.worker import Worker

_IDLE_SECONDS = 15.0  # then the runner is taken for dead; if it is not, its next task starts everything again
_RECORDS_KEPT = 1000

_outposts: dict[str, "_Outpost"] = {}
_lock = threading.RLock()


class _Outpost:
    def __init__(self, parcel: bytes) -> None:
        setup, bundles = pickle.loads(parcel)
        self._folder = Path(tempfile.mkdtemp(prefix="koikoi-"))
        players = tuple(unbundle(each, self._folder) for each in bundles)
        config = dataclasses.replace(setup.config, players=players)
        self._setup = dataclasses.replace(setup, config=config, start_method="spawn")  # Dask has threads
        self._idle: list[Worker] = []
        self._all: list[Worker] = []
        self._used = time.monotonic()
        self.records: deque[logging.LogRecord] = deque(maxlen=_RECORDS_KEPT)

    def borrow(self) -> Worker:
        if self._idle:
            return self._idle.pop()
        self._all.append(Worker(self._setup, self.records.append))
        return self._all[-1]

    def give_back(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._used = time.monotonic()

    @property
    def is_abandoned(self) -> bool:
        return len(self._idle) == len(self._all) and time.monotonic() > self._used + _IDLE_SECONDS

    def close(self) -> None:
        for worker in self._all:
            worker.dismiss()
        for worker in self._all:
            worker.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def perform(run: str, parcel: bytes, task: bytes) -> bytes:
    """The pickled answer or error, with the log's records since the last call."""
    with _lock:
        if run not in _outposts:
            _outposts[run] = _Outpost(parcel)
            threading.Thread(target=_close_when_abandoned, args=[run, _outposts[run]], daemon=True).start()
        outpost = _outposts[run]
        worker = outpost.borrow()
    try:
        answer = worker.perform(pickle.loads(task))
    except (InputError, RuntimeError) as error:
        answer = error
    finally:
        with _lock:
            outpost.give_back(worker)
            records = [outpost.records.popleft() for _ in range(len(outpost.records))]
    return pickle.dumps((answer, records))


def close(run: str) -> None:
    with _lock:
        outpost = _outposts.pop(run, None)
    if outpost:
        outpost.close()


def _close_when_abandoned(run: str, outpost: _Outpost) -> None:
    while _outposts.get(run) is outpost:
        time.sleep(1.0)
        with _lock:
            if _outposts.get(run) is outpost and outpost.is_abandoned:
                close(run)
