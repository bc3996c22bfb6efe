"""The network, an NNUE (efficiently updatable neural network), and its forward pass in vector code.

    the rows of a position, added up -> 256 rectified units -> 32 rectified units -> the chances of 32 outcomes

The first layer is in whole numbers, which halves the memory to read and makes updates by difference exact. Each stage
of the round has upper layers of its own. Every sum is added in a fixed order, so all processors get the same result.
"""

from typing import Annotated, Any

import numpy as np

from koikoi.engine.machine.bits import first_index, larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, assign
from koikoi.engine.machine.vectors import lane_bits, lane_sum, load, store, where
from koikoi.strategies.network.context import Context
from koikoi.strategies.network.inputs import ROWS, Inputs

FIRST, SECOND, OUTCOMES, STAGES = 256, 32, 32, 8  # powers of two: LLVM makes slow code of other vectors
FIRST_SCALE = 256
"""The first layer's whole numbers are its weights times this."""
_LOGIT_LIMIT = 20.0


class Head(Record):
    """The upper layers for one stage of the round."""

    second: Annotated[Array, "f4", FIRST, SECOND]
    second_bias: Annotated[Array, "f4", SECOND]
    last: Annotated[Array, "f4", SECOND, OUTCOMES]
    last_bias: Annotated[Array, "f4", OUTCOMES]


class Nnue(Record):
    first: Annotated[Array, "i2", ROWS, FIRST]
    heads: Annotated[Array, Head, STAGES]
    hand_logits: Annotated[Array, "f4", ROWS, 4]  # what a month's rows say of each of its cards: see `beliefs`


class Accumulator(Record):
    """The first layer's sums, which are updated from one position to the next, and the units above them."""

    sums: Annotated[Array, "i2", FIRST]
    second: Annotated[Array, "f4", SECOND]
    chances: Annotated[Array, "f4", OUTCOMES]
    inputs: Inputs
    stage: int
    has_inputs: bool  # whether the sums include any
    padding: Annotated[Array, "i8", 2]  # to whole cache lines


@kernel
def exponential(logits: Any) -> Any:
    """Nearly e**x, as (1 + x/256)**256. Training and play share the approximation, so it costs nothing."""
    power = larger(where(logits > _LOGIT_LIMIT, _LOGIT_LIMIT, logits), -_LOGIT_LIMIT) * (1 / 256) + 1.0
    for _ in range(8):
        power *= power
    return power


@kernel
def _add_rows(sums: Any, layer: Array, rows: Array, number: int) -> Any:
    for index in range(number):
        sums += load(layer, rows[index])
    return sums


@kernel
def refresh(accumulator: Accumulator, context: Context, network: Nnue) -> None:
    """Start from a context, with no position yet."""
    accumulator.has_inputs = False
    store(_add_rows(load(accumulator.sums) & 0, network.first, context.rows, context.count), accumulator.sums)


@kernel
def _update(sums: Any, layer: Array, old: Array, new: Array, has_old: bool) -> Any:
    if not has_old:
        return _add_rows(sums, layer, new, len(new))
    changed = lane_bits(load(new) != load(old), 0)
    while changed:
        slot = np.uint64(first_index(changed))
        sums += load(layer, new[slot]) - load(layer, old[slot])
        changed &= changed - 1
    return sums


@kernel
def weighted_rows(total: Any, rows: Array, weights: Array, active: int, offset: int) -> Any:
    """`total` plus `weights[i] * rows[i]` for each `i` that is `offset` plus the index of a bit of `active`."""
    while active:
        index = offset + first_index(active)
        total += load(rows, index) * np.float32(weights[np.uint64(index)])
        active &= active - 1
    return total


@kernel
def _second_layer(sums: Array, head: Head) -> Any:
    """The rows of units that are off are skipped. The scale is a power of two, so it rounds nothing."""
    second, is_on = load(head.second_bias) * float(FIRST_SCALE), load(sums) > 0
    for offset in range(0, len(sums), 64):
        second = weighted_rows(second, head.second, sums, lane_bits(is_on, offset), offset)
    return second * (1 / FIRST_SCALE)


@routine
def forward(accumulator: Accumulator, inputs: Inputs, stage: int, network: Nnue) -> None:
    old, has_old, head = accumulator.inputs, accumulator.has_inputs, network.heads[stage]
    sums = _update(load(accumulator.sums), network.first, old.rows, inputs.rows, has_old)
    store(_update(sums, network.first, old.tactics, inputs.tactics, has_old), accumulator.sums)
    second = _second_layer(accumulator.sums, head)
    assign(old, inputs)
    accumulator.stage, accumulator.has_inputs = stage, True
    store(second, accumulator.second)
    logits = weighted_rows(load(head.last_bias), head.last, accumulator.second, lane_bits(second > 0.0, 0), 0)
    odds = exponential(logits)
    store(odds * (1 / lane_sum(odds)), accumulator.chances)
