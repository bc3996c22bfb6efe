"""Matches of the network against itself, or against a fixed opponent, and the lessons that they give.

For a lesson, two actions are followed with the same cards to come, up to the player's next turn.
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
    distinct,
    position_value,
    reset,
)
from koikoi.strategies.network.nnue import STAGES, Network
from koikoi.strategies.training.gradient import (
    FirstErrors,
    Gradient,
    Transposed,
    add_setting_gradient,
    add_tells_gradient,
)
from koikoi.strategies.training.loss import Lesson, Line, learn
from koikoi.strategies.training.opponent import Opponent, is_to_move, opponent_action, restore, save, start_match

_RIVAL_WARMTH = 1.0  # an action that is this many points worse is e times less likely to be the rival
# The chance that play goes on with the rival. For a call it depends on the values, or too many calls would be bluffs.
_STRAY_CHANCE, _STRAY_CHANCE_IF_APPEALING = 0.05, 0.4
_TELL_CHANCE = 0.25
# The chance of a lesson by the cards in hand, at a match's first stakes. Early ones cost most and teach least.
_LESSON_CHANCES = np.array([2.0, 2.0, 2.0, 2.0, 2.0, 1.4, 0.9, 0.6, 0.5])
_LEAST_STAKES = 0.05
_MOST_DECISIONS_IN_A_TURN = 4


class Workbench(Record):
    """One worker's memory."""

    transposed: Annotated[Array, Transposed, STAGES]
    evaluators: Annotated[Array, NetworkEvaluator, 2]
    totals: Annotated[Array, FirstErrors, 2]  # by seat: the round's, for the rows of its setting
    lessons: Annotated[Array, Lesson, 2, _MOST_DECISIONS_IN_A_TURN]  # by seat: those that wait for its next turn
    waiting: Annotated[Array, "i8", 2]
    gradient: int  # its address
    stakes: float  # what a point is worth in this round, as a share of that in the first
    key: int  # of the round's draws
    state: State
    stream: Stream
    opponent: Opponent


_gradient_at = record_at(Gradient)


@kernel
def _best_and_rival(bench: Workbench, network: Network, equity: Equity, rules: Options) -> tuple[int, int, float]:
    """The best action, another that is drawn by its value if there is one, and the chance to go on with that."""
    state, evaluator = bench.state, bench.evaluators[bench.state.player]
    actions, warmth = distinct(legal_actions(state, rules), rules), _RIVAL_WARMTH * point_worth(evaluator.worths)
    best = rival = first_index(actions)
    if count(actions) == 1:
        return best, rival, 0.0
    best_value = best_appeal = rival_appeal = -math.inf
    while actions:
        action = first_index(actions)
        value = action_value(evaluator, state, action, network, equity, rules)
        appeal = value - warmth * math.log(-math.log(fraction(next_word(bench.stream))))  # Gumbel noise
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
def _look(evaluator: NetworkEvaluator, world: State, network: Network, equity: Equity, rules: Options) -> None:
    """Leave the chances of the outcomes in the evaluator's accumulator. In a finished round, one is certain."""
    if world.phase == OVER:
        store(0.0, evaluator.accumulator.chances)
        evaluator.accumulator.chances[outcome_of(equity, world, evaluator.seat, rules)] = 1.0
    else:
        position_value(evaluator, world, network, equity, rules)


@routine
def _act_and_look(
    evaluator: NetworkEvaluator, world: State, action: int, network: Network, equity: Equity, rules: Options
) -> None:
    apply(world, action, rules)
    if world.phase == PICK_FOR_PLAYED or world.phase == STOP_OR_CALL:
        apply(world, best_action(evaluator, world, network, equity, rules), rules)
    _look(evaluator, world, network, equity, rules)


@kernel
def _note_guess(line: Line, evaluator: NetworkEvaluator, world: State) -> None:
    assign(line.guess, evaluator.accumulator)
    line.guessed = world.phase != OVER


@routine
def _look_a_turn_on(
    bench: Workbench, seat: int, world: State, network: Network, equity: Equity, rules: Options
) -> None:
    """Play on to the seat's next turn, and `_look` at its best action there. The opponent forgets this line."""
    save(bench.opponent)
    while world.phase != OVER and not (world.phase == PLAY and world.player == seat):
        if world.phase == DRAW:
            apply(world, top_of_stock(world.stock, world.turn, bench.key), rules)
        elif is_to_move(bench.opponent, world):
            apply(world, opponent_action(bench.opponent, world, bench.key, rules), rules)
        else:
            apply(world, best_action(bench.evaluators[world.player], world, network, equity, rules), rules)
    restore(bench.opponent)
    evaluator = bench.evaluators[seat]
    if world.phase == OVER:
        _look(evaluator, world, network, equity, rules)
    else:
        _act_and_look(evaluator, world, best_action(evaluator, world, network, equity, rules), network, equity, rules)


