"""A network together with the match equity of the rules that it is to play."""

from functools import lru_cache
from pathlib import Path
from typing import cast
from weakref import WeakValueDictionary

import numpy as np

from koikoi.engine.core.chance import random_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import DRAW, OVER, scratch_state
from koikoi.engine.machine.calls import record_at
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, Record, new, new_array
from koikoi.engine.rules import Rules
from koikoi.strategies.network.equity import (
    TALLY_SHAPE,
    Equity,
    add_to_tally,
    fill_equity,
    fill_for_points,
    rough_tally,
    set_scale,
)
from koikoi.strategies.network.evaluation import NetworkEvaluator, best_action, reset
from koikoi.strategies.network.nnue import Nnue
from koikoi.strategies.network.weights import load_weights, shipped_weights

_TALLIED_ROUNDS = 6000
_TRUST_IN_VERSION_1 = 0.15


class Model(Record):
    network: Nnue
    equity: Equity
    trust: float  # how far a search should rely on the network's own values; 1 for weights of today's version


model_at = record_at(Model)
_in_use = WeakValueDictionary[tuple[Path, int, Rules], Array]()


@entry
def _tally_rounds(tally: Array, evaluators: Array, model: Model, rules: Options) -> None:
    state = scratch_state()
    state.score[0] = state.score[1] = rules.start_points
    for index in range(_TALLIED_ROUNDS):
        key = random_word(0, index >> 1)  # each deal is played with either seat as the dealer
        deal(state, key, 1, index & 1, rules)
        for seat in range(2):
            reset(evaluators[seat], state, seat, model.network, model.equity, rules)
        while state.phase != OVER:
            if state.phase == DRAW:
                apply(state, top_of_stock(state.stock, state.turn, key), rules)
            else:
                apply(state, best_action(evaluators[state.player], state, rules), rules)
        add_to_tally(tally, model.equity, state, rules)


def _calibrate(model: Model, rules: Rules) -> None:
    """Work out the match equity from how rounds go when this network plays itself under these rules."""
    tally = np.zeros(TALLY_SHAPE)
    fill_equity(model.equity, rough_tally(rules), rules)
    _tally_rounds(tally, new_array(NetworkEvaluator, 2), model, options_of(rules.replace(months=12)))
    fill_equity(model.equity, tally, rules)


def for_points(model: Model) -> Model:
    """A copy that plays for points, and not for the match."""
    copy = new(Model)
    copy.network, copy.equity, copy.trust = model.network, model.equity, model.trust
    fill_for_points(copy.equity)
    return copy


def load_model(weights: Path | None, rules: Rules) -> Model:
    """The model of a weights file, or of the shipped weights for these rules. It is shared: do not write to it."""
    path = weights or shipped_weights(rules)
    try:
        stamp = path.stat().st_mtime_ns
    except OSError:
        stamp = 0  # loading says why
    return _load_model(path.absolute(), stamp, rules)


@lru_cache(maxsize=8)
def _load_model(path: Path, stamp: int, rules: Rules) -> Model:
    """Beside the latest few, any that a player still holds is found again."""
    if (models := _in_use.get((path, stamp, rules))) is None:
        models = new_array(Model, 1)
        version = load_weights(path, models[0].network)
        set_scale(models[0].equity, rules, in_single_points=version == 1)  # as weights of version 1 learnt to count
        models[0].trust = _TRUST_IN_VERSION_1 if version == 1 else 1.0
        _calibrate(models[0], rules)
        _in_use[path, stamp, rules] = models
    return cast(Model, models[0])
