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

MAX_JOB_PAIRS = 4096

_STYLE_WORDS = 2 * dtype_of(Style).itemsize // 8
_LAYOUT = np.dtype(
    [
        ("pulse", "i8", 1),
        ("compiling", "i8", 1),  # set while numba compiles, which no move limit counts
        ("batching", "i8", 1),  # set while many matches are played at once, so that `tip` does not say which failed
        ("tip", "i8", 1),  # twice the number of finished matches, plus which copy of `styles` goes with them
        ("styles", "i8", (2, _STYLE_WORDS)),
        ("results", dtype_of(Result), 2 * MAX_JOB_PAIRS),
    ]
)


class SharedResults:
    """The matches of the job in hand. `pulse` is as `Table` describes it; Python's players beat it too."""

    def __init__(self, memory: Any) -> None:
        self._memory = memory
        fields = np.frombuffer(memory, _LAYOUT)
        self.pulse: Array = fields["pulse"][0]
        self.compiling: Array = fields["compiling"][0]
        self.batching: Array = fields["batching"][0]
        self._tip, self._styles, self._results = fields["tip"][0], fields["styles"][0], fields["results"][0]

    @staticmethod
    def new(start_method: str = "fork") -> "SharedResults":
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
        mark = int(self.pulse[0]) & 3
        return mark - 1 if mark else None

    def clear(self) -> None:
        self._tip[0], self._styles[0] = 0, 0

    def rest(self) -> None:
        """Forget what a process that failed was in the middle of."""
        self.pulse[0], self.compiling[0], self.batching[0] = (self.pulse[0] | 3) + 1, 0, 0

    def add(self, results: Array, styles: Array | None = None) -> None:
        """Append matches. Only the last write makes them count, so a process may die at any point of this."""
        first, copy = divmod(int(self._tip[0]), 2)
        _bytes_of(self._results[first : first + len(results)])[:] = _bytes_of(results)
        if styles is not None:
            self._styles[1 - copy] = self._styles[copy] + styles.view(np.int64)
            copy = 1 - copy
        self._tip[0] = 2 * (first + len(results)) + copy

    def results(self) -> Array:
        """A view, which the next job overwrites."""
        return self._results[: self.matches]

    def styles(self) -> Array:
        return self._styles[self._tip[0] & 1].copy().view(dtype_of(Style))


def _bytes_of(records: Array) -> Array:
    return records.view(np.uint8)  # numpy copies records field by field, which is many times slower
