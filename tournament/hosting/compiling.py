"""Compilation: done ahead where it can be, and never counted as a player's thinking."""

import time
from collections import deque
from functools import cache

import numpy as np

from koikoi.engine.core.packing import Result
from koikoi.engine.machine.internals import watch_compiler
from koikoi.engine.machine.records import new_array
from koikoi.engine.observation import preload_attributes
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.table import Replayer, Table
from koikoi.strategies.protocol.messages import observation_json

_REMEMBERED = 4096
_compilations: deque[tuple[int, int]] = deque(maxlen=_REMEMBERED)


@cache
def compile_referee(rules: Rules, *, stepping: bool) -> None:
    """Compile the kernels that a `Table` calls, or load them from the cache. Forks inherit them."""
    table = Table(rules, 0, [None, None], pauses=True)
    table.play_pairs(0, 0)
    if stepping:
        table.start(0, 0)
        table.advance()
        preload_attributes(table.observe(0))


def compile_batches(rules: Rules) -> None:
    """The same for a batched player."""
    table, no_rows = Table(rules, 0, [None, None]), np.empty(0, np.int64)
    table.advance_games(no_rows, no_rows)
    _ = table.decisions(no_rows).observation


def compile_rounds(rules: Rules) -> None:
    """The same for a `Round` and its observations, which bots and reports use. It needs none of the referee's."""
    position = Round.from_cards(["1a", "2a"], "3a", rules=rules)
    preload_attributes(position.observe())
    position.apply(position.legal_actions[0])


def compile_replays(rules: Rules) -> None:
    """The same for playing stored matches again."""
    replayer = Replayer(rules, 0)
    replayer.count_pairs(0, new_array(Result, 1))
    replayer.start(0, 0)


def compile_protocol(rules: Rules) -> None:
    """The same for the messages to a command bot."""
    observation_json(Round.from_cards(["1a", "2a"], "3a", rules=rules).observe())


def report_compilations(flag: memoryview) -> None:
    """From now on, set `flag[0]` while numba compiles in this process."""
    began: list[int] = []  # the compiler's calls nest

    def start() -> None:
        began.append(time.perf_counter_ns())
        flag[0] = 1

    def end() -> None:
        since = began.pop()
        if not began:
            flag[0] = 0
            _compilations.append((since, time.perf_counter_ns()))

    watch_compiler(start, end)


def compiling_since(began: int) -> int:
    """The nanoseconds spent compiling since a reading of `time.perf_counter_ns`."""
    return sum(end - start for start, end in _compilations if start >= began)
