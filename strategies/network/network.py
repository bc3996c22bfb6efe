"""`koikoi.Network`, and the entries behind it, which a user's compiled code calls by address."""

import os
from pathlib import Path
from typing import Annotated

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.cards import Card
from koikoi.engine.core.chance import Stream
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import DRAW, OVER, PLAY, State
from koikoi.engine.core.turn import HAND_SIZE, distinct
from koikoi.engine.core.views import determinize, hidden_count
from koikoi.engine.errors import InputError, check_range, quoted
from koikoi.engine.machine.bits import count, first_index, nth
from koikoi.engine.machine.calls import call, location
from koikoi.engine.machine.jit import address_of, entry, kernel
from koikoi.engine.machine.records import Array, Record, clone, new
from koikoi.engine.observation import Observation, view_of
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.strategies.network.beliefs import Belief, fill_holding_chances, form_belief, sample_hand
from koikoi.strategies.network.equity import column
from koikoi.strategies.network.evaluation import NetworkEvaluator, best_of, position_value, reset
from koikoi.strategies.network.model import Model, load_model, model_at

_EDGE = 1e-4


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
def _fill_action_values(network: NetworkHandle, view: State, legal: int, rules: Options) -> None:
    for rank in range(count(legal)):
        after = clone(view)
        apply(after, first_index(nth(legal, rank)), rules)
        network.values[rank] = winning_chance(network, after, view.player, rules)


class Network:
    """The value network, with the shipped weights for each observation's rules, or with a file from `koikoi train`."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        if not isinstance(path, str | os.PathLike | None):
            raise InputError(f"Network takes the path of a weights file, or nothing, not {quoted(path)}")
        self._path = None if path is None else Path(path).expanduser().absolute()
        self._loaded: dict[Rules, tuple[Model, NetworkHandle]] = {}
        if self._path:
            load_model(self._path, Rules())  # a bad file must fail now, and not in a match

    def __getstate__(self) -> dict[str, object]:
        """What is loaded holds addresses, so a copy loads it again."""
        return vars(self) | {"_loaded": {}}

    def action_values(self, obs: Observation) -> dict[Action, float]:
        """The mover's chance to win the match after each legal action, a draw counting a half."""
        view, handle = view_of(obs), self.handle(obs.rules)
        _fill_action_values(handle, view, bits_of(obs.legal_actions), options_of(obs.rules))
        return dict(zip(obs.legal_actions, map(_as_chance, handle.values.tolist()), strict=False))

    def hand_odds(self, obs: Observation) -> dict[Card, float]:
        """For each unseen card, the chance that the opponent holds it. They add up to the number of hidden cards."""
        view, handle = view_of(obs, to_move=False), self.handle(obs.rules)
        view.player = obs.seat
        infer(handle, view, options_of(obs.rules))
        odds = handle.odds.tolist()
        return {card: odds[card.index] for card in sorted(obs.unseen)}

    def match_equity(self, lead: int, months_left: int, *, dealer: bool, rules: RulesLike = "classic") -> float:
        """The chance to win a match between rounds, for one who is `lead` ahead and is the next `dealer` or not."""
        equity = self.model(load_rules(rules)).equity
        chances = equity.chances[check_range("months_left", months_left, 0, 12), int(bool(dealer))]
        return float(chances[column(equity, check_range("lead", lead, -(2**31), 2**31))])

    def model(self, rules: Rules) -> Model:
        return self._load(rules)[0]

    def handle(self, rules: Rules) -> NetworkHandle:
        return self._load(rules)[1]

    def _load(self, rules: Rules) -> tuple[Model, NetworkHandle]:
        if (loaded := self._loaded.get(rules)) is None:
            model = load_model(self._path, rules)
            loaded = self._loaded[rules] = model, _handle_of(model)
        return loaded


def _handle_of(model: Model) -> NetworkHandle:
    """The caller keeps the model alive."""
    handle, state, options = new(NetworkHandle), new(State), new(Options)
    handle.model = location(model)
    handle.evaluate = address_of(evaluate, handle, state, 0, options)
    handle.infer = address_of(infer, handle, state, options)
    return handle


def _as_chance(value: float) -> float:
    """In a decided match, points still order the actions, just beyond 0 or 1. This keeps that order within them."""
    if value > 1 - _EDGE:
        return 1 - _as_chance(1 - value)
    return value if value >= _EDGE else _EDGE**2 / (2 * _EDGE - value)
