"""The opponent's likely hands, by replaying the round: with which would the network have chosen as they did?

This is importance sampling with `beliefs` as the proposal. Odds for single cards cannot say that a hand had no safer
discard, or a second card of a month; the replay can, and so tells about twice as much.
"""

import math
from typing import Annotated

from koikoi.engine.core.chance import Stream, fraction, next_word
from koikoi.engine.core.dealing import lay_out
from koikoi.engine.core.deck import months_of
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, State, logged_action, logged_phase, scratch_state
from koikoi.engine.core.turn import distinct
from koikoi.engine.core.views import determinize, hidden_count
from koikoi.engine.machine.bits import count, first_index, lowest
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.strategies.network.beliefs import CARDS, Belief, count_ways, sample_hand
from koikoi.strategies.network.equity import point_worth
from koikoi.strategies.network.evaluation import NetworkEvaluator, action_value

# The opponent is taken to choose by a softmax of the network's values, in points, and at times at random.
_TEMPERATURE, _RANDOM_SHARE = 0.2, 0.1
# A hand's weight is its likelihood and its cards' odds to these powers. The odds hold up better against weak players.
_LIKELIHOOD_POWER, _ODDS_POWER = 0.7, 0.4
HANDS_PER_SAMPLE = 16


class _Candidates(Record):
    hands: Annotated[Array, "i8", CARDS]
    weights: Annotated[Array, "f8", CARDS]
    count: int


_scratch_candidates = scratch(_Candidates)


@kernel
def _deal_again(state: State, view: State, rules: Options) -> None:
    """The start of the round as the mover knows it now. The opponent's hidden cards are in the stock."""
    seat, other = view.player, 1 - view.player
    mine, theirs = view.spent[seat] | (view.hand[seat] & ~view.shown[seat]), view.spent[other]
    state.score[0], state.score[1] = view.score[0], view.score[1]
    first, second = (theirs, mine) if seat else (mine, theirs)
    lay_out(state, first, second, view.dealt_field, view.month, view.dealer, rules)
    state.hand_size[other] += hidden_count(view, other)


@routine
def can_replay(view: State, rules: Options) -> bool:
    """Whether the log leads from a deal to the view. That of a position which was typed in may not."""
    state = scratch_state()
    _deal_again(state, view, rules)
    for index in range(view.log_length):
        action = logged_action(view.log[index])
        if state.phase != logged_phase(view.log[index]) or not legal_actions(state, rules) >> action & 1:
            return False
        apply(state, action, rules)
    return bool(state.stock == view.stock and state.player == view.player and state.turn == view.turn)


@kernel
def _alike(action: int, legal: int, rules: Options) -> int:
    """An action and those that repeat it."""
    alike, rest = 0, legal & months_of(1 << action)
    while rest:
        alike |= lowest(rest) * (count(distinct(lowest(rest) | (1 << action), rules)) == 1)
        rest &= rest - 1
    return alike | (1 << action)


@routine
def _chance_of(action: int, world: State, evaluator: NetworkEvaluator, rules: Options) -> float:
    legal = legal_actions(world, rules)
    alike = _alike(action, legal, rules)
    others = distinct(legal & ~alike, rules)
    if not others:
        return 1 / count(alike)
    value = action_value(evaluator, world, action, rules)
    temperature, choices, odds = _TEMPERATURE * point_worth(evaluator.worths), count(others) + 1, 1.0
    while others:
        gain = action_value(evaluator, world, first_index(others), rules) - value
        odds, others = odds + math.exp(gain / temperature), others & others - 1
    return ((1 - _RANDOM_SHARE) / odds + _RANDOM_SHARE / choices) / count(alike)


@routine
def _weigh(candidates: _Candidates, belief: Belief, view: State, evaluator: NetworkEvaluator, rules: Options) -> None:
    """Find how much likelier each hand is than `belief` has it. The evaluator is the opponent's."""
    past, world, other, weights = scratch_state(), scratch_state(), 1 - view.player, candidates.weights
    for each in range(candidates.count):
        weights[each] = 1.0
    _deal_again(past, view, rules)
    for index in range(view.log_length):
        action = logged_action(view.log[index])
        if past.player == other and past.phase != DRAW:
            for each in range(candidates.count):
                determinize(world, past, other, candidates.hands[each])
                weights[each] *= _chance_of(action, world, evaluator, rules)
        apply(past, action, rules)
    for each in range(candidates.count):
        odds, cards = 1.0, candidates.hands[each]
        while cards:
            odds, cards = odds * belief.odds[first_index(cards)], cards & cards - 1
        weights[each] = weights[each] ** _LIKELIHOOD_POWER * odds ** (_ODDS_POWER - 1)


@routine
def correct_odds(belief: Belief, view: State, evaluator: NetworkEvaluator, rules: Options) -> None:
    """Correct the odds for a hand of one hidden card, which can take in all that the replay tells."""
    candidates = _scratch_candidates()
    candidates.count = 0
    for card in range(CARDS):
        candidates.hands[candidates.count] = 1 << card
        candidates.count += belief.odds[card] > 0
    _weigh(candidates, belief, view, evaluator, rules)
    for each in range(candidates.count):
        belief.odds[first_index(candidates.hands[each])] *= candidates.weights[each]
    count_ways(belief)


@routine
def sample_hands(
    hands: Array, belief: Belief, view: State, evaluator: NetworkEvaluator, stream: Stream, rules: Options
) -> None:
    """Fill `hands` by systematic resampling. A likely hand may come several times."""
    candidates, total = _scratch_candidates(), 0.0
    candidates.count = HANDS_PER_SAMPLE
    for each in range(candidates.count):
        candidates.hands[each] = sample_hand(belief, view, stream, rules)
    _weigh(candidates, belief, view, evaluator, rules)
    for each in range(candidates.count):
        total += candidates.weights[each]
    step, each = total / HANDS_PER_SAMPLE, 0
    point = step * fraction(next_word(stream))
    for index in range(HANDS_PER_SAMPLE):
        while point > candidates.weights[each] and each < candidates.count - 1:
            point, each = point - candidates.weights[each], each + 1
        hands[index], point = candidates.hands[each], point + step
