"""The memory that a worker shares with the processes that play for it.

It outlasts any of them: after a crash it still holds the finished matches, and says who was deciding.
"""

import ctypes
import mmap
from multiprocessing.sharedctypes import RawArray
from typing import Any

import numpy as np

from koikoi.engine.core.packing import Result
from koikoi.engine.core.style import Style
from koikoi.engine.machine.records import Array, dtype_of

MAX_PAIRS = 4096

_STYLE, _RESULT = dtype_of(Style), dtype_of(Result)
_LAYOUT = np.dtype(
    [
        ("heartbeat", "i8", 1),
        ("compiling", "i8", 1),  # set while numba compiles, which no move limit counts
        ("batching", "i8", 1),  # set while many matches are played at once, so that `tip` does not say which failed
        ("tip", "i8", 1),  # twice the number of finished matches, plus which copy of `styles` goes with them
        ("styles", "i8", (2, 2 * _STYLE.itemsize // 8)),
        ("results", "u1", 2 * MAX_PAIRS * _RESULT.itemsize),  # numpy copies records field by field, which is slow
    ]
)


class SharedResults:
    """The matches of the range in hand. `heartbeat` is as `Table` describes it; Python's players beat it too."""

    def __init__(self, memory: Any) -> None:
        self._memory = memory
        fields = np.frombuffer(memory, _LAYOUT)
        self.heartbeat: Array = fields["heartbeat"][0]
        self.compiling, self.batching, self._tip = (fields[name][0].data for name in ("compiling", "batching", "tip"))
        self._styles, self._results = list(fields["styles"][0]), fields["results"][0].data

    @staticmethod
    def new(start_method: str) -> "SharedResults":
        """Only a spawned process needs memory with a file behind it, which a full disk could refuse."""
        size = _LAYOUT.itemsize
        return SharedResults(mmap.mmap(-1, size) if start_method == "fork" else RawArray(ctypes.c_char, size))

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedResults, (self._memory,)

    @property
    def matches(self) -> int:
        return int(self._tip[0]) >> 1

    @property
    def deciding(self) -> int | None:
        """The player, 0 or 1, whose code is running or was when its process died."""
        mark = int(self.heartbeat[0]) & 3
        return mark - 1 if mark else None

    def clear(self) -> None:
        self._tip[0] = 0
        self._styles[0].fill(0)

    def reset_flags(self) -> None:
        """Forget what a process that failed was in the middle of."""
        self.heartbeat[0], self.compiling[0], self.batching[0] = (self.heartbeat[0] | 3) + 1, 0, 0

    def add(self, results: bytes, styles: Array | None = None) -> None:
        """Append `Result`s. Only the last write makes them count, so a process may die at any point of this."""
        first, copy = divmod(self._tip[0], 2)
        end = first + len(results) // _RESULT.itemsize
        self._results[first * _RESULT.itemsize : end * _RESULT.itemsize] = results
        if styles is not None:
            np.add(self._styles[copy], styles.view(np.int64), self._styles[1 - copy])
            copy = 1 - copy
        self._tip[0] = 2 * end + copy

    def skip(self, matches: int) -> None:
        self.add(bytes(matches * _RESULT.itemsize))

    def results(self) -> Array:
        return np.frombuffer(self._results, _RESULT, self.matches)

    def styles(self) -> Array:
        return np.frombuffer(self._styles[self._tip[0] & 1].copy(), _STYLE)
