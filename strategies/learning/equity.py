"""Match equity: the chance to win a match from the lead, the months left and who deals."""

from typing import Annotated

import numpy as np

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
"""Counts of rounds by whether the dealer kept the deal, and by the dealer's lead + MAX_LEAD."""

# A won or lost match leaves every move equal. This much for a point keeps the play sensible there.
_POINT_WORTH = 2e-5

# The network's outcomes 0 to 15 favour the player, and 16 to 31 the opponent. 0 and 16 are an exhausted round
# with that side as the dealer. The others are wins that score from these points up, before any multiplier.
_SIDE = 16
_LEAST_POINTS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 44, 60)
_HIGH_POINTS = (0, 1, 2, 3, 4, 5, 6, 7, 10, 14, 18, 22, 28, 40, 52, 76)


class Equity(Record):
    chances: Annotated[Array, "f4", 13, 2, _LEADS + 1]  # [months left, deals next, lead + MAX_LEAD]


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
    decided = (abs(leads) >= 2 * rules.start_points) & (rules.loser_pays and rules.start_points > 0)
    shares, dealing = tally / tally.sum(), final
    for months in range(13):
        equity.chances[months, :, :_LEADS] = 1 - dealing[::-1], dealing
        after, dealing = (1 - dealing[::-1], dealing), np.zeros(_LEADS)
        for keeps_deal, index in zip(*np.nonzero(shares), strict=True):
            swing = (index - MAX_LEAD) * (2 if rules.loser_pays else 1)
            dealing += shares[keeps_deal, index] * after[keeps_deal].take(leads + swing + MAX_LEAD, mode="clip")
        dealing = np.where(decided, final, dealing)


def fill_for_points(equity: Equity) -> None:
    """An equity in which every point is worth the same, and the deal nothing."""
    equity.chances[..., :_LEADS] = np.linspace(0, 1, _LEADS)


@kernel
def _column(points: int) -> int:
    return min(max(points, -MAX_LEAD), MAX_LEAD) + MAX_LEAD


@kernel
def add_to_tally(tally: Array, state: State, rules: Options) -> None:
    tally[int(next_dealer(state, rules) == state.dealer), _column(lead(state, state.dealer))] += 1


@kernel
def chance_before_round(equity: Equity, state: State, seat: int, rules: Options) -> float:
    ahead = state.score[seat] - state.score[1 - seat]
    return float(equity.chances[months_left(state, rules) + 1, int(state.dealer == seat), _column(ahead)])


@kernel
def _worth(equity: Equity, state: State, seat: int, gain: int, dealer: int, rules: Options) -> float:
    ahead = state.score[seat] - state.score[1 - seat] + (2 * gain if rules.loser_pays else gain)
    return float(equity.chances[months_left(state, rules), int(dealer == seat), _column(ahead)]) + _POINT_WORTH * gain


@kernel
def final_worth(equity: Equity, state: State, seat: int, rules: Options) -> float:
    """A seat's chance to win the match after a finished round."""
    return _worth(equity, state, seat, lead(state, seat), next_dealer(state, rules), rules)


@kernel
def _multiplier(state: State, winner: int, rules: Options) -> int:
    """That of the field, and that of the calls so far."""
    return int(state.multiplier * call_factor(state.calls[winner], state.calls[1 - winner], rules))


@kernel
def outcome_of(state: State, seat: int, rules: Options) -> int:
    """Which of the network's outcomes a finished round was."""
    if state.ending == EXHAUSTED:
        return _SIDE * (state.dealer != seat)
    outcome, multiplier = 0, _multiplier(state, state.winner, rules)
    while outcome < _SIDE - 1 and _LEAST_POINTS[outcome + 1] * multiplier <= state.points[state.winner]:
        outcome += 1
    return outcome + _SIDE * (state.winner != seat)


@routine
def fill_worths(worths: Array, equity: Equity, state: State, seat: int, rules: Options) -> None:
    """What each of the network's outcomes would be worth to a seat."""
    for side in range(2):
        winner, sign = seat ^ side, 1 - 2 * side
        exhausted = _worth(equity, state, seat, sign * rules.oya_ken, dealer_after_exhaustion(winner, rules), rules)
        worths[_SIDE * side] = exhausted
        unit, dealer = sign * _multiplier(state, winner, rules), dealer_after_win(state.dealer, winner, rules)
        for outcome in range(1, _SIDE):
            low, high = _LEAST_POINTS[outcome], _HIGH_POINTS[outcome]
            high += high > low and rules.double_from == NEVER  # only doubling makes the large scores even
            low_worth = _worth(equity, state, seat, low * unit, dealer, rules)
            high_worth = _worth(equity, state, seat, high * unit, dealer, rules)
            worths[_SIDE * side + outcome] = (low_worth + high_worth) / 2


@kernel
def point_worth(worths: Array) -> float:
    """About what one point is worth here: the unit for margins that should hold at any score."""
    # Outcome 9 is a win of about 13 points. Where a win costs the deal, it can seem to be worth nothing.
    return max(float(worths[9] - worths[_SIDE + 9]) / 26, _POINT_WORTH / 2)
