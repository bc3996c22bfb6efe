"""The run's log, of bounded size, and the ways in which a worker's records reach it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path

from multiprocessing_logging import MultiProcessingHandler

from koikoi.engine.text import printable

LOG_FILE = "run.log"
MAX_LOG_BYTES = 2 << 20  # and as much again in run.log.1

_EARLY_RECORDS = 200
_SECONDS_TO_FLUSH = 0.5

Sink = Callable[[logging.LogRecord], object]


class RunLog:
    """It keeps the records that come before the run has a folder. No failure to write one stops the run."""

    def __init__(self, echo: Callable[[str], object] | None = None) -> None:
        self._early: deque[logging.LogRecord] = deque(maxlen=_EARLY_RECORDS)
        self._file: _QuietFile | None = None
        self._echo, self._lock = echo, threading.Lock()

    def open(self, folder: Path) -> None:
        with self._lock:
            self._file = _QuietFile(folder / LOG_FILE, "a", MAX_LOG_BYTES, 1, "utf-8", delay=True)
            while self._early:
                self._file.handle(self._early.popleft())

    def take(self, record: logging.LogRecord, *, echo: bool = True) -> None:
        if echo and self._echo:
            self._echo(record.getMessage())
        with self._lock:
            if self._file:
                self._file.handle(record)
            else:
                self._early.append(record)

    def write(self, text: str, level: int = logging.INFO, *, echo: bool = True) -> None:
        self.take(logging.LogRecord("koikoi.run", level, "", 0, text, None, None), echo=echo)

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None


class _QuietFile(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record.created))
        text = "\n    ".join(map(printable, record.getMessage().split("\n")))
        return f"{stamp} {record.levelname} [{record.process}] {text}"

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        pass

    def close(self) -> None:
        try:
            super().close()
        except OSError:  # a full disk
            return


class Forwarder(logging.Handler):
    """Hands each record to a function."""

    def __init__(self, sink: Sink) -> None:
        super().__init__()
        self._sink = sink

    def emit(self, record: logging.LogRecord) -> None:
        record.msg, record.args = record.getMessage(), None
        self._sink(record)


class ForkedLog:
    """Carries one forked worker's records. Each has its own queue, since a worker killed while writing blocks it."""

    def __init__(self, sink: Sink) -> None:
        self.handler = MultiProcessingHandler("koikoi-log", Forwarder(sink))

    def flush_in_worker(self) -> None:
        self.handler.queue.close()
        self.handler.queue.join_thread()

    def close(self, *, is_intact: bool) -> None:
        """Once the worker has gone. The library's own `close` may wait for seconds, so nothing waits for it."""
        deadline = time.monotonic() + _SECONDS_TO_FLUSH
        while is_intact and not self.handler.queue.empty() and time.monotonic() < deadline:
            time.sleep(0.005)
        threading.Thread(target=self.handler.close, daemon=True).start()
