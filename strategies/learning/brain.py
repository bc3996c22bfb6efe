"""A network together with the match equity of the rules that it is to play."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from koikoi.engine.core.chance import noise
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import DRAW, OVER, scratch_state
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, Record, new, new_array
from koikoi.engine.rules import Rules
from koikoi.strategies.learning.equity import TALLY_SHAPE, Equity, add_to_tally, fill_equity, rough_tally
from koikoi.strategies.learning.judging import Judge, best_action, brief
from koikoi.strategies.learning.network import Network
from koikoi.strategies.learning.weights import load_weights, shipped_weights

_TALLIED_ROUNDS = 6000


class Brain(Record):
    network: Network
    equity: Equity


@entry
def _tally_rounds(tally: Array, judges: Array, brain: Brain, rules: Options) -> None:
    state = scratch_state()
    state.score[0] = state.score[1] = rules.start_points
    for index in range(_TALLIED_ROUNDS):
        key = noise(0, index >> 1)  # each deal is played with either seat as the dealer
        deal(state, key, 1, index & 1, rules)
        for seat in range(2):
            brief(judges[seat], state, seat, brain.network, brain.equity, rules)
        while state.phase != OVER:
            if state.phase == DRAW:
                apply(state, top_of_stock(state.stock, state.turn, key), rules)
            else:
                apply(state, best_action(judges[state.player], state, brain.network, brain.equity, rules), rules)
        add_to_tally(tally, state, rules)


def calibrate(brain: Brain, rules: Rules) -> None:
    """Work out the match equity from how rounds go when this network plays itself under these rules."""
    tally = np.zeros(TALLY_SHAPE)
    fill_equity(brain.equity, rough_tally(), rules)
    _tally_rounds(tally, new_array(Judge, 2), brain, options_of(rules.replace(months=12)))
    fill_equity(brain.equity, tally, rules)


def load_brain(weights: Path | None, rules: Rules) -> Brain:
    """The brain of a weights file, or of the shipped weights for these rules. It is shared: do not write to it."""
    path = weights or shipped_weights(rules)
    try:
        stamp = path.stat().st_mtime_ns
    except OSError:
        stamp = 0  # loading says why
    return _load_brain(path.absolute(), stamp, rules)


@lru_cache(maxsize=8)
def _load_brain(path: Path, stamp: int, rules: Rules) -> Brain:
    brain = new(Brain)
    load_weights(path, brain.network)
    calibrate(brain, rules)
    return brain
