"""`greedy`: the zero of every strength figure."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.policies.greedy import GREEDY


class Greedy(CompiledStrategy):
    """Captures the most valuable cards that it can, and always stops."""

    def policy(self, rules: Rules) -> Policy:
        return GREEDY