@routine
def _learn_lessons(bench: Workbench, seat: int) -> None:
    """Correct a seat's waiting guesses, now that its evaluator sees where the taken actions led."""
    evaluator = bench.evaluators[seat]
    for index in range(bench.waiting[seat]):
        lesson = bench.lessons[seat, index]
        store(load(evaluator.accumulator.chances), lesson.taken.hindsight)
        learn(lesson, _gradient_at(bench.gradient), bench.totals[seat], evaluator.worths, bench.transposed)
    bench.waiting[seat] = 0


@kernel
def _start_lesson(bench: Workbench, taken: int, rival: int, network: Network, equity: Equity, rules: Options) -> None:
    state, seat = bench.state, bench.state.player & 1
    evaluator, lesson, world = bench.evaluators[seat], bench.lessons[seat, bench.waiting[seat]], clone(state)
    bench.waiting[seat] += 1
    _act_and_look(evaluator, world, taken, network, equity, rules)
    _note_guess(lesson.taken, evaluator, world)
    lesson.rival.guessed = False
    if rival != taken:
        assign(world, state)
        _act_and_look(evaluator, world, rival, network, equity, rules)
        _note_guess(lesson.rival, evaluator, world)
        _look_a_turn_on(bench, seat, world, network, equity, rules)
        store(load(evaluator.accumulator.chances), lesson.rival.hindsight)


@kernel
def _happens(chance: float, stream: Stream) -> bool:
    return fraction(next_word(stream)) < chance


@routine
def _decide(bench: Workbench, network: Network, equity: Equity, rules: Options) -> int:
    state, seat = bench.state, bench.state.player & 1
    taken, rival, stray_chance = _best_and_rival(bench, network, equity, rules)
    if state.phase == PLAY:
        if bench.waiting[seat]:
            _act_and_look(bench.evaluators[seat], clone(state), taken, network, equity, rules)
            _learn_lessons(bench, seat)
        if state.turn and _happens(_TELL_CHANCE, bench.stream):
            add_tells_gradient(_gradient_at(bench.gradient), state, network, equity.unit, rules)
    if _happens(stray_chance, bench.stream):
        for each in range(2):  # no lesson may count on this error, so they end in the line that best play takes
            if bench.waiting[each]:
                _look_a_turn_on(bench, each, clone(state), network, equity, rules)
                _learn_lessons(bench, each)
        taken, rival = rival, taken
    cards = 0 if state.phase == STOP_OR_CALL else min(state.hand_size[seat], len(_LESSON_CHANCES) - 1)
    if _happens(bench.stakes * _LESSON_CHANCES[cards], bench.stream):
        _start_lesson(bench, taken, rival, network, equity, rules)
    return taken


@kernel
def _learn_from_round(bench: Workbench, network: Network, equity: Equity, rules: Options) -> None:
    state = bench.state
    while state.phase != OVER:
        if state.phase == DRAW:
            apply(state, top_of_stock(state.stock, state.turn, bench.key), rules)
        elif is_to_move(bench.opponent, state):
            apply(state, opponent_action(bench.opponent, state, bench.key, rules), rules)
        else:
            apply(state, _decide(bench, network, equity, rules), rules)
    for seat in range(2):
        if bench.waiting[seat]:
            _look(bench.evaluators[seat], state, network, equity, rules)
            _learn_lessons(bench, seat)
        add_setting_gradient(_gradient_at(bench.gradient), bench.evaluators[seat].setting, bench.totals[seat])
        clear(bench.totals[seat])


@partial(entry, nogil=True)
def learn_from_match(
    bench: Workbench, key: int, network: Network, equity: Equity, tally: Array, rules: Options
) -> None:
    """Play a match, and add its gradient to the bench's and its rounds to `tally`."""
    state, month, dealer, first_worth = bench.state, 0, key & 1, 0.0
    state.score[0] = state.score[1] = rules.start_points
    bench.stream.key = key
    start_match(bench.opponent, rules)
    while True:
        month, bench.key = month + 1, next_word(bench.stream)
        deal(state, bench.key, month, dealer, rules)
        for seat in range(2):
            reset(bench.evaluators[seat], state, seat, network, equity, rules)
        worth = point_worth(bench.evaluators[0].worths) / state.multiplier
        first_worth = first_worth or worth
        bench.stakes = max(worth / first_worth, _LEAST_STAKES)
        _learn_from_round(bench, network, equity, rules)
        add_to_tally(tally, equity, state, rules)
        if ends_match(state, rules):
            return
        dealer = next_dealer(state, rules)
        state.score[0], state.score[1] = score_after(state, 0, rules), score_after(state, 1, rules)
