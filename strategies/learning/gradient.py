"""The network's weights as training holds them, the gradient of an error, and Adam's step."""

import math
from typing import Annotated, Any

import numpy as np

from koikoi.engine.core.state import State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import lane_bits, load, store, where
from koikoi.strategies.learning.beliefs import tell_of
from koikoi.strategies.learning.features import ROWS, SETTING_ROWS, SLOTS, scratch_inputs
from koikoi.strategies.learning.months import LETTER_OF_KIND, MONTH_ROWS, MONTHS, encode_months
from koikoi.strategies.learning.network import (
    FIRST,
    FIRST_SCALE,
    OUTCOMES,
    SECOND,
    STAGES,
    Accumulator,
    Head,
    Network,
    weighted_rows,
)

_SPARSITY = 5e-5  # a small cost on each unit that is on, since play skips those that are off


class Parameters(Record):
    """A `Network` all in floats: its weights before rounding, or their gradient."""

    first: Annotated[Array, "f4", ROWS, FIRST]
    heads: Annotated[Array, Head, STAGES]
    tells: Annotated[Array, "f4", MONTH_ROWS, 4]


class Transposed(Record):
    """A head with rows and columns swapped, so that errors flow back along whole rows."""

    second: Annotated[Array, "f4", SECOND, FIRST]
    last: Annotated[Array, "f4", OUTCOMES, SECOND]


class _Errors(Record):
    outcomes: Annotated[Array, "f4", OUTCOMES]
    second: Annotated[Array, "f4", SECOND]


_scratch_errors = scratch(_Errors)


@kernel
def _add_to_rows(rows: Array, error: Any, weights: Array, active: int, offset: int) -> None:
    while active:
        index = offset + first_index(active)
        store(load(rows, index) + error * weights[index], rows, index)
        active &= active - 1


@kernel
def _back_through_head(gradient: Head, step: Accumulator, error: Any, transposed: Transposed) -> Any:
    """Add a head's gradient, and return the error at the first layer."""
    errors, first, second = _scratch_errors(), load(step.first), load(step.second)
    store(error, errors.outcomes)
    store(load(gradient.last_bias) + error, gradient.last_bias)
    _add_to_rows(gradient.last, error, step.second, lane_bits(second > 0.0, 0), 0)

    at_second = weighted_rows(second * 0.0, transposed.last, errors.outcomes, (1 << OUTCOMES) - 1, 0)
    at_second = where(second > 0.0, at_second + _SPARSITY, 0.0)
    store(at_second, errors.second)
    store(load(gradient.second_bias) + at_second, gradient.second_bias)
    for offset in range(0, FIRST, 64):
        _add_to_rows(gradient.second, at_second, step.first, lane_bits(first > 0.0, offset), offset)

    at_first = weighted_rows(first * 0.0, transposed.second, errors.second, lane_bits(second > 0.0, 0), 0)
    return where(first > 0.0, at_first + _SPARSITY, 0.0)


@routine
def add_gradient(gradient: Parameters, step: Accumulator, error: Any, transposed: Array) -> None:
    """Add the gradient for one position, from `error`, the gradient at its logits."""
    at_first = _back_through_head(gradient.heads[step.stage], step, error, transposed[step.stage])
    for slot in range(SLOTS):
        store(load(gradient.first, step.inputs.rows[slot]) + at_first, gradient.first, step.inputs.rows[slot])
    setting = step.setting
    while setting:
        row = SETTING_ROWS + first_index(setting)
        store(load(gradient.first, row) + at_first, gradient.first, row)
        setting &= setting - 1


@routine
def add_tells_gradient(gradient: Parameters, state: State, network: Network) -> None:
    """Add the gradient of the logistic loss for which unseen cards the mover's opponent holds."""
    inputs, seat = scratch_inputs(), state.player & 1
    encode_months(inputs.rows, state, seat)
    unseen = unseen_by(state, seat)
    hidden = unseen & state.hand[seat ^ 1]
    usual_odds = count(hidden) / count(state.stock)
    while unseen:
        card = first_index(unseen)
        odds = usual_odds * math.exp(tell_of(card, inputs, network))
        for row in (inputs.rows[card >> 2], inputs.rows[MONTHS + (card >> 2)]):
            gradient.tells[row, LETTER_OF_KIND[card]] += odds / (1 + odds) - (hidden >> card & 1)
        unseen &= unseen - 1


@entry
def adam_step(weights: Array, gradient: Array, mean: Array, square: Array, rate: float) -> None:
    """Move flat arrays of weights against their gradient, and clear it."""
    step, floor = np.float32(rate), np.float32(0.01)  # the floor keeps rare inputs from leaping on one sighting
    for index in range(len(weights)):
        slope = gradient[index]
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.002) * (slope * slope + floor - square[index])
        weights[index] -= step * mean[index] / math.sqrt(square[index])
        gradient[index] = 0


@entry
def round_first_layer(network: Network, weights: Parameters) -> None:
    for row in range(ROWS):
        for unit in range(FIRST):
            network.first[row, unit] = np.int32(np.rint(weights.first[row, unit] * np.float32(FIRST_SCALE)))
