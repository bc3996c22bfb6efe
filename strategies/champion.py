"""`champion`: search guided by the network."""

from pathlib import Path

from koikoi.engine.machine.records import new
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules, check_range
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.learning.brain import load_brain
from koikoi.strategies.learning.lookahead import Lookahead, look_ahead


class Champion(CompiledStrategy):
    """Looks ahead with the network in the opponent's likely hands, and plays to win the match."""

    def __init__(self, sims: int = 1000, weights: Path | None = None, infer: bool = True, exact: bool = True) -> None:
        self._sims, self._weights = check_range("sims", sims, 0, 10_000_000), None if weights is None else Path(weights)
        self._infer, self._exact = infer, exact

    def policy(self, rules: Rules) -> Policy:
        settings = new(Lookahead)
        settings.brain, settings.simulations = load_brain(self._weights, rules), self._sims
        settings.infers, settings.enumerates = self._infer, self._exact
        settings.depth, settings.prior_worlds, settings.confidence, settings.spread = 1, 30, 2, 2.5
        return Policy(look_ahead, settings)
