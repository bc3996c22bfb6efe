"""From one round to the next: the score, the dealer and the end of the match."""

from koikoi.engine.core.chance import random_word
from koikoi.engine.core.options import DEAL_ALTERNATES, LOSER_DEALS, Options
from koikoi.engine.core.state import EXHAUSTED, NOBODY, State
from koikoi.engine.machine.jit import kernel


@kernel
def first_dealer(match_key: int) -> int:
    """The seat that deals first. Drawing cards for it favours neither, so a coin stands in."""
    return random_word(match_key, 0) & 1


@kernel
def round_key(match_key: int, month: int) -> int:
    return random_word(match_key, month)


@kernel
def score_after(state: State, seat: int, rules: Options) -> int:
    """A seat's match score with this round's points."""
    return int(state.score[seat] + state.points[seat] - (state.points[1 - seat] if rules.loser_pays else 0))


@kernel
def dealer_after_exhaustion(dealer: int, rules: Options) -> int:
    return 1 - dealer if rules.exhausted_passes_deal or rules.next_dealer == DEAL_ALTERNATES else dealer


@kernel
def dealer_after_win(dealer: int, winner: int, rules: Options) -> int:
    """The next dealer. `winner` is NOBODY when both hands were lucky."""
    if rules.next_dealer == DEAL_ALTERNATES:
        return 1 - dealer
    if winner == NOBODY:
        return dealer
    return 1 - winner if rules.next_dealer == LOSER_DEALS else winner


@kernel
def next_dealer(state: State, rules: Options) -> int:
    if state.ending == EXHAUSTED:
        return dealer_after_exhaustion(state.dealer, rules)
    return dealer_after_win(state.dealer, state.winner, rules)


@kernel
def months_left(state: State, rules: Options) -> int:
    """The months after this one."""
    return max(rules.months - state.month, 0)


@kernel
def is_broke(score: int, rules: Options) -> bool:
    return rules.loser_pays and rules.start_points > 0 and score <= 0


@kernel
def ends_match(state: State, rules: Options) -> bool:
    """Whether a finished round is the last."""
    poorer = min(score_after(state, 0, rules), score_after(state, 1, rules))
    return state.month >= rules.months or is_broke(poorer, rules)
