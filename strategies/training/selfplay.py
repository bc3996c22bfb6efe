"""Matches of the network against itself, or against a fixed opponent, and the samples that they give.

For a sample, two actions are followed with the same cards to come, up to the player's next turn.
"""

import math
from functools import partial
from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import Stream, fraction, next_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, OVER, PICK_FOR_PLAYED, PLAY, STOP_OR_CALL, State
from koikoi.engine.core.succession import ends_match, next_dealer, score_after
from koikoi.engine.core.turn import distinct
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.calls import record_at
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clear, clone
from koikoi.engine.machine.vectors import load, store
from koikoi.strategies.network.equity import Equity, add_to_tally, outcome_of, point_worth
from koikoi.strategies.network.evaluation import (
    NetworkEvaluator,
    action_value,
    best_action,
    equity_at,
    network_at,
    position_value,
    reset,
)
from koikoi.strategies.network.nnue import STAGES, Nnue
from koikoi.strategies.training.gradient import (
    Branch,
    FirstErrors,
    Gradient,
    Sample,
    Transposed,
    add_context_gradient,
    add_hand_gradient,
    learn,
)
from koikoi.strategies.training.opponent import (
    TrainingOpponent,
    is_to_move,
    opponent_action,
    restore,
    save,
    start_match,
)

_RIVAL_WARMTH = 1.0  # an action that is this many points worse is e times less likely to be the rival
# The chance that play goes on with the rival. For a call it depends on the values, or too many calls would be bluffs.
_STRAY_CHANCE, _STRAY_CHANCE_IF_APPEALING = 0.05, 0.4
_HAND_SAMPLE_CHANCE = 0.25
# The chance of a sample by the cards in hand, at a match's first stakes. Early ones cost most and teach least.
_SAMPLE_CHANCES = np.array([2.0, 2.0, 2.0, 2.0, 2.0, 1.4, 0.9, 0.6, 0.5])
_LEAST_STAKES = 0.05
_MOST_DECISIONS_IN_A_TURN = 4


class SelfPlay(Record):
    """One worker's memory."""

    transposed: Annotated[Array, Transposed, STAGES]
    evaluators: Annotated[Array, NetworkEvaluator, 2]
    totals: Annotated[Array, FirstErrors, 2]  # by seat: the round's, for the rows of its context
    samples: Annotated[Array, Sample, 2, _MOST_DECISIONS_IN_A_TURN]  # by seat: those that wait for its next turn
    waiting: Annotated[Array, "i8", 2]
    gradient: int  # its address
    stakes: float  # what a point is worth in this round, as a share of that in the first
    key: int  # of the round's draws
    state: State
    stream: Stream
    opponent: TrainingOpponent


_gradient_at = record_at(Gradient)


@kernel
def _best_and_rival(worker: SelfPlay, rules: Options) -> tuple[int, int, float]:
    """The best action, another that is drawn by its value if there is one, and the chance to go on with that."""
    state, evaluator = worker.state, worker.evaluators[worker.state.player]
    actions, warmth = distinct(legal_actions(state, rules), rules), _RIVAL_WARMTH * point_worth(evaluator.worths)
    best = rival = first_index(actions)
    if count(actions) == 1:
        return best, rival, 0.0
    best_value = best_appeal = rival_appeal = -math.inf
    while actions:
        action = first_index(actions)
        value = action_value(evaluator, state, action, rules)
        appeal = value - warmth * math.log(-math.log(fraction(next_word(worker.stream))))  # Gumbel noise
        if value > best_value:
            best_value = value
            best, action = action, best  # the old best now competes to be the rival
            best_appeal, appeal = appeal, best_appeal
        if appeal > rival_appeal:
            rival, rival_appeal = action, appeal
        actions &= actions - 1
    if state.phase == STOP_OR_CALL:
        return best, rival, _STRAY_CHANCE_IF_APPEALING if rival_appeal > best_appeal else _STRAY_CHANCE / 2
    return best, rival, _STRAY_CHANCE


@routine
def _look(evaluator: NetworkEvaluator, world: State, rules: Options) -> None:
    """Leave the chances of the outcomes in the evaluator's accumulator. In a finished round, one is certain."""
    if world.phase == OVER:
        store(0.0, evaluator.accumulator.chances)
        evaluator.accumulator.chances[outcome_of(equity_at(evaluator.equity), world, evaluator.seat, rules)] = 1.0
    else:
        position_value(evaluator, world, rules)


@routine
def _act_and_look(evaluator: NetworkEvaluator, world: State, action: int, rules: Options) -> None:
    apply(world, action, rules)
    if world.phase == PICK_FOR_PLAYED or world.phase == STOP_OR_CALL:
        apply(world, best_action(evaluator, world, rules), rules)
    _look(evaluator, world, rules)


@kernel
def _note_guess(branch: Branch, evaluator: NetworkEvaluator, world: State) -> None:
    assign(branch.guess, evaluator.accumulator)
    branch.guessed = world.phase != OVER


