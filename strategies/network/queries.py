"""Questions for the network from code that is not compiled with it, which calls these entries by address."""

from typing import Annotated

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, OVER, PLAY, State
from koikoi.engine.core.turn import HAND_SIZE, distinct
from koikoi.engine.core.views import determinize, hidden_count
from koikoi.engine.machine.bits import count, first_index, nth
from koikoi.engine.machine.calls import call
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, Record, clone
from koikoi.strategies.network.beliefs import Belief, fill_holding_chances, form_belief, sample_hand
from koikoi.strategies.network.evaluation import NetworkEvaluator, best_of, position_value, reset
from koikoi.strategies.network.model import model_at


class NetworkHandle(Record):
    """A model under one rule set, with working memory."""

    evaluators: Annotated[Array, NetworkEvaluator, 2]
    rounds: Annotated[Array, "i8", 2, 5]  # the round that each evaluator was last reset for
    belief: Belief
    model: int  # addresses: of the model, of `evaluate` and of `infer`
    evaluate: int
    infer: int
    value: float  # the answers
    values: Annotated[Array, "f8", HAND_SIZE]
    odds: Annotated[Array, "f8", 48]


@kernel
def _evaluator_for(handle: NetworkHandle, state: State, seat: int, rules: Options) -> NetworkEvaluator:
    evaluator: NetworkEvaluator = handle.evaluators[seat]
    model, is_stale = model_at(handle.model), False
    for index, fact in enumerate((state.month, state.dealer, state.multiplier, state.score[0], state.score[1])):
        is_stale |= handle.rounds[seat, index] != fact
        handle.rounds[seat, index] = fact
    if is_stale:
        reset(evaluator, state, seat, model.network, model.equity, rules)
    return evaluator


@entry
def evaluate(handle: NetworkHandle, state: State, seat: int, rules: Options) -> int:
    """Leave a seat's chance to win the match in `handle.value`."""
    # The network has not learnt positions in the middle of the opponent's turn, so there it asks the opponent.
    viewer = seat if state.phase == PLAY or state.phase == OVER else state.player & 1
    evaluator = _evaluator_for(handle, state, viewer, rules)
    if viewer == state.player and state.phase != DRAW and state.phase != OVER:
        actions = distinct(legal_actions(state, rules), rules)
        value = best_of(evaluator, state, actions, rules)[1]
    else:
        value = position_value(evaluator, state, rules)
    handle.value = value if viewer == seat else 1 - value
    return 0


@entry
def infer(handle: NetworkHandle, view: State, rules: Options) -> int:
    """Leave the mover's belief in `handle.belief`, and each card's chance to be held in `handle.odds`."""
    model = model_at(handle.model)
    form_belief(handle.belief, view, True, model.network, model.equity.unit, rules)
    fill_holding_chances(handle.odds, handle.belief, hidden_count(view, 1 - view.player))
    return 0


@kernel
def winning_chance(network: NetworkHandle, state: State, seat: int, rules: Options) -> float:
    """A seat's chance to win the match, from what it knows. Within the opponent's turn, `state` must be a world."""
    call(network.evaluate, network, state, seat & 1, rules)
    return network.value


@kernel
def sample_likely_worlds(network: NetworkHandle, worlds: Array, view: State, rules: Options, stream: Stream) -> None:
    """Fill an array of states with the mover's view and a hand for the opponent, drawn by the network's odds."""
    call(network.infer, network, view, rules)
    for index in range(len(worlds)):
        determinize(worlds[index], view, 1 - view.player, sample_hand(network.belief, view, stream, rules))


@entry
def fill_likely_worlds(network: NetworkHandle, worlds: Array, view: State, rules: Options, stream: Stream) -> None:
    sample_likely_worlds(network, worlds, view, rules, stream)


@entry
def fill_action_values(network: NetworkHandle, view: State, legal: int, rules: Options) -> None:
    for rank in range(count(legal)):
        after = clone(view)
        apply(after, first_index(nth(legal, rank)), rules)
        network.values[rank] = winning_chance(network, after, view.player, rules)
