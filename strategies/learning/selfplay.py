"""The network against itself.

At each decision two actions are followed, with the same cards to come, up to the player's next turn. What the network
thinks there corrects what it thought before. Luck moves both lines alike, so the gap between them, which is all that
decides a move, is learnt from far fewer rounds than either value.
"""

import math
from typing import Annotated

from koikoi.engine.core.chance import Stream, fraction, next_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, LUCKY, OVER, PICK_FOR_PLAYED, PLAY, STOP_OR_CALL, State
from koikoi.engine.core.succession import ends_match, next_dealer, score_after
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign, clone
from koikoi.engine.machine.vectors import load, store
from koikoi.strategies.learning.equity import Equity, add_to_tally, outcome_of, point_worth
from koikoi.strategies.learning.evaluation import (
    NetworkEvaluator,
    action_value,
    best_action,
    distinct,
    position_value,
    reset,
)
from koikoi.strategies.learning.gradient import Parameters, Transposed, add_gradient, add_tells_gradient
from koikoi.strategies.learning.network import OUTCOMES, STAGES, Accumulator, Network

_RIVAL_WARMTH = 1.0  # an action that is this many points worse is e times less likely to be the rival
# The chance that play goes on with the rival. Calls are rare, so they are tried more often.
_STRAY_CHANCE, _STRAY_CHANCE_FOR_CALLS = 0.05, 0.15
_TELL_CHANCE = 0.25
# The weights of a line's own error in a pair, of the gap between a pair's errors, and of a lone line's error.
_OWN_WEIGHT, _GAP_WEIGHT, _LONE_WEIGHT = 0.25, 0.5, 0.5
_MOST_DECISIONS_IN_A_TURN = 4


class _Line(Record):
    guess: Accumulator  # the network just after the action
    hindsight: Annotated[Array, "f4", OUTCOMES]  # the chances a turn later
    guessed: bool  # not if the action ended the round
    padding: Annotated[Array, "i8", 7]  # to whole cache lines


class _Lesson(Record):
    taken: _Line
    rival: _Line


class Workbench(Record):
    gradient: Parameters
    transposed: Annotated[Array, Transposed, STAGES]
    evaluators: Annotated[Array, NetworkEvaluator, 2]
    lessons: Annotated[Array, _Lesson, 2, _MOST_DECISIONS_IN_A_TURN]  # by seat: those that wait for its next turn
    waiting: Annotated[Array, "i8", 2]
    state: State
    stream: Stream


@kernel
def _best_and_rival(bench: Workbench, network: Network, equity: Equity, rules: Options) -> tuple[int, int]:
    """The best action, and another that is drawn by its value if there is one."""
    state, evaluator = bench.state, bench.evaluators[bench.state.player]
    actions, warmth = distinct(legal_actions(state, rules), rules), _RIVAL_WARMTH * point_worth(evaluator.worths)
    best = rival = first_index(actions)
    best_value = best_appeal = rival_appeal = -math.inf
    while actions:
        action = first_index(actions)
        value = action_value(evaluator, state, action, network, equity, rules)
        appeal = value - warmth * math.log(-math.log(fraction(next_word(bench.stream))))  # Gumbel noise
        if value > best_value:
            best, best_value, best_appeal, action, appeal = action, value, appeal, best, best_appeal
        if appeal > rival_appeal:
            rival, rival_appeal = action, appeal
        actions &= actions - 1
    return best, rival


@routine
def _look(evaluator: NetworkEvaluator, world: State, network: Network, equity: Equity, rules: Options) -> None:
    """Leave the chances of the outcomes in the evaluator's accumulator. In a finished round, one is certain."""
    if world.phase == OVER:
        store(0.0, evaluator.accumulator.chances)
        evaluator.accumulator.chances[outcome_of(world, evaluator.seat, rules)] = 1.0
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
def _note_guess(line: _Line, evaluator: NetworkEvaluator, world: State) -> None:
    assign(line.guess, evaluator.accumulator)
    line.guessed = world.phase != OVER


