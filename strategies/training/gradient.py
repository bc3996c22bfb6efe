"""The loss of a decision, and its gradient.

A decision's sample has the network's guesses after two actions, and what it thinks of each a turn later. Luck moves
both alike, so the gap between their errors, which is all that decides a move, is learnt from few rounds.

The gradient is summed in whole numbers. Their sum does not depend on its order, so any number of workers finds the
same one.
"""

import math
from typing import Annotated, Any

import numpy as np

from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import count, first_index, larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, scratch
from koikoi.engine.machine.vectors import as_floats, as_integers, lane_bits, lane_sum, load, store, where
from koikoi.strategies.network.beliefs import find_hand_features, hand_logit, logit_places, scratch_hand_features
from koikoi.strategies.network.context import Context
from koikoi.strategies.network.equity import worth_span
from koikoi.strategies.network.inputs import ROWS
from koikoi.strategies.network.nnue import (
    FIRST,
    FIRST_SCALE,
    OUTCOMES,
    SECOND,
    STAGES,
    Accumulator,
    Head,
    Nnue,
    weighted_rows,
)

GRADIENT_SCALE = 2**17
"""A gradient's whole numbers are its slopes times this."""
# In those numbers. Play skips the units that are off, so being on costs a little. The smaller cost revives dead ones.
_ON_COST, _OFF_COST = 7.0, 1.0
# The weights of a branch's own error in a pair, of the gap between a pair's errors, and of a lone branch's error.
_OWN_WEIGHT, _GAP_WEIGHT, _LONE_WEIGHT = 0.14, 0.35, 0.35
_VALUE_WEIGHT = 3.0
_SPANS_PER_SPREAD = 1 / 8  # about the standard deviation of a round's worth


class Parameters(Record):
    """A network's weights before rounding."""

    first: Annotated[Array, "f4", ROWS, FIRST]
    heads: Annotated[Array, Head, STAGES]
    hand_logits: Annotated[Array, "f4", ROWS, 4]


class _HeadGradient(Record):
    second: Annotated[Array, "i4", FIRST, SECOND]
    second_bias: Annotated[Array, "i4", SECOND]
    last: Annotated[Array, "i4", SECOND, OUTCOMES]
    last_bias: Annotated[Array, "i4", OUTCOMES]


class Gradient(Record):
    """The sums for a step of learning, laid out as `Parameters` is."""

    first: Annotated[Array, "i4", ROWS, FIRST]
    heads: Annotated[Array, _HeadGradient, STAGES]
    hand_logits: Annotated[Array, "i4", ROWS, 4]


class Transposed(Record):
    """A head with rows and columns swapped, so that errors flow back along whole rows."""

    second: Annotated[Array, "f4", SECOND, FIRST]
    last: Annotated[Array, "f4", OUTCOMES, SECOND]


class FirstErrors(Record):
    """The gradient at the first layer's sums, which each of a position's rows gets."""

    units: Annotated[Array, "i4", FIRST]


class _Errors(Record):
    outcomes: Annotated[Array, "f4", OUTCOMES]
    second: Annotated[Array, "f4", SECOND]


_scratch_errors = scratch(_Errors)


def transpose(transposed: Array, heads: Array) -> None:
    for layer in ("second", "last"):
        transposed[layer] = heads[layer].swapaxes(1, 2)


@kernel
def _add_outer_product(rows: Array, error: Any, weights: Array, active: int, offset: int) -> None:
    while active:
        index = offset + first_index(active)
        store(load(rows, index) + as_integers(error * np.float32(weights[index])), rows, index)
        active &= active - 1


@routine
def back_through_head(
    at_first: FirstErrors, gradient: Gradient, step: Accumulator, error: Any, transposed: Array
) -> None:
    """Add the gradient of a position's head, from `error`, the gradient at its logits, and fill `at_first`."""
    head, swapped, errors = gradient.heads[step.stage], transposed[step.stage], _scratch_errors()
    error, second = error * GRADIENT_SCALE, load(step.second)
    store(error, errors.outcomes)
    store(load(head.last_bias) + as_integers(error), head.last_bias)
    _add_outer_product(head.last, error, step.second, lane_bits(second > 0.0, 0), 0)

    at_second = weighted_rows(second * 0.0, swapped.last, errors.outcomes, (1 << OUTCOMES) - 1, 0)
    at_second = where(second > 0.0, at_second + _ON_COST, 0.0)
    store(load(head.second_bias) + as_integers(at_second), head.second_bias)
    store(at_second, errors.second)
    is_on = load(step.sums) > 0
    for offset in range(0, FIRST, 64):
        _add_outer_product(head.second, at_second * (1 / FIRST_SCALE), step.sums, lane_bits(is_on, offset), offset)

    first = as_floats(load(step.sums))
    below = weighted_rows(first * 0.0, swapped.second, errors.second, lane_bits(second > 0.0, 0), 0)
    store(as_integers(where(first > 0.0, below + _ON_COST, -_OFF_COST)), at_first.units)


