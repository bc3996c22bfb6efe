"""The network against itself."""

from typing import Annotated

from koikoi.engine.core.chance import Stream, below, fraction, next_word, pick
from koikoi.engine.core.dealing import deal
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, LUCKY, OVER, PLAY, STOP_OR_CALL, State
from koikoi.engine.core.succession import ends_match, next_dealer, score_after
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, assign
from koikoi.strategies.learning.equity import Equity, add_to_tally, outcome_of
from koikoi.strategies.learning.features import encode, scratch_inputs
from koikoi.strategies.learning.gradient import Trace, Transposed, learn_round, learn_tells
from koikoi.strategies.learning.judging import Judge, best_action, brief, position_value
from koikoi.strategies.learning.network import Network

# The chance of a random action. Calls are rare, so they are tried more often.
_STRAY_CHANCE, _STRAY_CHANCE_FOR_CALLS = 0.04, 0.15
_DECISIONS_PER_TELL = 6


class Workbench(Record):
    gradient: Network
    transposed: Transposed
    judges: Annotated[Array, Judge, 2]
    traces: Annotated[Array, Trace, 2]
    state: State
    stream: Stream


@kernel
def _decide(bench: Workbench, network: Network, equity: Equity, rules: Options) -> int:
    state, seat = bench.state, bench.state.player
    judge, trace = bench.judges[seat], bench.traces[seat]
    if below(_DECISIONS_PER_TELL, next_word(bench.stream)) == 0:
        inputs = scratch_inputs()
        encode(inputs, state, seat, judge.setting, rules)
        learn_tells(bench.gradient, inputs, unseen_by(state, seat), state.hand[1 - seat], network)
    action = best_action(judge, state, network, equity, rules)
    if fraction(next_word(bench.stream)) < (_STRAY_CHANCE_FOR_CALLS if state.phase == STOP_OR_CALL else _STRAY_CHANCE):
        stray = first_index(pick(legal_actions(state, rules), next_word(bench.stream)))
        if stray != action and trace.length:
            trace.strayed[trace.length - 1] = True
        return stray
    return action


@routine
def _learn_from_round(bench: Workbench, network: Network, equity: Equity, rules: Options) -> None:
    state = bench.state
    for seat in range(2):
        brief(bench.judges[seat], state, seat, network, equity, rules)
        bench.traces[seat].length = 0
    while state.phase != OVER:
        judge, trace = bench.judges[state.player], bench.traces[state.player]
        if state.phase == DRAW:
            apply(state, first_index(pick(state.stock, next_word(bench.stream))), rules)
        else:
            apply(state, _decide(bench, network, equity, rules), rules)
        if state.phase == DRAW or state.phase == PLAY:
            position_value(judge, state, network, equity, rules)
            assign(trace.steps[trace.length], judge.activity)
            trace.strayed[trace.length] = False
            trace.length += 1
    for seat in range(2):
        learn_round(bench.gradient, bench.traces[seat], outcome_of(state, seat), bench.transposed)


@entry
def learn_from_match(bench: Workbench, network: Network, equity: Equity, tally: Array, rules: Options) -> int:
    """Play a match, add its gradient to the bench's and its rounds to `tally`, and return their number."""
    state, month, dealer = bench.state, 0, 0
    state.score[0] = state.score[1] = rules.start_points
    while True:
        month += 1
        deal(state, next_word(bench.stream), month, dealer, rules)
        if state.ending != LUCKY:
            _learn_from_round(bench, network, equity, rules)
        add_to_tally(tally, state, rules)
        if ends_match(state, rules):
            return month
        dealer = next_dealer(state, rules)
        state.score[0], state.score[1] = score_after(state, 0, rules), score_after(state, 1, rules)
