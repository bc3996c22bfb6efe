"""`learned`: the value network alone."""

from pathlib import Path

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.machine.jit import entry
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.learning.evaluation import best_action, reset, scratch_evaluator
from koikoi.strategies.learning.model import Model, load_model


@entry
def choose_by_network(view: State, legal: int, rules: Options, stream: Stream, model: Model) -> int:
    evaluator = scratch_evaluator()
    reset(evaluator, view, view.player, model.network, model.equity, rules)
    return best_action(evaluator, view, model.network, model.equity, rules)


class Learned(CompiledStrategy):
    """Takes the action that a network trained by self-play likes best, with no search."""

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = None if weights is None else Path(weights)

    def policy(self, rules: Rules) -> Policy:
        return Policy(choose_by_network, load_model(self._weights, rules))
