"""`heuristic`: hand-written judgement, with no search."""

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.policies.heuristic import DEFAULTS, heuristic_policy


class Heuristic(CompiledStrategy):
    """Weighs its own and the opponent's chances of each yaku, the unseen cards, and the risk of a call."""

    def __init__(
        self,
        caution: float = DEFAULTS["caution"],
        shortfall: float = DEFAULTS["shortfall"],
        brights_bonus: float = DEFAULTS["brights_bonus"],
        winning_bonus: float = DEFAULTS["winning_bonus"],
        stopping_bonus: float = DEFAULTS["stopping_bonus"],
        call_gain: float = DEFAULTS["call_gain"],
        call_loss: float = DEFAULTS["call_loss"],
        call_race: float = DEFAULTS["call_race"],
    ) -> None:
        self._policy = heuristic_policy(
            caution=caution,
            shortfall=shortfall,
            brights_bonus=brights_bonus,
            winning_bonus=winning_bonus,
            stopping_bonus=stopping_bonus,
            call_gain=call_gain,
            call_loss=call_loss,
            call_race=call_race,
        )

    def policy(self, rules: Rules) -> Policy:
        return self._policy
