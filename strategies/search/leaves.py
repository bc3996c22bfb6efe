"""Evaluators that only the toolkit offers: one that is written in Python, and the network."""

import ctypes
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Real

import numpy as np

from koikoi.engine.core.options import Options
from koikoi.engine.errors import InputError
from koikoi.engine.machine.calls import call_c, record_at
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.strategies.network.equity import point_worth
from koikoi.strategies.network.network import NetworkHandle, winning_chance
from koikoi.strategies.network.nnue import OUTCOMES
from koikoi.strategies.search.evaluators import evaluator_of
from koikoi.strategies.search.playouts import Evaluator, Worlds

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_DONE = 1
_WORLDS = dtype_of(Worlds)
_MOST_POINTS = 50.0  # where few points matter, a small chance would otherwise count as very many
_handle_at = record_at(NetworkHandle)


class _AbandonedError(Exception):
    """Unwinds the compiled search when the callback has failed."""


@entry
def _call_back(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    if call_c(evaluator.policy, worlds) != _DONE:
        raise _AbandonedError
    return 0


@contextmanager
def python_evaluator(values: Callable[[Array, int], Iterable[float]]) -> Iterator[Evaluator]:
    """The evaluator for `values(states, searching seat)`. What that raises comes out of the `with` block."""
    failures: list[BaseException] = [KeyboardInterrupt()]  # only an interrupt can strike outside the `try`

    def fill_values(address: int) -> int:
        try:
            memory = np.ctypeslib.as_array((ctypes.c_uint8 * _WORLDS.itemsize).from_address(address))
            worlds = memory.view(_WORLDS)[0]
            seat = int(worlds.seat)
            for lane, worth in enumerate(values(worlds.states[: worlds.count], seat)):
                if not isinstance(worth, Real) or not math.isfinite(worth):
                    raise InputError(f"an evaluator must return a finite number, not {worth!r}")
                worlds.values[lane] = -worth if seat else worth
        except BaseException as error:  # ctypes would print it and carry on
            failures.append(error)
            return 0
        return _DONE

    callback, evaluator = _Callback(fill_values), evaluator_of(_call_back)
    evaluator.policy = ctypes.cast(callback, ctypes.c_void_p).value or 0
    try:
        yield evaluator
    except _AbandonedError:
        raise failures[-1] from None


@entry
def network_values(worlds: Worlds, key: int, rules: Options, evaluator: Evaluator) -> int:
    """Value each world as its mover does, in points, so that one exploration constant serves all leaves."""
    network = _handle_at(evaluator.settings)
    for lane in range(worlds.count):
        world = worlds.states[lane]
        mover = world.player & 1
        chance = winning_chance(network, world, mover, rules)
        worths = network.evaluators[mover].worths
        level = (worths[0] + worths[OUTCOMES // 2]) / 2  # a round that nobody wins
        points = min(max((chance - level) / point_worth(worths), -_MOST_POINTS), _MOST_POINTS)
        worlds.values[lane] = (1 - 2 * mover) * points
    return 0
