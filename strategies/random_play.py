"""`random`: the floor of every ladder."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.policies.random_play import RANDOM


class Random(CompiledStrategy):
    """Takes each legal action with equal chance."""

    def policy(self, rules: Rules) -> Policy:
        return RANDOM
