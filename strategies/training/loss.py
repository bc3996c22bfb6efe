"""The loss of one decision: the network's guesses after two actions, against what it thinks a turn later.

Luck moves both branches alike, so the gap between their errors, which is all that decides a move, is learnt from far
fewer rounds than either value.
"""

from typing import Annotated, Any

from koikoi.engine.machine.bits import larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear
from koikoi.engine.machine.vectors import lane_sum, load, store, where
from koikoi.strategies.network.equity import worth_span
from koikoi.strategies.network.nnue import OUTCOMES, Accumulator
from koikoi.strategies.training.gradient import FirstErrors, Gradient, add_first_gradient, back_through_head

# The weights of a branch's own error in a pair, of the gap between a pair's errors, and of a lone branch's error.
_OWN_WEIGHT, _GAP_WEIGHT, _LONE_WEIGHT = 0.14, 0.35, 0.35
_VALUE_WEIGHT = 3.0
_SPANS_PER_SPREAD = 1 / 8  # about the standard deviation of a round's worth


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
