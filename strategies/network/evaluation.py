"""The value of an action, as the chance to win the match, by the network's view of where it leads."""

from typing import Annotated

from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import NO_CALLS, Options
from koikoi.engine.core.state import OVER, PICK_FOR_PLAYED, STOP_OR_CALL, State
from koikoi.engine.core.succession import months_left
from koikoi.engine.machine.bits import count, first_index, larger
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, clone, scratch
from koikoi.engine.machine.vectors import lane_sum, load, where
from koikoi.strategies.network.context import Setting, add_house_rules, add_stakes, start_setting
from koikoi.strategies.network.equity import Equity, chance_before_round, fill_worths, final_worth
from koikoi.strategies.network.features import encode
from koikoi.strategies.network.inputs import scratch_inputs
from koikoi.strategies.network.nnue import OUTCOMES, STAGES, Accumulator, Network, forward, refresh
from koikoi.strategies.network.tactics import encode_tactics
from koikoi.strategies.network.threats import KnownPiles, facts_of


class NetworkEvaluator(Record):
    """One seat's working memory for one round."""

    accumulator: Accumulator
    worths: Annotated[Array, "f4", OUTCOMES]
    known: KnownPiles
    setting: Setting
    seat: int
    padding: Annotated[Array, "i8", 7]  # to whole cache lines


scratch_evaluator = scratch(NetworkEvaluator)


@routine
def reset(
    evaluator: NetworkEvaluator, state: State, seat: int, network: Network, equity: Equity, rules: Options
) -> None:
    """Ready an evaluator for a seat in the round of `state`."""
    evaluator.seat = seat
    clear(evaluator.known.index)
    fill_worths(evaluator.worths, equity, state, seat, rules)
    setting, chance = evaluator.setting, chance_before_round(equity, state, seat, rules)
    start_setting(setting, chance, months_left(state, rules), equity.unit, rules)
    if network.version > 1:
        add_stakes(setting, evaluator.worths, state.dealer == seat)
        add_house_rules(setting, equity.unit, rules)
    refresh(evaluator.accumulator, setting, network)


@routine
def position_value(
    evaluator: NetworkEvaluator, state: State, network: Network, equity: Equity, rules: Options
) -> float:
    """The value of a finished round, or of one in which the evaluator's seat is about to draw or has ended its turn."""
    seat = evaluator.seat & 1
    if state.phase == OVER:
        return final_worth(equity, state, seat, rules)
    if rules.call_multiplier != NO_CALLS:  # the stakes change within the round
        fill_worths(evaluator.worths, equity, state, seat, rules)
    inputs = scratch_inputs()
    mine = facts_of(evaluator.known, state, seat, network.version, equity.unit, rules)
    theirs = facts_of(evaluator.known, state, seat ^ 1, network.version, equity.unit, rules)
    encode(inputs.rows, state, seat, mine, theirs, equity.unit)
    if network.version > 1:
        encode_tactics(inputs.tactics, state, seat, mine.wants, theirs.wants)
    forward(evaluator.accumulator, inputs, min(state.hand_size[seat], STAGES - 1), network)
    return float(lane_sum(load(evaluator.accumulator.chances) * load(evaluator.worths)))


@kernel
def distinct(legal: int, rules: Options) -> int:
    """The legal actions less repeats: the plain cards of a month are alike, unless a yaku names one."""
    repeats = rules.repeated_plains
    return legal & ~(repeats & (legal << 1 | (repeats & legal << 1) << 1))


@routine
def action_value(
    evaluator: NetworkEvaluator, state: State, action: int, network: Network, equity: Equity, rules: Options
) -> float:
    """The value of an action, with the best pick or the best choice to stop if one follows at once."""
    after = clone(state)
    apply(after, action, rules)
    if after.phase != PICK_FOR_PLAYED and after.phase != STOP_OR_CALL:
        return position_value(evaluator, after, network, equity, rules)
    best, sequels = -1e9, distinct(legal_actions(after, rules), rules)
    while sequels:
        settled = clone(after)
        apply(settled, first_index(sequels), rules)
        best = max(best, position_value(evaluator, settled, network, equity, rules))
        sequels &= sequels - 1
    return best


@routine
def best_of(
    evaluator: NetworkEvaluator, state: State, actions: int, network: Network, equity: Equity, rules: Options
) -> tuple[int, float]:
    best, best_value = first_index(actions), -1e9
    while actions:
        value = action_value(evaluator, state, first_index(actions), network, equity, rules)
        best, best_value = where(value > best_value, first_index(actions), best), larger(value, best_value)
        actions &= actions - 1
    return best, best_value


@kernel
def best_action(evaluator: NetworkEvaluator, state: State, network: Network, equity: Equity, rules: Options) -> int:
    actions = distinct(legal_actions(state, rules), rules)
    return (
        first_index(actions) if count(actions) == 1 else best_of(evaluator, state, actions, network, equity, rules)[0]
    )
