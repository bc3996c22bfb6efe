"""The value of an action, as the chance to win the match, by the network's view of where it leads."""

from typing import Annotated

from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import NO_CALLS, Options
from koikoi.engine.core.state import OVER, PICK_FOR_PLAYED, STOP_OR_CALL, State
from koikoi.engine.core.turn import distinct
from koikoi.engine.machine.bits import count, first_index, larger
from koikoi.engine.machine.calls import location, record_at
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, clone, scratch
from koikoi.engine.machine.vectors import lane_sum, load, where
from koikoi.strategies.network.context import Context, fill_context
from koikoi.strategies.network.equity import Equity, fill_worths, final_worth
from koikoi.strategies.network.features import encode
from koikoi.strategies.network.inputs import scratch_inputs
from koikoi.strategies.network.nnue import OUTCOMES, STAGES, Accumulator, Nnue, forward, refresh
from koikoi.strategies.network.tactics import encode_tactics
from koikoi.strategies.network.wants import KnownPiles, wants_of


class NetworkEvaluator(Record):
    """One seat's working memory for one round."""

    accumulator: Accumulator
    worths: Annotated[Array, "f4", OUTCOMES]
    known: KnownPiles
    context: Context
    seat: int
    network: int  # addresses
    equity: int
    padding: Annotated[Array, "i8", 5]  # to whole cache lines


scratch_evaluator = scratch(NetworkEvaluator)
network_at, equity_at = record_at(Nnue), record_at(Equity)


@routine
def reset(evaluator: NetworkEvaluator, state: State, seat: int, network: Nnue, equity: Equity, rules: Options) -> None:
    """Ready an evaluator for a seat in the round of `state`. The caller keeps the network and the equity alive."""
    evaluator.seat, evaluator.network, evaluator.equity = seat, location(network), location(equity)
    clear(evaluator.known.index)
    fill_worths(evaluator.worths, equity, state, seat, rules)
    fill_context(evaluator.context, state, seat, evaluator.worths, equity, rules)
    refresh(evaluator.accumulator, evaluator.context, network)


@routine
def position_value(evaluator: NetworkEvaluator, state: State, rules: Options) -> float:
    """The value of a finished round, or of one in which the evaluator's seat is about to draw or has ended its turn."""
    seat, equity = evaluator.seat & 1, equity_at(evaluator.equity)
    if state.phase == OVER:
        return final_worth(equity, state, seat, rules)
    if rules.call_multiplier != NO_CALLS:  # the stakes change within the round
        fill_worths(evaluator.worths, equity, state, seat, rules)
    inputs = scratch_inputs()
    mine = wants_of(evaluator.known, state, seat, equity.unit, rules)
    theirs = wants_of(evaluator.known, state, seat ^ 1, equity.unit, rules)
    encode(inputs.rows, state, seat, mine, theirs, equity.unit)
    encode_tactics(inputs.tactics, state, seat, mine, theirs)
    forward(evaluator.accumulator, inputs, min(state.hand_size[seat], STAGES - 1), network_at(evaluator.network))
    return float(lane_sum(load(evaluator.accumulator.chances) * load(evaluator.worths)))


@routine
def action_value(evaluator: NetworkEvaluator, state: State, action: int, rules: Options) -> float:
    """The value of an action, with the best pick or the best choice to stop if one follows at once."""
    after = clone(state)
    apply(after, action, rules)
    if after.phase != PICK_FOR_PLAYED and after.phase != STOP_OR_CALL:
        return position_value(evaluator, after, rules)
    best, sequels = -1e9, distinct(legal_actions(after, rules), rules)
    while sequels:
        settled = clone(after)
        apply(settled, first_index(sequels), rules)
        best = max(best, position_value(evaluator, settled, rules))
        sequels &= sequels - 1
    return best


@routine
def best_of(evaluator: NetworkEvaluator, state: State, actions: int, rules: Options) -> tuple[int, float]:
    best, best_value = first_index(actions), -1e9
    while actions:
        value = action_value(evaluator, state, first_index(actions), rules)
        best, best_value = where(value > best_value, first_index(actions), best), larger(value, best_value)
        actions &= actions - 1
    return best, best_value


@kernel
def best_action(evaluator: NetworkEvaluator, state: State, rules: Options) -> int:
    actions = distinct(legal_actions(state, rules), rules)
    return first_index(actions) if count(actions) == 1 else best_of(evaluator, state, actions, rules)[0]
