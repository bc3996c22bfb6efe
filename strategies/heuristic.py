"""`heuristic`: hand-written judgement, with no search."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.policies.heuristic import HEURISTIC


class Heuristic(CompiledStrategy):
    """Weighs its own and the opponent's chances of each yaku, the unseen cards, and the risk of a call."""

    def policy(self, rules: Rules) -> Policy:
        return HEURISTIC
