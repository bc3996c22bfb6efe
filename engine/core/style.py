"""Running totals of how a player plays, kept as matches are played so that no report need replay them."""

from typing import Annotated

from koikoi.engine.core.counting import scoring_yaku
from koikoi.engine.core.deck import has_whole_month, month_cards
from koikoi.engine.core.definitions import KUTTSUKI, MAX_YAKU, TESHI
from koikoi.engine.core.moves import lead
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import EXHAUSTED, LUCKY, STOPPED, State
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record

_ByRole = Annotated[Array, "i8", 2]  # [as non-dealer, as dealer]


class Style(Record):
    """One player's totals. Every field is a 64-bit sum, so styles add up as flat arrays."""

    rounds: _ByRole
    rounds_won: _ByRole
    points_won: _ByRole
    points_conceded: _ByRole
    rounds_exhausted: int
    yaku: Annotated[Array, "i8", MAX_YAKU]  # rounds in which each scored, in the order of `Rules.yaku`
    chances_to_call: int
    calls: int
    called_rounds: int  # rounds with at least one call of this player's
    called_won: int
    called_lost: int
    called_lead: int  # the sum of its points less the opponent's in those rounds
    called_forgone: int  # the sum of what stopping at the first call would have paid
    decisions: int
    timed_decisions: int
    nanoseconds: int  # spent on the timed decisions


@kernel
def count_round(style: Style, state: State, seat: int, rules: Options) -> None:
    role = int(state.dealer == seat)
    style.rounds[role] += 1
    style.rounds_won[role] += state.winner == seat
    style.points_won[role] += state.points[seat]
    style.points_conceded[role] += state.points[1 - seat]
    style.rounds_exhausted += state.ending == EXHAUSTED
    if state.calls[seat]:
        style.calls += state.calls[seat]
        style.called_rounds += 1
        style.called_won += state.winner == seat
        style.called_lost += state.winner == 1 - seat
        style.called_lead += lead(state, seat)
    if state.ending == LUCKY and state.shown[seat]:
        style.yaku[TESHI if has_whole_month(state.hand[seat]) else KUTTSUKI] += 1
    elif state.ending == STOPPED and state.winner == seat:
        calls = int(state.calls[seat] > 0)  # as wide as in `yaku_total`, so that one compilation serves both
        scored = scoring_yaku(state.pile[seat], month_cards(state.month), calls, rules)[0]
        while scored:
            style.yaku[first_index(scored)] += 1
            scored &= scored - 1
