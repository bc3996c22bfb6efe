"""Temporal-difference learning: the gradient of the network's errors over one round, and Adam's step."""

import math
from typing import Annotated, Any

import numpy as np

from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, scratch
from koikoi.engine.machine.vectors import lane_bits, load, store, where
from koikoi.strategies.learning.features import PLANES, Inputs, scratch_inputs
from koikoi.strategies.learning.network import (
    FIRST,
    OUTCOMES,
    SECOND,
    TELLS,
    Activity,
    Network,
    holding_odds,
    weighted_rows,
)

_LAMBDA = 0.4  # how much of a target is what happened later, and not the next position's estimate
_MOST_POSITIONS = 24  # two in each of a player's turns


class Trace(Record):
    """The positions that one seat passed through in a round."""

    steps: Annotated[Array, Activity, _MOST_POSITIONS]
    strayed: Annotated[Array, "u1", _MOST_POSITIONS]  # the seat explored next, so the sequel says nothing of this step
    length: int
    padding: Annotated[Array, "i8", 4]


class Transposed(Record):
    """The upper layers with rows and columns swapped, so that errors flow back along whole rows."""

    second: Annotated[Array, "f4", SECOND, FIRST]
    last: Annotated[Array, "f4", OUTCOMES, SECOND]


class _Errors(Record):
    outcomes: Annotated[Array, "f4", OUTCOMES]
    second: Annotated[Array, "f4", SECOND]
    cards: Annotated[Array, "f4", TELLS]


_scratch_errors = scratch(_Errors)


@kernel
def _add_to_rows(rows: Array, error: Any, weights: Array, active: int, offset: int) -> None:
    while active:
        index = offset + first_index(active)
        store(load(rows, index) + error * weights[index], rows, index)
        active &= active - 1


@routine
def _add_to_inputs(rows: Array, error: Any, inputs: Inputs, earlier: Inputs) -> None:
    """Add `error` to the rows of inputs that came on since `earlier`, and take it from those that went off."""
    for plane in range(PLANES):
        now = inputs.planes[plane]
        changed = now ^ earlier.planes[plane]
        while changed:
            bit = first_index(changed)
            row = 64 * plane + bit
            store(load(rows, row) + error * where(now >> bit & 1 != 0, 1.0, -1.0), rows, row)
            changed ^= 1 << bit


@kernel
def _back_to_first(gradient: Network, step: Activity, error: Any, transposed: Transposed) -> Any:
    """Add one position's gradient for the upper layers, and return its error at the first."""
    errors, first, second = _scratch_errors(), load(step.first), load(step.second)
    store(error, errors.outcomes)
    store(load(gradient.last_bias) + error, gradient.last_bias)
    _add_to_rows(gradient.last, error, step.second, lane_bits(second > 0.0, 0), 0)

    at_second = weighted_rows(second * 0.0, transposed.last, errors.outcomes, (1 << OUTCOMES) - 1, 0)
    at_second = where(second > 0.0, at_second, 0.0)
    store(at_second, errors.second)
    store(load(gradient.second_bias) + at_second, gradient.second_bias)
    for offset in range(0, FIRST, 64):
        _add_to_rows(gradient.second, at_second, step.first, lane_bits(first > 0.0, offset), offset)

    at_first = weighted_rows(first * 0.0, transposed.second, errors.second, lane_bits(second > 0.0, 0), 0)
    return where(first > 0.0, at_first, 0.0)


@routine
def learn_round(gradient: Network, trace: Trace, outcome: int, transposed: Transposed) -> None:
    """Add the gradient of the cross-entropy between each step's chances and its TD(λ) target."""
    errors, nothing = _scratch_errors(), scratch_inputs()
    clear(nothing)
    clear(errors)
    errors.outcomes[outcome] = 1.0
    target, later = load(errors.outcomes), load(gradient.first_bias) * 0.0
    for index in range(trace.length - 1, -1, -1):
        step = trace.steps[index]
        chances = load(step.chances)
        if trace.strayed[index]:
            target = chances
        # An input stays on for many steps. It gets the errors from where it came on, less those after it went off.
        later += _back_to_first(gradient, step, chances - target, transposed)
        _add_to_inputs(gradient.first, later, step.inputs, trace.steps[index - 1].inputs if index else nothing)
        target = target * _LAMBDA + chances * (1 - _LAMBDA)
    store(load(gradient.first_bias) + later, gradient.first_bias)


@routine
def learn_tells(gradient: Network, inputs: Inputs, unseen: int, held: int, network: Network) -> None:
    """Add the gradient of the logistic loss for which of the unseen cards the opponent held."""
    errors, nothing, odds = _scratch_errors(), scratch_inputs(), holding_odds(inputs, network)
    clear(nothing)
    store(odds / (odds + 1.0), errors.cards)
    for card in range(TELLS):
        errors.cards[card] = (errors.cards[card] - (held >> card & 1)) * (unseen >> card & 1)
    _add_to_inputs(gradient.tells, load(errors.cards), inputs, nothing)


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