@kernel
def _look_a_turn_on(
    evaluators: Array, seat: int, world: State, key: int, network: Network, equity: Equity, rules: Options
) -> None:
    while world.phase != OVER:
        if world.phase == DRAW:
            apply(world, top_of_stock(world.stock, world.turn, key), rules)
            continue
        action = best_action(evaluators[world.player], world, network, equity, rules)
        if world.phase == PLAY and world.player == seat:
            _act_and_look(evaluators[seat], world, action, network, equity, rules)
            return
        apply(world, action, rules)
    _look(evaluators[seat], world, network, equity, rules)


@routine
def _learn_lessons(bench: Workbench, seat: int) -> None:
    """Correct a seat's waiting guesses, now that its evaluator sees where the taken actions led."""
    for index in range(bench.waiting[seat]):
        taken, rival = bench.lessons[seat, index].taken, bench.lessons[seat, index].rival
        store(load(bench.evaluators[seat].accumulator.chances), taken.hindsight)
        for line, other in ((taken, rival), (rival, taken)):
            if line.guessed:
                error = load(line.guess.chances) - load(line.hindsight)
                gap = error - (load(other.guess.chances) - load(other.hindsight))
                error = error * _OWN_WEIGHT + gap * _GAP_WEIGHT if other.guessed else error * _LONE_WEIGHT
                add_gradient(bench.gradient, line.guess, error, bench.transposed)
    bench.waiting[seat] = 0


@routine
def _decide(bench: Workbench, key: int, network: Network, equity: Equity, rules: Options) -> int:
    state, seat = bench.state, bench.state.player & 1
    evaluator = bench.evaluators[seat]
    taken, rival = _best_and_rival(bench, network, equity, rules)
    if state.phase == PLAY:
        _act_and_look(evaluator, clone(state), taken, network, equity, rules)
        _learn_lessons(bench, seat)
        if state.turn and fraction(next_word(bench.stream)) < _TELL_CHANCE:
            add_tells_gradient(bench.gradient, state, network)
    if fraction(next_word(bench.stream)) < (_STRAY_CHANCE_FOR_CALLS if state.phase == STOP_OR_CALL else _STRAY_CHANCE):
        taken, rival = rival, taken
        bench.waiting[seat] = 0  # what follows says nothing of this turn's earlier actions

    lesson, world = bench.lessons[seat, bench.waiting[seat]], clone(state)
    bench.waiting[seat] += 1
    _act_and_look(evaluator, world, taken, network, equity, rules)
    _note_guess(lesson.taken, evaluator, world)
    lesson.rival.guessed = False
    if rival != taken:
        assign(world, state)
        _act_and_look(evaluator, world, rival, network, equity, rules)
        _note_guess(lesson.rival, evaluator, world)
        _look_a_turn_on(bench.evaluators, seat, world, key, network, equity, rules)
        store(load(evaluator.accumulator.chances), lesson.rival.hindsight)
    return taken


@kernel
def _learn_from_round(bench: Workbench, key: int, network: Network, equity: Equity, rules: Options) -> None:
    state = bench.state
    for seat in range(2):
        reset(bench.evaluators[seat], state, seat, network, equity, rules)
    while state.phase != OVER:
        if state.phase == DRAW:
            apply(state, top_of_stock(state.stock, state.turn, key), rules)
        else:
            apply(state, _decide(bench, key, network, equity, rules), rules)
    for seat in range(2):
        _look(bench.evaluators[seat], state, network, equity, rules)
        _learn_lessons(bench, seat)


@entry
def learn_from_match(bench: Workbench, network: Network, equity: Equity, tally: Array, rules: Options) -> int:
    """Play a match, add its gradient to the bench's and its rounds to `tally`, and return their number."""
    state, month, dealer = bench.state, 0, 0
    state.score[0] = state.score[1] = rules.start_points
    while True:
        month, key = month + 1, next_word(bench.stream)
        deal(state, key, month, dealer, rules)
        if state.ending != LUCKY:
            _learn_from_round(bench, key, network, equity, rules)
        add_to_tally(tally, state, rules)
        if ends_match(state, rules):
            return month
        dealer = next_dealer(state, rules)
        state.score[0], state.score[1] = score_after(state, 0, rules), score_after(state, 1, rules)
