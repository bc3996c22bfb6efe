"""What a round's points are worth to the match, by a formula and with no training."""

import math

from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.succession import dealer_after_win, months_left
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Record

_SWING_PER_MONTH = 12.0  # a lead of this times the root of the months left wins about 85 % of matches
_DEAL_WORTH = 2.0  # in points, to the next dealer
_DAMPING = 0.02  # rare large scores are mostly noise to a search
_TYPICAL_SCORE, _MOST_VALUE = 8.0, 50.0


class Stakes(Record):
    """Seat 0's side of the match."""

    ahead: float
    per_point: float
    deal_worth: float
    scale: float
    centre: float


@kernel
def _standing(stakes: Stakes, lead: float) -> float:
    """Rises from -1 to 1 with the chance to win the match."""
    gain = lead / (1 + _DAMPING * abs(lead)) + stakes.deal_worth * ((lead > 0) - (lead < 0))
    ahead = stakes.ahead + stakes.per_point * gain
    return ahead / math.sqrt(1 + ahead * ahead)


@kernel
def set_stakes(stakes: Stakes, view: State, rules: Options) -> None:
    months = months_left(view, rules)
    stakes.per_point = 1 / (1 + _SWING_PER_MONTH * math.sqrt(months))
    stakes.ahead = stakes.per_point * (view.score[0] - view.score[1]) / (2 if rules.loser_pays else 1)
    swing = dealer_after_win(0, 1, rules) - dealer_after_win(0, 0, rules)  # 1 if the winner deals, -1 if the loser
    stakes.deal_worth = _DEAL_WORTH * swing if months else 0.0
    # Scaled to about a unit a point, one exploration constant serves at any score.
    high, low = _standing(stakes, _TYPICAL_SCORE), _standing(stakes, -_TYPICAL_SCORE)
    stakes.scale, stakes.centre = 2 * _TYPICAL_SCORE / max(high - low, 1e-9), (high + low) / 2


@kernel
def match_value(stakes: Stakes, lead: float) -> float:
    """Seat 0's lead in the round, as a value for the match."""
    return min(max((_standing(stakes, lead) - stakes.centre) * stakes.scale, -_MOST_VALUE), _MOST_VALUE)
