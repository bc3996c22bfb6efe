"""A bot with four parameters, each poorly chosen. docs/tuning.md tunes them."""

from koikoi import Action, Card, Observation, Phase, Strategy


class Tunable(Strategy):
    def __init__(self, bright: float = 0.5, animal: float = 0.5, ribbon: float = 8.0, call_until: int = 15) -> None:
        self.worth = {"bright": bright, "animal": animal, "ribbon": ribbon, "plain": 1.0}
        self.call_until = call_until

    def act(self, obs: Observation) -> Action:
        if obs.phase == Phase.STOP_OR_CALL:
            return Action("koikoi" if obs.turn < self.call_until else "stop")
        return max(obs.legal_actions, key=lambda action: self.gain(obs, action.card) if action.card else 0)

    def gain(self, obs: Observation, card: Card) -> float:
        """What a card captures, or else what is lost by laying it on the field."""
        matches = [self.worth[each.kind] for each in obs.field.of_month(card.month)]
        return self.worth[card.kind] + max(matches) if matches else -self.worth[card.kind]
