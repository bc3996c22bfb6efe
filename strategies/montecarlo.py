"""`montecarlo`: playouts after each legal action, with no tree."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.search.evaluators import PlayoutName, check_playout_name, playouts_by
from koikoi.strategies.search.flat import flat_settings, search_flat
from koikoi.strategies.search.tree import check_budget


class MonteCarlo(CompiledStrategy):
    """Plays every action out in the same sampled worlds, and takes the one that gains most points."""

    version = 2

    def __init__(self, sims: int = 2000, playout: PlayoutName = "greedy") -> None:
        check_budget(sims)
        self._sims, self._playout = sims, check_playout_name(playout)

    def policy(self, rules: Rules) -> Policy:
        return Policy(search_flat, flat_settings(self._sims, playouts_by(self._playout, rules)))
