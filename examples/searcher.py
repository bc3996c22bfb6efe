"""A searching bot: koikoi tournament examples/searcher.py:playouts=2000 greedy"""

from koikoi import Action, InputError, Observation, Phase, Strategy, playout_values


class Searcher(Strategy):
    """Plays every legal action out in the same sampled worlds, and takes the one that leads by most."""

    def __init__(self, playouts: int = 256, caution: float = 1.0) -> None:
        if playouts < 1:
            raise InputError(f"playouts must be at least 1, not {playouts}")
        self.playouts, self.caution = playouts, caution

    def act(self, obs: Observation) -> Action:
        if len(obs.legal_actions) == 1:
            return obs.legal_actions[0]
        values = playout_values(obs, self.rng, playouts=self.playouts)
        # Playouts count this round's points alone. With a lead in the match, a gamble must promise more.
        if obs.phase == Phase.STOP_OR_CALL and obs.score > obs.opponent_score:
            values[Action("koikoi")] -= self.caution
        return max(obs.legal_actions, key=lambda action: values[action])
