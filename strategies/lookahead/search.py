"""Search guided by the network: each action is tried in likely worlds, with the network playing both sides."""

import math
from typing import Annotated

from koikoi.engine.core.chance import Stream, below, next_word
from koikoi.engine.core.dealing import prevents_play
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, OVER, PICK_FOR_PLAYED, PLAY, State, scratch_state
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE, distinct
from koikoi.engine.core.views import determinize, hidden_count
from koikoi.engine.machine.bits import count, first_index, nth
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, scratch
from koikoi.strategies.lookahead.hand_reading import HANDS_PER_SAMPLE, can_replay, correct_odds, sample_hands
from koikoi.strategies.network.beliefs import CARDS, Belief, form_belief, sample_hand
from koikoi.strategies.network.equity import point_worth
from koikoi.strategies.network.evaluation import (
    NetworkEvaluator,
    action_value,
    best_action,
    best_of,
    position_value,
    reset,
)
from koikoi.strategies.network.model import model_at

# In points: how far two actions differ in one world. That guess counts as so many worlds beside those measured.
_USUAL_SPREAD, _USUAL_SPREADS_WORLDS = 3.0, 8
_TURNS_AHEAD = 2  # one turn repeats many of the network's own errors, and three add only noise
_NEAR_SHARE = 0.4  # of the value one turn ahead in a world's; it is less noisy, but tells less
_LEAST_PRIOR_WORLDS = 12.0
_LEAST_PROMISE = 0.65  # over the budget: an action is tried only while its `_promise` is more
_TO_THE_END = -1
_MOST_ENUMERATED_DRAWS = 2
# Steps that spread a sequence evenly over two dimensions: 2**32 over the plastic number, and over its square.
_EVEN_STEPS = (3242174889, 2447445414)


class Lookahead(Record):
    model: int  # its address
    simulations: int
    infers: bool
    enumerates: bool
    values_all: bool  # for analysis: drop no action, and search even if there is only one
    values: Annotated[Array, "f8", HAND_SIZE]  # the result, in the order of the distinct legal actions


class _Tallies(Record):
    """Arrays are indexed by an action's rank."""

    priors: Annotated[Array, "f8", HAND_SIZE]
    prior_worlds: float
    latest: Annotated[Array, "f8", HAND_SIZE]
    sums: Annotated[Array, "f8", HAND_SIZE]
    squared_gaps: Annotated[Array, "f8", HAND_SIZE, HAND_SIZE]


class _Workspace(Record):
    evaluators: Annotated[Array, NetworkEvaluator, 2]
    belief: Belief
    tallies: _Tallies
    hands: Annotated[Array, "i8", HANDS_PER_SAMPLE]
    draws: Annotated[Array, "i8", STOCK_SIZE]  # for each coming draw, the card's rank in the stock


_scratch_workspace = scratch(_Workspace)


@routine
def _try_action(work: _Workspace, view: State, hidden: int, action: int, depth: int, rules: Options) -> float:
    """The mover's value after an action in one world, once `depth` more of their turns have come or the round ends."""
    world, seat, drawn = scratch_state(), view.player, 0
    earlier, share = 0.0, 1.0  # what the turns passed have added to the value, and the share that they leave
    determinize(world, view, 1 - seat, hidden)
    while True:
        apply(world, action, rules)
        evaluator = work.evaluators[world.player]
        if world.phase == OVER:
            return earlier + share * position_value(work.evaluators[seat], world, rules)
        if world.phase == DRAW:
            action, drawn = first_index(nth(world.stock, work.draws[drawn])), drawn + 1
        elif world.phase == PLAY and world.player == seat and depth != _TO_THE_END:
            actions, depth = distinct(legal_actions(world, rules), rules), depth - 1
            action, value = best_of(evaluator, world, actions, rules)
            if depth == 0:
                return earlier + share * value
            earlier, share = earlier + share * _NEAR_SHARE * value, share * (1 - _NEAR_SHARE)
        else:
            action = best_action(evaluator, world, rules)


@kernel
def _draws_left(view: State, rules: Options) -> int:
    """The most cards that can still turn up."""
    this_turn = view.phase == PICK_FOR_PLAYED
    return STOCK_SIZE if rules.blind_match else int(view.hand_size[0] + view.hand_size[1] + this_turn)


@routine
def _enumerate(work: _Workspace, view: State, actions: int, settings: Lookahead, rules: Options) -> None:
    """Near the end, go through every card that the opponent may hold and every order of the draws."""
    opponent, total_weight = 1 - view.player, 0.0
    holds, orders = hidden_count(view, opponent), 1
    stock_size, draws = count(view.stock) - holds, _draws_left(view, rules)
    for draw in range(draws):
        orders *= stock_size - draw
    if holds and settings.infers and can_replay(view, rules):
        correct_odds(work.belief, view, work.evaluators[opponent], rules)
    for card in range(CARDS if holds else 1):
        hidden, weight = holds << card, work.belief.odds[card] if holds else 1.0
        if weight == 0 or prevents_play(hidden | view.spent[opponent], rules):
            continue
        total_weight += weight * orders
        for order in range(orders):
            for draw in range(draws):
                order, work.draws[draw] = divmod(order, stock_size - draw)
            for rank in range(count(actions)):
                action = first_index(nth(actions, rank))
                value = _try_action(work, view, hidden, action, _TO_THE_END, rules)
                work.tallies.sums[rank] += weight * value
    for rank in range(count(actions)):
        settings.values[rank] = work.tallies.sums[rank] / total_weight


