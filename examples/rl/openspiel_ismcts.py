"""OpenSpiel's ISMCTS as a player: `koikoi tournament examples/rl/openspiel_ismcts.py random --months 1`."""

import numpy as np
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

import koikoi
from koikoi.openspiel import sample_state


class OpenSpielIsmcts(koikoi.Strategy):
    def __init__(self, sims: int = 100) -> None:
        self.sims = sims

    def act(self, obs: koikoi.Observation) -> koikoi.Action:
        state, rng = sample_state(obs, self.rng), np.random.RandomState(self.rng.integers(2**32))
        bot = ISMCTSBot(state.get_game(), RandomRolloutEvaluator(1, rng), 2.0, self.sims, random_state=rng)
        bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.rand))  # its own has no seed
        return koikoi.decode(obs, bot.step(state))
