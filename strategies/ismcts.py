"""`ismcts`: tree search over sampled worlds."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.search.evaluators import PlayoutName, check_playout_name, playouts_by
from koikoi.strategies.search.tree import EXPLORATION, check_budget, search_tree, tree_settings

# Winning a round keeps the deal, and rare large scores are mostly noise to a search and surplus in a match.
_DAMPING, _DEAL_WORTH = 1 / 30, 2.5


class Ismcts(CompiledStrategy):
    """Information-set Monte Carlo tree search: plays to win the round, and by as much as it can."""

    def __init__(self, sims: int = 8000, playout: PlayoutName = "greedy", exploration: float = EXPLORATION) -> None:
        check_budget(sims, exploration)
        self._sims, self._playout, self._exploration = sims, check_playout_name(playout), exploration

    def policy(self, rules: Rules) -> Policy:
        settings = tree_settings(self._sims, self._exploration, playouts_by(self._playout))
        settings.damping, settings.deal_worth = _DAMPING, _DEAL_WORTH
        return Policy(search_tree, settings)
