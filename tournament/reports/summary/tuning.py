"""What came of a tuning."""

from dataclasses import dataclass, field
from typing import Any

from koikoi.tournament.reports.summary.figures import PairingStanding
from koikoi.tournament.store import Store
from koikoi.tournament.tuning import Number, Spsa, TuningPlan, Values


@dataclass(frozen=True)
class Tuning:
    player: str
    """The tuned player, ready to paste; while trials are left, the best so far."""
    values: Values
    elo: float | None
    """Its lead over the untuned player, on deals that it was not tuned on. None until those are played."""
    elo_low: float | None
    elo_high: float | None
    matches: int
    """Played in the trials, which keep no record of them."""
    matches_left: int
    forfeits: int
    plan: TuningPlan = field(repr=False)
    optimiser: Spsa = field(repr=False, compare=False)

    @staticmethod
    def of(store: Store, plan: TuningPlan, check: PairingStanding) -> "Tuning":
        optimiser = Spsa(plan, store.config.seed, store.trials())
        values, done, gain = optimiser.best(), len(optimiser.trials), check.adjusted or check
        return Tuning(
            player=plan.text(values),
            values=values,
            elo=gain.elo if check.matches else None,
            elo_low=gain.elo_low if check.matches else None,
            elo_high=gain.elo_high if check.matches else None,
            matches=done * plan.matches_per_trial,
            matches_left=(plan.trials - done) * plan.matches_per_trial,
            forfeits=sum(trial.forfeits for trial in optimiser.trials.values()),
            plan=plan,
            optimiser=optimiser,
        )

    @property
    def conclusion(self) -> str:
        if self.elo is None or self.elo_low is None or self.elo_high is None:
            return "The tuning is unfinished, so its gain has not been measured."
        figures = f"{self.elo:+z.0f} Elo on fresh deals, between {self.elo_low:+z.0f} and {self.elo_high:+z.0f}"
        if self.elo_low > 0:
            return f"The tuned player is stronger: {figures}."
        if self.elo_high < 0:
            return f"The tuned player is weaker, so keep the old values: {figures}."
        return f"No gain was shown: {figures}."

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{each.name} ended at an end of its range: a wider one may gain more."
            for each in self.plan.parameters
            if isinstance(each, Number) and not self.matches_left and each.ran_to_an_end(self.values[each.name])
        ]
        if self.forfeits:
            notes.append(f"{self.forfeits:,} of the trials' matches were forfeited, as losses; the run's log says why.")
        return notes

    def to_json(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("player", "elo", "elo_low", "elo_high", "conclusion")}
        return figures | {"tuning": {"values": self.values, "matches": self.matches, "forfeits": self.forfeits}}
