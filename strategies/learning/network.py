"""The network, an NNUE (efficiently updatable neural network), and its forward pass in vector code.

    the rows of a position, added up -> 128 rectified units -> 32 rectified units -> the chances of 32 outcomes

The first layer is in whole numbers, which halves the memory to read and makes updates by difference exact. Each stage
of the round has upper layers of its own. Every sum is added in a fixed order, so all processors get the same result.
"""

from typing import Annotated, Any

import numpy as np

from koikoi.engine.machine.bits import first_index, larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, assign
from koikoi.engine.machine.vectors import as_floats, lane_bits, lane_sum, load, store, where
from koikoi.strategies.learning.features import ROWS, SETTING_ROWS, SLOTS, Inputs
from koikoi.strategies.learning.months import MONTH_ROWS

FIRST, SECOND, OUTCOMES, STAGES = 128, 32, 32, 4  # powers of two: LLVM makes slow code of other vectors
FIRST_SCALE = 256
"""The first layer's whole numbers are its weights times this."""
_LOGIT_LIMIT = 20.0


class Head(Record):
    """The upper layers for one stage of the round."""

    second: Annotated[Array, "f4", FIRST, SECOND]
    second_bias: Annotated[Array, "f4", SECOND]
    last: Annotated[Array, "f4", SECOND, OUTCOMES]
    last_bias: Annotated[Array, "f4", OUTCOMES]


class Network(Record):
    first: Annotated[Array, "i2", ROWS, FIRST]
    heads: Annotated[Array, Head, STAGES]
    tells: Annotated[Array, "f4", MONTH_ROWS, 4]  # what a month's rows say of each of its cards: see `beliefs`


class Accumulator(Record):
    """The first layer's sums, which are updated from one position to the next, and the units above them."""

    sums: Annotated[Array, "i2", FIRST]
    first: Annotated[Array, "f4", FIRST]  # before rectifying
    second: Annotated[Array, "f4", SECOND]
    chances: Annotated[Array, "f4", OUTCOMES]
    inputs: Inputs
    stage: int
    setting: int
    padding: Annotated[Array, "i8", 2]  # to whole cache lines


@kernel
def exponential(logits: Any) -> Any:
    """Nearly e**x, as (1 + x/256)**256. Training and play share the approximation, so it costs nothing."""
    power = larger(where(logits > _LOGIT_LIMIT, _LOGIT_LIMIT, logits), -_LOGIT_LIMIT) * (1 / 256) + 1.0
    for _ in range(8):
        power *= power
    return power


@kernel
def refresh(accumulator: Accumulator, setting: int, network: Network) -> None:
    """Start from a position that has row 0 in every slot."""
    accumulator.setting, sums = setting, load(network.first, 0) * SLOTS
    while setting:
        sums += load(network.first, SETTING_ROWS + first_index(setting))
        setting &= setting - 1
    store(sums, accumulator.sums)
    store(load(accumulator.inputs.rows) & 0, accumulator.inputs.rows)


@kernel
def weighted_rows(total: Any, rows: Array, weights: Array, active: int, offset: int) -> Any:
    """`total` plus `weights[i] * rows[i]` for each `i` that is `offset` plus the index of a bit of `active`."""
    while active:
        index = offset + first_index(active)
        total += load(rows, index) * weights[np.uint64(index)]
        active &= active - 1
    return total


@routine
def forward(accumulator: Accumulator, inputs: Inputs, stage: int, network: Network) -> None:
    sums, changed = load(accumulator.sums), lane_bits(load(inputs.rows) != load(accumulator.inputs.rows), 0)
    while changed:
        slot = first_index(changed)
        sums += load(network.first, inputs.rows[slot]) - load(network.first, accumulator.inputs.rows[slot])
        changed &= changed - 1
    store(sums, accumulator.sums)
    assign(accumulator.inputs, inputs)
    accumulator.stage, head, first = stage, network.heads[stage], as_floats(sums) * (1 / FIRST_SCALE)
    store(first, accumulator.first)

    # The rows of units that are off are skipped.
    second = load(head.second_bias)
    for offset in range(0, FIRST, 64):
        second = weighted_rows(second, head.second, accumulator.first, lane_bits(sums > 0, offset), offset)
    store(second, accumulator.second)
    logits = weighted_rows(load(head.last_bias), head.last, accumulator.second, lane_bits(second > 0.0, 0), 0)
    odds = exponential(logits)
    store(odds * (1 / lane_sum(odds)), accumulator.chances)