@kernel
def _add_to_row(gradient: Gradient, row: int, errors: Any) -> None:
    store(load(gradient.first, row) + errors, gradient.first, row)


@kernel
def _add_to_rows(gradient: Gradient, rows: Array, errors: FirstErrors, other_rows: Array, others: FirstErrors) -> None:
    for slot in range(len(rows)):
        if rows[slot] == other_rows[slot]:
            _add_to_row(gradient, rows[slot], load(errors.units) + load(others.units))
        else:
            _add_to_row(gradient, rows[slot], load(errors.units))
            _add_to_row(gradient, other_rows[slot], load(others.units))


@routine
def add_first_gradient(
    gradient: Gradient, step: Accumulator, errors: FirstErrors, other: Accumulator, others: FirstErrors
) -> None:
    """Add the gradient of the rows of two positions. Most rows belong to both, and are written once."""
    _add_to_rows(gradient, step.inputs.rows, errors, other.inputs.rows, others)
    _add_to_rows(gradient, step.inputs.tactics, errors, other.inputs.tactics, others)


@routine
def add_context_gradient(gradient: Gradient, context: Context, errors: FirstErrors) -> None:
    """Add to a context's rows. `errors` is the sum over the positions that had this context."""
    for index in range(context.count):
        _add_to_row(gradient, context.rows[index], load(errors.units))


@routine
def add_hand_gradient(gradient: Gradient, state: State, network: Nnue, unit: int, rules: Options) -> None:
    """Add the gradient of the logistic loss for which unseen cards the mover's opponent holds."""
    features, seat = scratch_hand_features(), state.player & 1
    find_hand_features(features, state, unit, rules)
    unseen = unseen_by(state, seat)
    hidden = unseen & state.hand[seat ^ 1]
    usual_odds = count(hidden) / count(state.stock)
    while unseen:
        card = first_index(unseen)
        odds = usual_odds * math.exp(hand_logit(card, features, network))
        for place in logit_places(card, features):
            gradient.hand_logits[place] += int(GRADIENT_SCALE * (odds / (1 + odds) - (hidden >> card & 1)))
        unseen &= unseen - 1


class Branch(Record):
    guess: Accumulator  # the network just after the action
    hindsight: Annotated[Array, "f4", OUTCOMES]  # the chances a turn later
    at_first: FirstErrors
    guessed: bool  # not if the action ended the round
    padding: Annotated[Array, "i8", 7]  # to whole cache lines


class Sample(Record):
    taken: Branch
    rival: Branch


@kernel
def _with_value_error(error: Any, chances: Any, worths: Array) -> Any:
    """`error` is the cross-entropy's gradient at the logits. This adds that of the squared error of the value."""
    gains = (load(worths) - lane_sum(chances * load(worths))) * (1 / (_SPANS_PER_SPREAD * worth_span(worths)))
    gains = larger(where(gains > 5.0, 5.0, gains), -5.0)
    return error + chances * gains * (_VALUE_WEIGHT * lane_sum(error * gains))


@routine
def learn(sample: Sample, gradient: Gradient, total: FirstErrors, worths: Array, transposed: Array) -> None:
    """Add a sample's gradient, except for the context's rows. What those get is added to `total`."""
    taken, rival = sample.taken, sample.rival
    for branch, other in ((taken, rival), (rival, taken)):
        if branch.guessed:
            error = load(branch.guess.chances) - load(branch.hindsight)
            gap = error - (load(other.guess.chances) - load(other.hindsight))
            error = error * _OWN_WEIGHT + gap * _GAP_WEIGHT if other.guessed else error * _LONE_WEIGHT
            error = _with_value_error(error, load(branch.guess.chances), worths)
            back_through_head(branch.at_first, gradient, branch.guess, error, transposed)
            store(load(total.units) + load(branch.at_first.units), total.units)
        else:
            clear(branch.at_first)
    if taken.guessed or rival.guessed:
        first, second = taken if taken.guessed else rival, rival if rival.guessed else taken
        add_first_gradient(gradient, first.guess, taken.at_first, second.guess, rival.at_first)
