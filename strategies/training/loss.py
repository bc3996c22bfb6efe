"""What one decision teaches: the network's guesses after two actions, corrected by what it thinks a turn later.

Luck moves both lines alike, so the gap between their errors, which is all that decides a move, is learnt from far fewer
rounds than either value.
"""

from typing import Annotated, Any

from koikoi.engine.machine.bits import larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear
from koikoi.engine.machine.vectors import lane_sum, load, store, where
from koikoi.strategies.network.equity import worth_span
from koikoi.strategies.network.nnue import OUTCOMES, Accumulator
from koikoi.strategies.training.gradient import FirstErrors, Gradient, add_first_gradient, back_through_head

# The weights of a line's own error in a pair, of the gap between a pair's errors, and of a lone line's error.
_OWN_WEIGHT, _GAP_WEIGHT, _LONE_WEIGHT = 0.14, 0.35, 0.35
_VALUE_WEIGHT = 3.0
_SPANS_PER_SPREAD = 1 / 8  # about the standard deviation of a round's worth


class Line(Record):
    guess: Accumulator  # the network just after the action
    hindsight: Annotated[Array, "f4", OUTCOMES]  # the chances a turn later
    at_first: FirstErrors
    guessed: bool  # not if the action ended the round
    padding: Annotated[Array, "i8", 7]  # to whole cache lines


class Lesson(Record):
    taken: Line
    rival: Line


@kernel
def _with_value_error(error: Any, chances: Any, worths: Array) -> Any:
    """`error` is the cross-entropy's gradient at the logits. This adds that of the squared error of the value."""
    gains = (load(worths) - lane_sum(chances * load(worths))) * (1 / (_SPANS_PER_SPREAD * worth_span(worths)))
    gains = larger(where(gains > 5.0, 5.0, gains), -5.0)
    return error + chances * gains * (_VALUE_WEIGHT * lane_sum(error * gains))


@routine
def learn(lesson: Lesson, gradient: Gradient, total: FirstErrors, worths: Array, transposed: Array) -> None:
    """Add a lesson's gradient, except for the setting's rows. What those get is added to `total`."""
    taken, rival = lesson.taken, lesson.rival
    for line, other in ((taken, rival), (rival, taken)):
        if line.guessed:
            error = load(line.guess.chances) - load(line.hindsight)
            gap = error - (load(other.guess.chances) - load(other.hindsight))
            error = error * _OWN_WEIGHT + gap * _GAP_WEIGHT if other.guessed else error * _LONE_WEIGHT
            error = _with_value_error(error, load(line.guess.chances), worths)
            back_through_head(line.at_first, gradient, line.guess, error, transposed)
            store(load(total.units) + load(line.at_first.units), total.units)
        else:
            clear(line.at_first)
    if taken.guessed or rival.guessed:
        first, second = taken if taken.guessed else rival, rival if rival.guessed else taken
        add_first_gradient(gradient, first.guess, taken.at_first, second.guess, rival.at_first)
