"""`montecarlo`: playouts after each legal action, with no tree."""

from functools import partial

from koikoi.engine.observation import Observation
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.notes import give_note
from koikoi.strategies.search.evaluators import PlayoutName, check_playout_name, playouts_by
from koikoi.strategies.search.flat import FlatSettings, flat_settings, flat_values, search_flat
from koikoi.strategies.search.tree import check_budget


class MonteCarlo(CompiledStrategy):
    """Plays every action out in the same sampled worlds, and takes the one that gains most points."""

    version = 2

    def __init__(self, sims: int = 2000, playout: PlayoutName = "greedy") -> None:
        check_budget(sims)
        self._sims, self._playout = sims, check_playout_name(playout)

    def policy(self, rules: Rules) -> Policy:
        settings = flat_settings(self._sims, playouts_by(self._playout, rules))
        return Policy(search_flat, settings, explain=partial(_explain, settings))


def _explain(settings: FlatSettings, obs: Observation) -> None:
    if len(obs.legal_actions) > 1:  # or there was no search
        give_note("Mean lead in the round, in points.", flat_values(settings, obs.legal_actions))
