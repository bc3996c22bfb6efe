"""What bots print: led from their file descriptors 1 and 2 into the log, up to a limit."""

import logging
import os
import sys

from koikoi.tournament.hosting.processes import Line

LOG = logging.getLogger("koikoi.run")
MAX_PRINTED_BYTES = 256 * 1024

_CHUNK = 1 << 16
_CHUNKS_AT_A_TIME = 16  # then the watchdog gets its turn, however fast a bot prints
_LAST_WORDS = 1000


def descriptor_of(pipe: Line) -> int:
    """For writing plain bytes, which `read` takes at the other end."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.open_osfhandle(pipe.fileno(), os.O_WRONLY)
    return pipe.fileno()


def read(pipe: Line) -> bytes:
    return pipe.recv_bytes() if sys.platform == "win32" else os.read(pipe.fileno(), _CHUNK)


def redirect(pipe: Line) -> None:
    """Send all that this process and its children print down a pipe, and give them no input."""
    descriptor = descriptor_of(pipe)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    sys.stdout, sys.stderr = (
        open(number, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
        for number in (1, 2)
    )


class Tap:
    """Logs one player's output in one worker, across the restarts of its process."""

    def __init__(self, name: str) -> None:
        self._name, self._room = name, MAX_PRINTED_BYTES
        self._unfinished, self._tail = b"", b""

    def drain(self, pipe: Line) -> bool:
        """Read what is waiting. Returns whether more may come."""
        try:
            for _ in range(_CHUNKS_AT_A_TIME):
                if not pipe.poll():
                    break
                if not (data := read(pipe)):
                    return False
                self._take(data)
        except (OSError, EOFError):
            return False
        return True

    def flush(self) -> None:
        self._log(self._unfinished)
        self._unfinished = b""

    def last_words(self) -> str:
        """The end of what was printed since the last call."""
        words, self._tail = self._tail, b""
        return words.decode(errors="replace").strip()

    def _take(self, data: bytes) -> None:
        self._tail = (self._tail + data[-_LAST_WORDS:])[-_LAST_WORDS:]
        if self._room < 0:
            return
        lines, _, self._unfinished = (self._unfinished + data[: self._room]).rpartition(b"\n")
        self._log(lines)
        self._room -= len(data)
        if self._room < 0:
            self.flush()
            LOG.warning("%s has printed %d kB in this worker; the rest is dropped", self._name, MAX_PRINTED_BYTES >> 10)

    def _log(self, lines: bytes) -> None:
        if lines:
            LOG.info("%s: %s", self._name, lines.decode(errors="replace").replace("\r\n", "\n"))
