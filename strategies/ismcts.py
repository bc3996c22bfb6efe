"""`ismcts`: tree search over sampled worlds."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.search.evaluators import PlayoutName, check_playout_name, playouts_by
from koikoi.strategies.search.tree import EXPLORATION, check_budget, search_tree, tree_settings


class Ismcts(CompiledStrategy):
    """Information-set Monte Carlo tree search, with an eye on the match's score."""

    version = 2

    def __init__(self, sims: int = 4000, playout: PlayoutName = "random", exploration: float = EXPLORATION) -> None:
        check_budget(sims, exploration)
        self._sims, self._playout, self._exploration = sims, check_playout_name(playout), exploration

    def policy(self, rules: Rules) -> Policy:
        settings = tree_settings(self._sims, self._exploration, playouts_by(self._playout, rules))
        settings.for_match = True
        return Policy(search_tree, settings)
