"""`ismcts`: tree search over sampled worlds."""

from functools import partial

from koikoi.engine.observation import Observation
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.notes import give_note
from koikoi.strategies.search.evaluators import PlayoutName, check_playout_name, playouts_by
from koikoi.strategies.search.tree import (
    EXPLORATION,
    TreeSettings,
    check_budget,
    search_tree,
    tree_result,
    tree_settings,
)


class Ismcts(CompiledStrategy):
    """Information-set Monte Carlo tree search, with an eye on the match's score."""

    version = 2

    def __init__(self, sims: int = 4000, playout: PlayoutName = "random", exploration: float = EXPLORATION) -> None:
        check_budget(sims, exploration)
        self._sims, self._playout, self._exploration = sims, check_playout_name(playout), exploration

    def policy(self, rules: Rules) -> Policy:
        settings = tree_settings(self._sims, self._exploration, playouts_by(self._playout, rules))
        settings.for_match = True
        return Policy(search_tree, settings, explain=partial(_explain, settings))


def _explain(settings: TreeSettings, obs: Observation) -> None:
    if len(obs.legal_actions) > 1:  # or there was no search
        result = tree_result(settings, obs.legal_actions)
        visits = ", ".join(f"{action} {number}" for action, number in result.visits.items())
        give_note(f"Mean points, weighed by the match's score. The most visits decide: {visits}.", result.values)
