"""Match equity: the chance to win a match from the lead, the months left and who deals."""

from typing import Annotated

import numpy as np

from koikoi.engine.core.definitions import BUILT_IN
from koikoi.engine.core.moves import lead
from koikoi.engine.core.options import NEVER, Options, plain_options
from koikoi.engine.core.scoring import call_factor
from koikoi.engine.core.state import EXHAUSTED, State
from koikoi.engine.core.succession import dealer_after_exhaustion, dealer_after_win, months_left, next_dealer
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record
from koikoi.engine.rules import Rules

MAX_LEAD = 255
_LEADS = 2 * MAX_LEAD + 1
TALLY_SHAPE = (2, _LEADS)
"""Counts of rounds by whether the dealer kept the deal, and by the `column` of the dealer's lead."""

# A won or lost match leaves every move equal. This much for a point keeps the play sensible there.
_POINT_WORTH = 2e-5

# The network's outcomes 0 to 15 favour the player, and 16 to 31 the opponent. 0 and 16 are an exhausted round
# with that side as the dealer. The others are wins that score from these units up, before any multiplier.
SIDE = 16
_LEAST_POINTS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 44, 60)
_HIGH_POINTS = (0, 1, 2, 3, 4, 5, 6, 7, 10, 14, 18, 22, 28, 40, 52, 76)


class Equity(Record):
    chances: Annotated[Array, "f4", 13, 2, _LEADS + 1]  # [months left, deals next, lead in steps + MAX_LEAD]
    unit: int  # the points that the network sees as one
    step: int  # the points between two columns of `chances`, or of a tally
    point_worth: float
    padding: Annotated[Array, "i8", 5]  # to whole cache lines


def unit_of(rules: Rules) -> int:
    """The points that make a rule set's yaku about as large as classic's, when they are counted as one."""
    return max(round(_sum_of_yaku(rules) / _sum_of_yaku(Rules())), 1)


def set_scale(equity: Equity, rules: Rules, *, in_single_points: bool = False) -> None:
    equity.unit = equity.step = 1 if in_single_points else unit_of(rules)
    if not in_single_points and rules.call_multiplier != "none":
        equity.step *= 4 if rules.field_multiplier else 2
    equity.point_worth = _POINT_WORTH / equity.unit


def _sum_of_yaku(rules: Rules) -> int:
    """Of the built-in yaku that are often made."""
    return sum(yaku.points for yaku in rules.definitions[: len(BUILT_IN)] if yaku.is_in_pile and not yaku.is_upgrade)


def rough_tally(rules: Rules) -> Array:
    """A first guess at how rounds go, for a network to play by until its own have been counted."""
    tally, points = np.zeros(TALLY_SHAPE), np.arange(1, 31)
    after_win, after_loss = (int(dealer_after_win(0, winner, plain_options(rules)) == 0) for winner in range(2))
    tally[after_win, MAX_LEAD + points] = 1.2 * 0.87**points
    tally[after_loss, MAX_LEAD - points] = 0.87**points
    return tally


def fill_equity(equity: Equity, tally: Array, rules: Rules) -> None:
    """Work back from the end of the match, with rounds that go as those in `tally` did."""
    leads = np.arange(-MAX_LEAD, MAX_LEAD + 1)
    final = (1 + np.sign(leads)) / 2
    decided = (abs(leads) * equity.step >= 2 * rules.start_points) & (rules.loser_pays and rules.start_points > 0)
    keeps_deal, columns = np.nonzero(tally)
    shares, dealing = tally[keeps_deal, columns, None] / tally.sum(), final
    swings = (columns[:, None] - MAX_LEAD) * (2 if rules.loser_pays else 1)
    reached = (leads + swings + MAX_LEAD).clip(0, _LEADS - 1)
    for months in range(13):
        equity.chances[months, :, :_LEADS] = after = np.array([1 - dealing[::-1], dealing])
        dealing = np.where(decided, final, (shares * after[keeps_deal[:, None], reached]).sum(axis=0))