@routine
def _look_a_turn_on(worker: SelfPlay, seat: int, world: State, rules: Options) -> None:
    """Play on to the seat's next turn, and `_look` at its best action there. The opponent forgets this line."""
    save(worker.opponent)
    while world.phase != OVER and not (world.phase == PLAY and world.player == seat):
        if world.phase == DRAW:
            apply(world, top_of_stock(world.stock, world.turn, worker.key), rules)
        elif is_to_move(worker.opponent, world):
            apply(world, opponent_action(worker.opponent, world, worker.key, rules), rules)
        else:
            apply(world, best_action(worker.evaluators[world.player], world, rules), rules)
    restore(worker.opponent)
    evaluator = worker.evaluators[seat]
    if world.phase == OVER:
        _look(evaluator, world, rules)
    else:
        _act_and_look(evaluator, world, best_action(evaluator, world, rules), rules)


@routine
def _learn_samples(worker: SelfPlay, seat: int) -> None:
    """Correct a seat's waiting guesses, now that its evaluator sees where the taken actions led."""
    evaluator = worker.evaluators[seat]
    for index in range(worker.waiting[seat]):
        sample = worker.samples[seat, index]
        store(load(evaluator.accumulator.chances), sample.taken.hindsight)
        learn(sample, _gradient_at(worker.gradient), worker.totals[seat], evaluator.worths, worker.transposed)
    worker.waiting[seat] = 0


@kernel
def _start_sample(worker: SelfPlay, taken: int, rival: int, rules: Options) -> None:
    state, seat = worker.state, worker.state.player & 1
    evaluator, sample, world = worker.evaluators[seat], worker.samples[seat, worker.waiting[seat]], clone(state)
    worker.waiting[seat] += 1
    _act_and_look(evaluator, world, taken, rules)
    _note_guess(sample.taken, evaluator, world)
    sample.rival.guessed = False
    if rival != taken:
        assign(world, state)
        _act_and_look(evaluator, world, rival, rules)
        _note_guess(sample.rival, evaluator, world)
        _look_a_turn_on(worker, seat, world, rules)
        store(load(evaluator.accumulator.chances), sample.rival.hindsight)


@kernel
def _happens(chance: float, stream: Stream) -> bool:
    return fraction(next_word(stream)) < chance


@routine
def _decide(worker: SelfPlay, rules: Options) -> int:
    state, seat = worker.state, worker.state.player & 1
    evaluator = worker.evaluators[seat]
    taken, rival, stray_chance = _best_and_rival(worker, rules)
    if state.phase == PLAY:
        if worker.waiting[seat]:
            _act_and_look(evaluator, clone(state), taken, rules)
            _learn_samples(worker, seat)
        if state.turn and _happens(_HAND_SAMPLE_CHANCE, worker.stream):
            network, unit = network_at(evaluator.network), equity_at(evaluator.equity).unit
            add_hand_gradient(_gradient_at(worker.gradient), state, network, unit, rules)
    if _happens(stray_chance, worker.stream):
        for each in range(2):  # no sample may count on this error, so they end in the line that best play takes
            if worker.waiting[each]:
                _look_a_turn_on(worker, each, clone(state), rules)
                _learn_samples(worker, each)
        taken, rival = rival, taken
    cards = 0 if state.phase == STOP_OR_CALL else min(state.hand_size[seat], len(_SAMPLE_CHANCES) - 1)
    if _happens(worker.stakes * _SAMPLE_CHANCES[cards], worker.stream):
        _start_sample(worker, taken, rival, rules)
    return taken


@kernel
def _learn_from_round(worker: SelfPlay, rules: Options) -> None:
    state = worker.state
    while state.phase != OVER:
        if state.phase == DRAW:
            apply(state, top_of_stock(state.stock, state.turn, worker.key), rules)
        elif is_to_move(worker.opponent, state):
            apply(state, opponent_action(worker.opponent, state, worker.key, rules), rules)
        else:
            apply(state, _decide(worker, rules), rules)
    for seat in range(2):
        if worker.waiting[seat]:
            _look(worker.evaluators[seat], state, rules)
            _learn_samples(worker, seat)
        add_context_gradient(_gradient_at(worker.gradient), worker.evaluators[seat].context, worker.totals[seat])
        clear(worker.totals[seat])


@partial(entry, nogil=True)
def learn_from_match(worker: SelfPlay, key: int, network: Nnue, equity: Equity, tally: Array, rules: Options) -> None:
    """Play a match, and add its gradient to the worker's and its rounds to `tally`."""
    state, month, dealer, first_worth = worker.state, 0, key & 1, 0.0
    state.score[0] = state.score[1] = rules.start_points
    worker.stream.key = key
    start_match(worker.opponent, rules)
    while True:
        month, worker.key = month + 1, next_word(worker.stream)
        deal(state, worker.key, month, dealer, rules)
        for seat in range(2):
            reset(worker.evaluators[seat], state, seat, network, equity, rules)
        worth = point_worth(worker.evaluators[0].worths) / state.multiplier
        first_worth = first_worth or worth
        worker.stakes = max(worth / first_worth, _LEAST_STAKES)
        _learn_from_round(worker, rules)
        add_to_tally(tally, equity, state, rules)
        if ends_match(state, rules):
            return
        dealer = next_dealer(state, rules)
        state.score[0], state.score[1] = score_after(state, 0, rules), score_after(state, 1, rules)
