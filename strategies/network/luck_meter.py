"""The luck of a deal or a draw: the network's value after it, less the mean over all that could have come.

Its expectation is zero whatever the network says, so taking it from a result biases nothing (as in MIVAT
and AIVAT). For that to hold, nothing here may treat the card that came differently from those that did not.
"""

import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import fraction, random_word
from koikoi.engine.core.dealing import deal
from koikoi.engine.core.deck import months_of
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import DRAW, OVER, PLAY, State, logged_action
from koikoi.engine.core.turn import distinct
from koikoi.engine.machine.bits import count, first_index, nth
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, clone, dtype_of, scratch
from koikoi.engine.round import Round, parts_of
from koikoi.engine.rules import Rules
from koikoi.strategies.network.equity import chance_before_round, point_worth
from koikoi.strategies.network.evaluation import NetworkEvaluator, best_action, best_of, position_value, reset
from koikoi.strategies.network.model import Model, load_model

# How much each seat's view counts, by least squares against results. Both views of a deal hold its field.
_DEAL_WEIGHT, _DRAWER_WEIGHT, _NEXT_MOVER_WEIGHT = 0.7, 0.4, 0.6
_SAMPLED_DEALS = 48
# Where a point is worth less of the match than this, fewer deals and draws are tried, in proportion.
_FULL_POINT_WORTH = 0.015
_LEAST_SHARE = 0.08  # below which a round's luck is taken as 0


class RoundLuck(Record):
    by_seat: Annotated[Array, "f8", 2]  # what its own hand and draws added to a seat's chance to win the match
    advantage: float  # seat 0's chance before the round, less a half; 0 in the first


class _Workspace(Record):
    evaluators: Annotated[Array, NetworkEvaluator, 2]
    share: float  # of the alternatives that are tried
    key: int


_scratch_workspace = scratch(_Workspace)


class LuckMeter:
    def __init__(self, rules: Rules, weights: Path | None = None) -> None:
        self._model, self._options = load_model(weights, rules), options_of(rules)

    def measure(self, states: bytes) -> Array:
        """A `RoundLuck` for each round. `states` has two for each: as it was dealt, and as far as it was played."""
        rounds = np.frombuffer(states, dtype_of(State)).reshape(-1, 2).copy()
        luck = np.zeros(len(rounds), dtype_of(RoundLuck))
        _measure(luck, rounds, self._model, self._options)
        return luck

    def of_rounds(self, rounds: Iterable[Round]) -> Array:
        return self.measure(b"".join(start + now for start, _, now in map(parts_of, rounds)))


@kernel
def _best(work: _Workspace, state: State, actions: int, rules: Options) -> tuple[int, float]:
    return best_of(work.evaluators[state.player], state, distinct(actions, rules), rules)


@kernel
def _add_deal_luck(luck: Array, work: _Workspace, dealt: State, rules: Options) -> None:
    other, samples = clone(dealt), math.ceil(work.share * _SAMPLED_DEALS)
    for seat in range(2):
        luck[seat] += _DEAL_WEIGHT * position_value(work.evaluators[seat], dealt, rules)
    for sample in range(samples):
        deal(other, random_word(work.key, -1 - sample), dealt.month, dealt.dealer, rules)
        for seat in range(2):
            luck[seat] -= _DEAL_WEIGHT / samples * position_value(work.evaluators[seat], other, rules)


@kernel
def _likely_replies(work: _Workspace, state: State, rules: Options) -> tuple[int, int]:
    """The next player's best card if none were drawn, and its best of another month. Each is a set of one or none."""
    skipped = clone(state)
    skipped.phase, skipped.player, skipped.turn = PLAY, 1 - state.player, state.turn + 1
    legal = legal_actions(skipped, rules)
    first = 1 << _best(work, skipped, legal, rules)[0] if legal else 0
    rest = legal & ~months_of(first)
    return first, 1 << _best(work, skipped, rest, rules)[0] if rest else 0


@routine
def _draw_value(work: _Workspace, state: State, card: int, replies: tuple[int, int], rules: Options) -> float:
    """The drawer's chance to win after a card, by both seats' views. The reply is a likely one, or takes that month."""
    after, seat = clone(state), state.player & 1
    apply(after, card, rules)
    while after.phase != PLAY and after.phase != OVER:
        apply(after, best_action(work.evaluators[seat], after, rules), rules)
    own = position_value(work.evaluators[seat], after, rules)
    if after.phase == OVER:
        return own
    legal, month = legal_actions(after, rules), months_of(1 << card)
    tried = legal & (month | replies[0] | (replies[1] if month & replies[0] else 0))
    return _DRAWER_WEIGHT * own + _NEXT_MOVER_WEIGHT * (1 - _best(work, after, tried or legal, rules)[1])


@kernel
def _first_alike(card: int, kinds: int) -> int:
    """The member of `kinds`, a set without repeats, that stands for a card."""
    return first_index(nth(kinds, count(kinds & (2 << card) - 1) - 1))


@kernel
def _draw_luck(work: _Workspace, state: State, card: int, rules: Options) -> float:
    """The alternatives are a systematic sample of the stock, in which every card has the same chance."""
    replies, size = _likely_replies(work, state, rules), count(state.stock)
    samples, offset = math.ceil(work.share * size), int(fraction(random_word(work.key, state.turn)) * size)
    kinds = distinct(state.stock, rules)
    came = last = _first_alike(card, kinds)
    actual = value = _draw_value(work, state, came, replies, rules)
    luck = 0.0
    for sample in range(samples):
        other = _first_alike(first_index(nth(state.stock, (offset + sample * size) // samples)), kinds)
        if other != last:
            last, value = other, actual if other == came else _draw_value(work, state, other, replies, rules)
        luck += actual - value
    return luck / samples


@kernel
def _reset(work: _Workspace, state: State, model: Model, rules: Options) -> None:
    for seat in range(2):
        reset(work.evaluators[seat], state, seat, model.network, model.equity, rules)


@kernel
def _measure_round(luck: RoundLuck, state: State, end: State, model: Model, rules: Options) -> None:
    """Play `state` on as `end` went."""
    work, advantage = _scratch_workspace(), chance_before_round(model.equity, state, 0, rules) - 0.5
    if state.month == 1:  # all of it comes from the draw for the first deal
        luck.by_seat[0], luck.by_seat[1] = advantage / 2, -advantage / 2
    else:
        luck.advantage = advantage
    plain = clone(state)
    plain.multiplier = 1  # the stakes for judging deals must not depend on the one that came
    _reset(work, plain, model, rules)
    work.share = min(point_worth(work.evaluators[0].worths) / _FULL_POINT_WORTH, 1.0)
    if work.share < _LEAST_SHARE:
        return
    # The two matches of a pair try the same alternatives, so that equal play gives them equal luck.
    work.key = random_word(random_word(state.hand[0], state.hand[1]), state.field)
    _add_deal_luck(luck.by_seat, work, state, rules)
    _reset(work, state, model, rules)
    for index in range(end.log_length):
        action = logged_action(end.log[index])
        if state.phase == DRAW:
            luck.by_seat[state.player] += _draw_luck(work, state, action, rules)
        apply(state, action, rules)


@partial(entry, nogil=True)
def _measure(luck: Array, rounds: Array, model: Model, rules: Options) -> None:
    for index in range(len(luck)):
        _measure_round(luck[index], rounds[index, 0], rounds[index, 1], model, rules)