@kernel
def _prior_worlds(cards_in_hand: int, trust: float) -> float:
    """How many worlds the network's own value counts as. It errs more late in a round, where play turns sharp."""
    return trust * _LEAST_PRIOR_WORLDS + 0.7 * cards_in_hand * cards_in_hand


@kernel
def _promise(deficit: float, variance: float, evidence: float) -> float:
    """In proportion to what one more world is expected to add to the chance to win, by overturning a `deficit`."""
    return math.sqrt(variance) / evidence * math.exp(-0.5 * deficit * deficit * evidence / variance)


@kernel
def _leader(live: int, settings: Lookahead) -> int:
    """The first of the `live` ranks with the highest value."""
    leader = first_index(live)
    for rank in range(HAND_SIZE):
        leader = rank if live >> rank & 1 and settings.values[rank] > settings.values[leader] else leader
    return leader


@kernel
def _review(tallies: _Tallies, live: int, worlds: int, unit: float, settings: Lookahead) -> int:
    """Update the values of the `live` ranks, and return those that are still worth trying."""
    evidence = tallies.prior_worlds + worlds
    for rank in range(HAND_SIZE):
        if live >> rank & 1:
            settings.values[rank] = (tallies.prior_worlds * tallies.priors[rank] + tallies.sums[rank]) / evidence
    leader, least_promise = _leader(live, settings), model_at(settings.model).trust * _LEAST_PROMISE
    for rank in range(HAND_SIZE):
        if live >> rank & 1 and rank != leader and not settings.values_all:
            squares = _USUAL_SPREADS_WORLDS * (_USUAL_SPREAD * unit) ** 2 + tallies.squared_gaps[rank, leader]
            deficit = settings.values[leader] - settings.values[rank]
            variance = squares / (_USUAL_SPREADS_WORLDS + worlds)
            if _promise(deficit, variance, evidence) * settings.simulations < least_promise:
                live ^= 1 << rank
    return live


@kernel
def _choose_draws(work: _Workspace, draws: int, stock_size: int, offsets: int, world: int, stream: Stream) -> None:
    """The first two draws matter most, so from world to world they cover the stock evenly, and not at random."""
    for draw in range(draws):
        word = (offsets >> 32 * draw & 0xFFFF_FFFF) + world * _EVEN_STEPS[draw] if draw < 2 else next_word(stream)
        work.draws[draw] = below(stock_size - draw, word)


@kernel
def _try_live_actions(work: _Workspace, view: State, hidden: int, actions: int, live: int, rules: Options) -> None:
    tallies = work.tallies
    for rank in range(count(actions)):
        if live >> rank & 1:
            action = first_index(nth(actions, rank))
            tallies.latest[rank] = _try_action(work, view, hidden, action, _TURNS_AHEAD, rules)
            tallies.sums[rank] += tallies.latest[rank]
    for rank in range(count(actions)):
        for other in range(count(actions)):
            tallies.squared_gaps[rank, other] += (tallies.latest[rank] - tallies.latest[other]) ** 2


@routine
def _sample(work: _Workspace, view: State, actions: int, settings: Lookahead, stream: Stream, rules: Options) -> int:
    """Try the actions in the same worlds, and return the ranks that are left.

    An action is dropped, with its value so far, once it is clearly not the best or little is at stake.
    """
    tallies, evaluator = work.tallies, work.evaluators[view.player]
    for rank in range(count(actions)):
        action = first_index(nth(actions, rank))
        tallies.priors[rank] = action_value(evaluator, view, action, rules)
    tallies.prior_worlds = _prior_worlds(view.hand_size[view.player], model_at(settings.model).trust)
    stock_size, unit = count(view.stock) - hidden_count(view, 1 - view.player), point_worth(evaluator.worths)
    live, worlds, spent, offsets = (1 << count(actions)) - 1, 0, 0, next_word(stream)
    replays = settings.infers and can_replay(view, rules)
    while True:
        live = _review(tallies, live, worlds, unit, settings)
        if spent >= settings.simulations or (count(live) == 1 and not settings.values_all):
            return live
        if replays:
            sample_hands(work.hands, work.belief, view, work.evaluators[1 - view.player], stream, rules)
        for index in range(HANDS_PER_SAMPLE):
            hidden = work.hands[index] if replays else sample_hand(work.belief, view, stream, rules)
            _choose_draws(work, min(stock_size, 2 * _TURNS_AHEAD), stock_size, offsets, worlds, stream)
            _try_live_actions(work, view, hidden, actions, live, rules)
            worlds, spent = worlds + 1, spent + count(live)


@entry
def look_ahead(view: State, legal: int, rules: Options, stream: Stream, settings: Lookahead) -> int:
    """Fill `settings.values`, and return the best action."""
    actions, model = distinct(legal, rules), model_at(settings.model)
    if count(actions) == 1 and not settings.values_all:
        return first_index(actions)
    work = _scratch_workspace()
    clear(work.tallies)
    for seat in range(2):
        reset(work.evaluators[seat], view, seat, model.network, model.equity, rules)
    form_belief(work.belief, view, settings.infers, model.network, model.equity.unit, rules)
    near_end = _draws_left(view, rules) <= _MOST_ENUMERATED_DRAWS and hidden_count(view, 1 - view.player) <= 1
    if settings.enumerates and near_end:
        _enumerate(work, view, actions, settings, rules)
        live = (1 << count(actions)) - 1
    else:
        live = _sample(work, view, actions, settings, stream, rules)
    return first_index(nth(actions, _leader(live, settings)))
