"""`learned`: the value network alone."""

from pathlib import Path

from koikoi.engine.errors import check_range
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.network.model import load_model
from koikoi.strategies.network.network import VERSION
from koikoi.strategies.policies.learned import network_policy


class Learned(CompiledStrategy):
    """Takes the action that a network trained by self-play likes best, with no search."""

    version, oldest_version = VERSION, 1

    def __init__(self, weights: Path | None = None, version: int = VERSION) -> None:
        self._weights = None if weights is None else Path(weights)
        self.version = check_range("version", version, 1, VERSION)

    def policy(self, rules: Rules) -> Policy:
        return network_policy(load_model(self._weights, rules, self.version))
