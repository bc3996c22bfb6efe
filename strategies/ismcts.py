"""`ismcts`: tree search over sampled worlds."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.search.evaluators import PlayoutName, check_playout_name, playouts_by
from koikoi.strategies.search.tree import EXPLORATION, check_budget, search_tree, tree_settings


class Ismcts(CompiledStrategy):
    """Information-set Monte Carlo tree search for the most points in the round."""

    def __init__(self, sims: int = 4000, playout: PlayoutName = "greedy", exploration: float = EXPLORATION) -> None:
        check_budget(sims, exploration)
        self._sims, self._playout, self._exploration = sims, check_playout_name(playout), exploration

    def policy(self, rules: Rules) -> Policy:
        return Policy(search_tree, tree_settings(self._sims, self._exploration, playouts_by(self._playout)))
