"""The run's log, of bounded size."""

import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from koikoi.engine.text import printable_lines

LOG_FILE = "run.log"
MAX_LOG_BYTES = 2 << 20  # and as much again in run.log.1

_EARLY_RECORDS = 200

Printed = Callable[[str, str], object]
"""Takes a player's name, and lines that it has printed."""


class RunLog:
    """A run's log. It keeps the records that come before the run has a folder, and never stops the run."""

    def __init__(self, echo: Callable[[str], object] | None = None, printed: Printed | None = None) -> None:
        self._early: deque[logging.LogRecord] = deque(maxlen=_EARLY_RECORDS)
        self._file: _QuietFile | None = None
        self._echo, self._printed = echo, printed

    def open(self, folder: Path) -> None:
        self.close()
        self._file = _QuietFile(folder / LOG_FILE, "a", MAX_LOG_BYTES, 1, "utf-8", delay=True)
        while self._early:
            self._file.handle(self._early.popleft())

    def take(self, record: logging.LogRecord, *, echo: bool = True) -> None:
        if echo and self._echo:
            self._echo(record.getMessage())
        if self._printed and (player := getattr(record, "printed_by", None)):
            self._printed(player, record.getMessage().removeprefix(f"{player}: "))
        if self._file:
            self._file.handle(record)
        else:
            self._early.append(record)

    def write(self, text: str, level: int = logging.INFO, *, echo: bool = True) -> None:
        self.take(logging.LogRecord("koikoi.run", level, "", 0, text, None, None), echo=echo)

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None


class _QuietFile(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record.created))
        text = printable_lines(record.getMessage()).replace("\n", "\n    ")
        return f"{stamp} {record.levelname} [{record.process}] {text}"

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        pass

    def close(self) -> None:
        with suppress(OSError):  # a full disk
            super().close()
