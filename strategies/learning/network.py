"""The network, and its forward pass in vector code.

inputs -> 128 rectified units -> 64 rectified units -> the chances of 32 outcomes of the round

Beside it, a linear model on the same inputs gives the odds that the opponent holds each card.
Every sum is added in a fixed order, so all processors get the same result.
"""

from typing import Annotated, Any

from koikoi.engine.machine.bits import first_index, larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clear
from koikoi.engine.machine.vectors import lane_bits, lane_sum, load, store, where
from koikoi.strategies.learning.features import INPUTS, PLANES, Inputs

FIRST, SECOND, OUTCOMES, TELLS = 128, 64, 32, 64
_LOGIT_LIMIT = 20.0


class Network(Record):
    first: Annotated[Array, "f4", INPUTS, FIRST]
    first_bias: Annotated[Array, "f4", FIRST]
    second: Annotated[Array, "f4", FIRST, SECOND]
    second_bias: Annotated[Array, "f4", SECOND]
    last: Annotated[Array, "f4", SECOND, OUTCOMES]
    last_bias: Annotated[Array, "f4", OUTCOMES]
    tells: Annotated[Array, "f4", INPUTS, TELLS]  # a column for each card, padded to whole vectors


class Activity(Record):
    """The network's units for one position. The next position updates the first layer by difference."""

    first: Annotated[Array, "f4", FIRST]  # before rectifying
    second: Annotated[Array, "f4", SECOND]
    chances: Annotated[Array, "f4", OUTCOMES]
    inputs: Inputs
    padding: Annotated[Array, "i8", -PLANES % 8]


@kernel
def exponential(logits: Any) -> Any:
    """Nearly e**x, as (1 + x/256)**256. Training and play share the approximation, so it costs nothing."""
    power = larger(where(logits > _LOGIT_LIMIT, _LOGIT_LIMIT, logits), -_LOGIT_LIMIT) * (1 / 256) + 1.0
    for _ in range(8):
        power *= power
    return power


@kernel
def reset(activity: Activity, network: Network) -> None:
    clear(activity.inputs)
    store(load(network.first_bias), activity.first)


@kernel
def weighted_rows(total: Any, rows: Array, weights: Array, active: int, offset: int) -> Any:
    """`total` plus `weights[i] * rows[i]` for each `i` that is `offset` plus the index of a bit of `active`."""
    while active:
        index = offset + first_index(active)
        total += load(rows, index) * weights[index & (len(weights) - 1)]
        active &= active - 1
    return total


@routine
def forward(activity: Activity, inputs: Inputs, network: Network) -> None:
    first = load(activity.first)
    for plane in range(PLANES):
        now = inputs.planes[plane]
        changed = now ^ activity.inputs.planes[plane]
        while changed:
            bit = first_index(changed)
            first += load(network.first, 64 * plane + bit) * where(now >> bit & 1 != 0, 1.0, -1.0)
            changed ^= 1 << bit
    store(first, activity.first)
    assign(activity.inputs, inputs)

    # Most units are off, and their rows are skipped.
    second = load(network.second_bias)
    for offset in range(0, FIRST, 64):
        second = weighted_rows(second, network.second, activity.first, lane_bits(first > 0.0, offset), offset)
    store(second, activity.second)
    logits = weighted_rows(load(network.last_bias), network.last, activity.second, lane_bits(second > 0.0, 0), 0)
    odds = exponential(logits)
    store(odds / lane_sum(odds), activity.chances)


@kernel
def holding_odds(inputs: Inputs, network: Network) -> Any:
    """For each card, the odds that it is in the opponent's hand if it is unseen."""
    logits = load(network.tells, 0) * 0.0
    for plane in range(PLANES):
        active = inputs.planes[plane]
        while active:
            logits += load(network.tells, 64 * plane + first_index(active))
            active ^= 1 << first_index(active)
    return exponential(logits)
