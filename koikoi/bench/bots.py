"""Bots as users write them, from the least that one can do to one that plans for yaku."""

from koikoi.engine.actions import Action, Phase
from koikoi.engine.observation import Observation
from koikoi.strategies.base import Strategy


class First(Strategy):
    """Looks at nothing, so that timing it times the framework."""

    def act(self, obs: Observation) -> Action:
        return obs.legal_actions[0]


class Grabber(Strategy):
    """The README's bot."""

    def act(self, obs: Observation) -> Action:
        return max(obs.legal_actions, key=lambda action: len(obs.captures(action)))


class Planner(Strategy):
    """Takes the cards that bring it nearest to a yaku."""

    def act(self, obs: Observation) -> Action:
        if obs.phase == Phase.STOP_OR_CALL:
            return Action("stop")
        goals = [goal for goal in obs.progress.values() if goal.possible and goal.missing]

        def worth(action: Action) -> float:
            captured = obs.captures(action)
            return sum(len(captured & goal.wanted) / goal.missing for goal in goals)

        return max(obs.legal_actions, key=worth)
