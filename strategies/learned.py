"""`learned`: the action that the network values most, with no search."""

from dataclasses import replace
from pathlib import Path

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import distinct
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Record, new
from koikoi.engine.observation import Observation
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.network.evaluation import best_of, reset, scratch_evaluator
from koikoi.strategies.network.model import Model, load_model, model_at
from koikoi.strategies.network.network import Network
from koikoi.strategies.notes import give_note


class LearnedSettings(Record):
    model: int  # its address


@entry
def choose_by_network(view: State, legal: int, rules: Options, stream: Stream, settings: LearnedSettings) -> int:
    actions = distinct(legal, rules)
    if count(actions) == 1:
        return first_index(actions)
    evaluator, model = scratch_evaluator(), model_at(settings.model)
    reset(evaluator, view, view.player, model.network, model.equity, rules)
    return best_of(evaluator, view, actions, rules)[0]


def network_policy(model: Model) -> Policy:
    settings = new(LearnedSettings)
    settings.model = location(model)
    return Policy(choose_by_network, settings, kept=(model,))


class Learned(CompiledStrategy):
    """Takes the action that a network trained by self-play likes best, with no search."""

    version = 2

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = None if weights is None else Path(weights)

    def policy(self, rules: Rules) -> Policy:
        return replace(network_policy(load_model(self._weights, rules)), explain=self._explain)

    def _explain(self, obs: Observation) -> None:
        if len(obs.legal_actions) > 1:
            give_note("Chance to win the match, by the network alone.", Network(self._weights).action_values(obs))
