"""The champion with another rule for stopping: koikoi duel examples/bold_champion.py:stop_at=4 champion:sims=300"""

from koikoi import Action, Observation, Phase, Strategy, load_strategy


class BoldChampion(Strategy):
    """Plays its cards as the champion does, and calls koi-koi on any yaku that pays less than `stop_at`."""

    def __init__(self, stop_at: int = 3, sims: int = 300) -> None:
        self.stop_at, self.champion = stop_at, load_strategy(f"champion:sims={sims}")

    def act(self, obs: Observation) -> Action:
        if obs.phase == Phase.STOP_OR_CALL:
            return Action("stop" if obs.stop_points >= self.stop_at else "koikoi")
        return self.champion.act(obs)