def fill_for_points(equity: Equity) -> None:
    """An equity in which every point is worth the same, and the deal nothing."""
    equity.chances[..., :_LEADS] = np.linspace(0, 1, _LEADS)


@kernel
def column(equity: Equity, points: int) -> int:
    """The nearest, except that only a level score is in the middle."""
    if equity.step > 1 and points:
        points = max((abs(points) + equity.step // 2) // equity.step, 1) * (1 if points > 0 else -1)
    return min(max(points, -MAX_LEAD), MAX_LEAD) + MAX_LEAD


@kernel
def add_to_tally(tally: Array, equity: Equity, state: State, rules: Options) -> None:
    tally[int(next_dealer(state, rules) == state.dealer), column(equity, lead(state, state.dealer))] += 1


@kernel
def chance_before_round(equity: Equity, state: State, seat: int, rules: Options) -> float:
    ahead = state.score[seat] - state.score[1 - seat]
    return float(equity.chances[months_left(state, rules) + 1, int(state.dealer == seat), column(equity, ahead)])


@kernel
def _worth(equity: Equity, months: int, ahead: int, gain: int, deals: bool, rules: Options) -> float:
    place = np.uint64(column(equity, ahead + (2 * gain if rules.loser_pays else gain)))
    return float(equity.chances[np.uint64(months), np.uint64(deals), place]) + equity.point_worth * gain


@kernel
def final_worth(equity: Equity, state: State, seat: int, rules: Options) -> float:
    """A seat's chance to win the match after a finished round."""
    ahead, deals = state.score[seat] - state.score[1 - seat], next_dealer(state, rules) == seat
    return _worth(equity, months_left(state, rules), ahead, lead(state, seat), deals, rules)


@kernel
def _multiplier(state: State, winner: int, rules: Options) -> int:
    """That of the field, and that of the calls so far."""
    return int(state.multiplier * call_factor(state.calls[winner], state.calls[1 - winner], rules))


@kernel
def outcome_of(equity: Equity, state: State, seat: int, rules: Options) -> int:
    """Which of the network's outcomes a finished round was."""
    if state.ending == EXHAUSTED:
        return SIDE * (state.dealer != seat)
    outcome, unit = 1, equity.unit * _multiplier(state, state.winner, rules)
    while outcome < SIDE - 1 and _LEAST_POINTS[outcome + 1] * unit <= state.points[state.winner] + (unit - 1) // 2:
        outcome += 1
    return outcome + SIDE * (state.winner != seat)


@routine
def fill_worths(worths: Array, equity: Equity, state: State, seat: int, rules: Options) -> None:
    """What each of the network's outcomes would be worth to a seat."""
    months, ahead = months_left(state, rules), state.score[seat] - state.score[1 - seat]
    is_odd = rules.double_from == NEVER  # only doubling makes the large scores even
    for side in range(2):
        winner, sign = seat ^ side, 1 - 2 * side
        deals = dealer_after_exhaustion(winner, rules) == seat
        worths[SIDE * side] = _worth(equity, months, ahead, sign * rules.oya_ken, deals, rules)
        unit = sign * equity.unit * _multiplier(state, winner, rules)
        deals = dealer_after_win(state.dealer, winner, rules) == seat
        for outcome in range(1, SIDE):
            low, high = _LEAST_POINTS[outcome], _HIGH_POINTS[outcome]
            worth = _worth(equity, months, ahead, low * unit, deals, rules)
            if high > low:
                worth = (worth + _worth(equity, months, ahead, (high + is_odd) * unit, deals, rules)) / 2
            worths[SIDE * side + outcome] = worth


@kernel
def point_worth(worths: Array) -> float:
    """About what one unit of points is worth here: the unit for margins that should hold at any score."""
    # Outcome 9 is a win of about 13 points. Where a win costs the deal, it can seem to be worth nothing.
    return max(float(worths[9] - worths[SIDE + 9]) / 26, _POINT_WORTH / 2)


@kernel
def worth_span(worths: Array) -> float:
    """How far apart a very large win and as large a loss are."""
    return max(float(worths[14] - worths[SIDE + 14]), _POINT_WORTH)
