"""The memory that a worker shares with the processes that play for it.

It outlasts any of them: after a crash it still holds the finished matches and those under way, and says who was
deciding in which.
"""

import ctypes
import mmap
from multiprocessing.sharedctypes import RawArray
from typing import Any

import numpy as np

from koikoi.engine.core.packing import Result
from koikoi.engine.core.refereeing import EVENT, FORFEIT, MATCH_END, RecordedGame
from koikoi.engine.core.style import Style
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.table import styles_of

MAX_PAIRS = 4096
MAX_GAMES = 1024
"""Under way at once. A batch has at most half as many rows, one for each pair."""

_GAME, _STYLE, _RESULT = dtype_of(RecordedGame), dtype_of(Style), dtype_of(Result)
_LAYOUT = np.dtype(
    [
        ("games", "u1", MAX_GAMES * _GAME.itemsize),  # as bytes, since numpy copies records field by field
        ("overtime", "f8", (MAX_GAMES, 2)),
        ("heartbeat", "i8", 2),
        ("compiling", "i8", 1),  # set while numba compiles, which no move limit counts
        ("batching", "i8", 1),  # set while a failure could not be pinned to one match
        ("opened", "i8", 1),  # the number of matches that are finished or under way
        ("tip", "i8", 1),  # twice the number of finished matches, plus which copy of `styles` goes with them
        ("styles", "i8", (2, 2 * _STYLE.itemsize // 8)),
        ("results", "u1", 2 * MAX_PAIRS * _RESULT.itemsize),
    ]
)


class SharedResults:
    """The range in hand: the first `matches` are finished, and the next `under_way` are the first of `games`."""

    def __init__(self, memory: Any) -> None:
        self._memory = memory
        fields = np.frombuffer(memory, _LAYOUT)
        self._game_bytes = fields["games"][0].reshape(MAX_GAMES, -1)
        self.games: Array = np.frombuffer(self._game_bytes, _GAME)
        self.overtime: Array = fields["overtime"][0]
        """By game and player, the seconds that a batched bot has drawn on its time bank."""
        self.heartbeat: Array = fields["heartbeat"][0]
        """The words of a `Heartbeat`. Python's players beat it too."""
        flags = (fields[name][0].data for name in ("compiling", "batching", "opened", "tip"))
        self.compiling, self.batching, self._opened, self._tip = flags
        self._styles, self._results = list(fields["styles"][0]), fields["results"][0].data
        self._signals, self._game_styles = self.games["signal"], styles_of(self.games)
        self._game_results = self.games["result"].view((np.uint8, _RESULT.itemsize))

    @staticmethod
    def new(start_method: str) -> "SharedResults":
        """Fresh memory. Only a spawned process needs a file behind it, which a full disk could refuse."""
        size = _LAYOUT.itemsize
        return SharedResults(mmap.mmap(-1, size) if start_method == "fork" else RawArray(ctypes.c_char, size))

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedResults, (self._memory,)

    @property
    def matches(self) -> int:
        return int(self._tip[0]) >> 1

    @property
    def under_way(self) -> int:
        return max(int(self._opened[0]) - self.matches, 0)

    @property
    def deciding(self) -> int | None:
        """The player, 0 or 1, whose code is running or was when its process died."""
        mark = int(self.heartbeat[0]) & 3
        return mark - 1 if mark else None

    def clear(self) -> None:
        self.reset_games(slice(self.under_way))
        self._tip[0] = self._opened[0] = 0
        self._styles[0].fill(0)

    def reset_flags(self) -> None:
        """Forget what a process that failed was in the middle of."""
        self.heartbeat[0], self.compiling[0], self.batching[0] = (self.heartbeat[0] | 3) + 1, 0, 0

    def open_games(self, count: int) -> None:
        """Take up the next matches, as games that are yet to start."""
        self.reset_games(slice(count))
        self._opened[0] = self.matches + count

    def reset_games(self, games: int | slice | Array) -> None:
        self._game_bytes[games] = self.overtime[games] = 0

    def unfinished_games(self) -> Array:
        return np.flatnonzero(self._signals[: self.under_way] & EVENT < MATCH_END)

    def game_at_fault(self) -> int:
        """The one last attended to, unless it is over and others are not."""
        unfinished, last = self.unfinished_games().tolist(), int(self.heartbeat[1])
        return last if last in unfinished else next(iter(unfinished), 0)

    def forfeit(self, game: int) -> None:
        """End a game where it stands. It counts in no style."""
        self._signals[game], self._game_styles[game] = FORFEIT, 0
        if not len(self.unfinished_games()):
            self.close_games()

    def close_games(self) -> None:
        """Count the games under way as finished."""
        count, styles = self.under_way, self._game_styles
        self.add(self._game_results[:count].tobytes(), (styles[0] if count == 1 else styles[:count].sum(0)).ravel())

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
