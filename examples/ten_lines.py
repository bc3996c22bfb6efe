"""Captures as many cards as it can, and always stops: koikoi tournament examples/ten_lines.py greedy"""

from koikoi import Action, Observation, Phase, Strategy


class TenLines(Strategy):
    def act(self, obs: Observation) -> Action:
        if obs.phase == Phase.STOP_OR_CALL:
            return Action("stop")
        return max(obs.legal_actions, key=lambda action: len(obs.captures(action)))
