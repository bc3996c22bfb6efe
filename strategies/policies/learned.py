"""The policy of `learned`: the action that the network values most."""

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.machine.jit import entry
from koikoi.strategies.learning.evaluation import best_action, reset, scratch_evaluator
from koikoi.strategies.learning.model import Model


@entry
def choose_by_network(view: State, legal: int, rules: Options, stream: Stream, model: Model) -> int:
    evaluator = scratch_evaluator()
    reset(evaluator, view, view.player, model.network, model.equity, rules)
    return best_action(evaluator, view, model.network, model.equity, rules)
