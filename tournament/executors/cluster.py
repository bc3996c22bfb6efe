"""The runner's side of a Dask cluster. outpost.py is the side of its workers."""

import dataclasses
import logging
import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from koikoi.engine.errors import InputError
from koikoi.engine.version import VERSION
from koikoi.strategies.players import bundle
from koikoi.tournament.executors.local import Done, Task, collect_from
from koikoi.tournament.hosting.supervisor import Setup
from koikoi.tournament.running.logs import Sink

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CLOSE = 1
_SECONDS_BETWEEN_COUNTS = 2.0
_DASK_LOGS = logging.getLogger("distributed.client"), logging.getLogger("distributed.batched")


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask's tracebacks about a lost scheduler would bury our own message."""
    return not record.exc_info


def _remote_call() -> Callable[..., Any]:
    """A local function travels by value, and takes and gives bytes, so that the scheduler needs no koikoi."""

    def koikoi(version: str, function: str, *arguments: object) -> Any:
        from importlib import import_module

        if (found := import_module("koikoi.engine.version").VERSION) != version:
            raise ImportError(f"it has koikoi {found}")
        return getattr(import_module("koikoi.tournament.executors.dask_worker"), function)(*arguments)

    return koikoi


class DaskExecutor:
    def __init__(self, setup: Setup, address: str, sink: Sink, notify: Callable[[str], object]) -> None:
        bundles = [bundle(spec) for spec in setup.config.players]
        parcel = pickle.dumps((dataclasses.replace(setup, copies={}, is_remote=True), bundles))
        self._address, self._sink, self._notify = address, sink, notify
        self._run, self._call, self._client = uuid.uuid4().hex, _remote_call(), _connect(address)
        self._futures: dict[Task, Any] = {}
        self._finished: queue.SimpleQueue[Done] = queue.SimpleQueue()
        self._threads, self._counted = -1, 0.0
        for log in _DASK_LOGS:
            log.addFilter(_has_no_traceback)
        # As a task and not as scattered data, it outlives every worker that holds it.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self._parcel = self._client.submit(bytes, parcel, key=f"koikoi-players-{self._run}")

    @property
    def workers(self) -> int:
        """Workers may join and leave at any time."""
        if time.monotonic() > self._counted + _SECONDS_BETWEEN_COUNTS:
            try:
                if self._client.status != "running":
                    raise OSError
                threads = sum(self._client.nthreads().values())
            except Exception:
                raise self._lost() from None
            if not threads and self._threads:
                self._notify(f"The cluster has no workers. Waiting for one: dask worker {self._address}")
            self._threads, self._counted = threads, time.monotonic()
        return max(self._threads, 1)

    def submit(self, task: Task) -> None:
        arguments = VERSION, "perform", self._run, self._parcel, pickle.dumps(task)
        try:
            future = self._futures[task] = self._client.submit(self._call, *arguments, pure=False)
        except Exception:
            raise self._lost() from None
        future.add_done_callback(lambda _: self._finished.put((task, self._fetch(future))))

    def collect(self, seconds: float) -> list[Done]:
        _ = self.workers
        done = []
        for task, reply in collect_from(self._finished, seconds):
            del self._futures[task]
            if reply is None:
                self.submit(task)
                continue
            answer, records = pickle.loads(reply)
            for record in records:
                self._sink(record)
            if isinstance(answer, Exception):
                raise answer
            done.append((task, answer))
        return done

    def close(self) -> None:
        client = self._client
        with suppress(Exception):  # what is not told ends by itself
            client.cancel(list(self._futures.values()))
            client.run(self._call, VERSION, "close", self._run, on_error="ignore", callback_timeout=_SECONDS_TO_CLOSE)
        with suppress(Exception):
            client.close(timeout=_SECONDS_TO_CLOSE)
        for log in _DASK_LOGS:
            log.removeFilter(_has_no_traceback)

    def _fetch(self, future: Any) -> bytes | Exception | None:
        """In a thread of Dask's, since it may wait for the task to be run again. None is for another try."""
        from distributed import KilledWorker

        try:
            return bytes(future.result())
        except KilledWorker:
            return None
        except ImportError as error:
            return InputError(f"a worker cannot play ({error}): install koikoi {VERSION} on every worker")
        except BaseException as error:
            return self._lost() if future.cancelled() else RuntimeError(f"a cluster's worker failed: {error!r}")

    def _lost(self) -> InputError:
        return InputError(f"lost the scheduler at {self._address}; `koikoi resume` goes on from the stored matches")


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'koikoi[dask]'") from None
    if not address.strip():
        raise InputError("the scheduler's address is empty; it looks like tcp://HOST:8786")
    try:
        client: Any = distributed.Client
        return client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a scheduler at {address} ({error}); start one with `dask scheduler`, and give its "
            "address as tcp://HOST:8786"
        ) from None
