"""What bots print: led from their file descriptors 1 and 2 into the log, up to a limit."""

import logging
import multiprocessing
import os
import sys
from contextlib import suppress

from koikoi.tournament.hosting.processes import Pipe

LOG = logging.getLogger("koikoi.run")
MAX_PRINTED_BYTES, MAX_PRINTED_IN_A_REMATCH = 256 * 1024, 64 * 1024**2

_CHUNK = 1 << 18
_LAST_WORDS = 1000

if sys.platform == "win32":
    import _winapi
    import msvcrt
    from multiprocessing.connection import PipeConnection

    def byte_pipe() -> tuple[Pipe, Pipe]:
        """multiprocessing's own pipes are overlapped, and so cannot be standard output. These cannot be waited on."""
        reader, writer = _winapi.CreatePipe(None, _CHUNK)
        return PipeConnection(reader, writable=False), PipeConnection(writer, readable=False)

    def descriptor_of(writer: Pipe) -> int:
        return msvcrt.open_osfhandle(writer.fileno(), os.O_WRONLY)

    def _read(reader: Pipe) -> bytes:
        waiting = _winapi.PeekNamedPipe(reader.fileno())[0]
        return _winapi.ReadFile(reader.fileno(), waiting)[0] if waiting else b""

else:

    def byte_pipe() -> tuple[Pipe, Pipe]:
        reader, writer = multiprocessing.Pipe(duplex=False)
        os.set_blocking(reader.fileno(), False)
        return reader, writer

    def descriptor_of(writer: Pipe) -> int:
        return writer.fileno()

    def _read(reader: Pipe) -> bytes:
        with suppress(BlockingIOError):
            return os.read(reader.fileno(), _CHUNK) or reader.recv_bytes()  # the second raises at the pipe's end
        return b""


def read_waiting(reader: Pipe) -> bytes:
    """What a `byte_pipe` holds now. At its end, it is closed."""
    try:
        return _read(reader)
    except (OSError, EOFError):
        reader.close()
        return b""


def redirect(writer: Pipe) -> None:
    """Send all that this process and its children print down a `byte_pipe`, and give them no input."""
    descriptor = descriptor_of(writer)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    sys.stdout, sys.stderr = (
        open(number, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
        for number in (1, 2)
    )


class OutputLog:
    """Logs one player's output in one worker, across the restarts of its process."""

    def __init__(self, name: str, *, one_match: bool = False, is_muted: bool = False) -> None:
        self._is_muted, self.has_output = is_muted, False
        self.name, self._limit = name, MAX_PRINTED_IN_A_REMATCH if one_match else MAX_PRINTED_BYTES
        self._room = self._limit
        self._unfinished, self._tail = b"", b""

    def write(self, data: bytes) -> None:
        self._tail = (self._tail + data[-_LAST_WORDS:])[-_LAST_WORDS:]
        self.has_output |= bool(data)
        if self._room < 0 or self._is_muted:
            return
        lines, _, self._unfinished = (self._unfinished + data[: self._room]).rpartition(b"\n")
        self._log(lines)
        self._room -= len(data)
        if self._room < 0:
            self.flush()
            LOG.warning("%s has printed %d kB in this worker; the rest is dropped", self.name, self._limit >> 10)

    def flush(self) -> None:
        self._log(self._unfinished)
        self._unfinished = b""

    def last_words(self) -> str:
        """The end of what was printed since the last call."""
        words, self._tail = self._tail, b""
        return _text(words).strip()

    def _log(self, lines: bytes) -> None:
        if lines:
            LOG.info("%s: %s", self.name, _text(lines), extra={"printed_by": self.name})


def _text(printed: bytes) -> str:
    return b"\n".join(printed.splitlines()).decode(errors="replace")
