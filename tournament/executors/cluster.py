"""Tasks on a Dask cluster. dask_worker.py is the side of its workers."""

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
from koikoi.strategies.loading.classes import pickle_held
from koikoi.strategies.loading.copies import bundle
from koikoi.tournament.executors.base import POLL_SECONDS, Done, Executor, Sink, Task
from koikoi.tournament.hosting.config import HostConfig

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CLOSE = 1
_SECONDS_BETWEEN_COUNTS = 2.0
_RESUME = "`koikoi resume` goes on from the stored matches"
_DASK_LOGS = logging.getLogger("distributed.client"), logging.getLogger("distributed.batched")


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info  # Dask's tracebacks about a lost scheduler would bury our own message


def _remote_call() -> Callable[..., Any]:
    """A function that calls one of dask_worker.py. Being local, it travels by value: the scheduler needs no koikoi."""

    def koikoi(version: str, function: str, *arguments: object) -> Any:
        from importlib import import_module

        if (found := import_module("koikoi.engine.version").VERSION) != version:
            raise ImportError(f"it has koikoi {found}")
        return getattr(import_module("koikoi.tournament.executors.dask_worker"), function)(*arguments)

    return koikoi


class DaskExecutor(Executor):
    def __init__(self, config: HostConfig, address: str, sink: Sink, notify: Callable[[str], object]) -> None:
        config = dataclasses.replace(config, classes=pickle_held(config.players))
        setup = pickle.dumps((config, [bundle(config.locate(spec)) for spec in config.players]))
        self._address, self._sink, self._notify = address, sink, notify
        self._run, self._call, self._client = uuid.uuid4().hex, _remote_call(), _connect(address)
        self._futures: dict[Any, Task[Any]] = {}
        self._finished: queue.SimpleQueue[tuple[Any, tuple[Any, list[logging.LogRecord]]]] = queue.SimpleQueue()
        self._threads, self._counted = -1, 0.0
        for log in _DASK_LOGS:
            log.addFilter(_has_no_traceback)
        # As a task and not as scattered data, it outlives every worker that holds it.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self._setup = self._client.submit(bytes, setup, key=f"koikoi-players-{self._run}")

    @property
    def workers(self) -> int:
        """The cluster's threads as lately counted, since workers may join and leave at any time."""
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

    def submit(self, task: Task[Any]) -> None:
        arguments = VERSION, "perform", self._run, self._setup, pickle.dumps(task)
        try:
            future = self._client.submit(self._call, *arguments, pure=False)
        except Exception:
            raise self._lost() from None
        self._futures[future] = task
        future.add_done_callback(lambda _: self._finished.put((future, self._fetch(future))))

    def collect(self, seconds: float = POLL_SECONDS) -> list[Done]:
        _ = self.workers
        done: list[Done] = []
        with suppress(queue.Empty):
            while True:
                future, (answer, records) = self._finished.get(timeout=0 if done else seconds)
                for record in records:
                    self._sink(record)
                if isinstance(answer, Exception):
                    raise answer
                done.append((self._futures.pop(future), answer))
        return done

    def close(self) -> None:
        client = self._client
        with suppress(Exception):  # what is not told ends by itself
            client.cancel(list(self._futures))
            client.run(self._call, VERSION, "close", self._run, on_error="ignore", callback_timeout=_SECONDS_TO_CLOSE)
        with suppress(Exception):
            client.close(timeout=_SECONDS_TO_CLOSE)
        for log in _DASK_LOGS:
            log.removeFilter(_has_no_traceback)

    def _fetch(self, future: Any) -> Any:
        """A task's answer or error, and its log. Dask runs it again if a worker dies, so a thread of Dask's waits."""
        from distributed import KilledWorker

        try:
            return pickle.loads(future.result())
        except KilledWorker:
            advice = "see their logs, and give them more memory or fewer threads"
            return InputError(f"the cluster's workers keep dying: {advice}; {_RESUME}"), []
        except ImportError as error:
            return InputError(f"a worker cannot play ({error}): install koikoi {VERSION} on every worker"), []
        except BaseException as error:
            return self._lost() if future.cancelled() else RuntimeError(f"a cluster's worker failed: {error!r}"), []

    def _lost(self) -> InputError:
        return InputError(f"lost the scheduler at {self._address}; {_RESUME}")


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
