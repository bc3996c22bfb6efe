"""The least that a bot in Python can do, so that timing it times the framework."""

from koikoi.engine.actions import Action
from koikoi.engine.observation import Observation
from koikoi.strategies.base import Strategy


class First(Strategy):
    def act(self, obs: Observation) -> Action:
        return obs.legal_actions[0]
