"""The policy of `learned`: the action that the network values most."""

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Record, new
from koikoi.engine.policy import Policy
from koikoi.strategies.network.evaluation import best_of, distinct, reset, scratch_evaluator
from koikoi.strategies.network.model import Model, model_at


class Settings(Record):
    model: int  # its address


@entry
def choose_by_network(view: State, legal: int, rules: Options, stream: Stream, settings: Settings) -> int:
    actions = distinct(legal, rules)
    if count(actions) == 1:
        return first_index(actions)
    evaluator, model = scratch_evaluator(), model_at(settings.model)
    reset(evaluator, view, view.player, model.network, model.equity, rules)
    return best_of(evaluator, view, actions, model.network, model.equity, rules)[0]


def network_policy(model: Model) -> Policy:
    settings = new(Settings)
    settings.model = location(model)
    return Policy(choose_by_network, settings, kept=(model,))
