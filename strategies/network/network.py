"""The network of `learned` and `champion`, for other bots to ask."""

import os
from pathlib import Path

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.cards import Card
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import State
from koikoi.engine.errors import InputError, check_range, quoted
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.jit import address_of
from koikoi.engine.machine.records import new
from koikoi.engine.observation import Observation, view_of
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.strategies.network import queries
from koikoi.strategies.network.equity import column
from koikoi.strategies.network.model import Model, load_model
from koikoi.strategies.network.queries import NetworkHandle

_EDGE = 1e-4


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
        queries.fill_action_values(handle, view, bits_of(obs.legal_actions), options_of(obs.rules))
        return dict(zip(obs.legal_actions, map(_as_chance, handle.values.tolist()), strict=False))

    def hand_odds(self, obs: Observation) -> dict[Card, float]:
        """For each unseen card, the chance that the opponent holds it. They add up to the number of hidden cards."""
        view, handle = view_of(obs, to_move=False), self.handle(obs.rules)
        view.player = obs.seat
        queries.infer(handle, view, options_of(obs.rules))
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
            loaded = self._loaded[rules] = model, handle_of(model)
        return loaded


def handle_of(model: Model) -> NetworkHandle:
    """The caller keeps the model alive."""
    handle, state, options = new(NetworkHandle), new(State), new(Options)
    handle.model = location(model)
    handle.evaluate = address_of(queries.evaluate, handle, state, 0, options)
    handle.infer = address_of(queries.infer, handle, state, options)
    return handle


def _as_chance(value: float) -> float:
    """In a decided match, points still order the actions, just beyond 0 or 1. This keeps that order within them."""
    if value > 1 - _EDGE:
        return 1 - _as_chance(1 - value)
    return value if value >= _EDGE else _EDGE**2 / (2 * _EDGE - value)
