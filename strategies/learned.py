"""`learned`: the value network alone."""

from pathlib import Path

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.learning.model import load_model
from koikoi.strategies.policies.learned import choose_by_network


class Learned(CompiledStrategy):
    """Takes the action that a network trained by self-play likes best, with no search."""

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = None if weights is None else Path(weights)

    def policy(self, rules: Rules) -> Policy:
        return Policy(choose_by_network, load_model(self._weights, rules))
