"""What came of a tuning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from koikoi.tournament.ratings import PairResults, Rating, rate_field
from koikoi.tournament.ratings.scale import Floats
from koikoi.tournament.reports.summary.anchor import Anchor
from koikoi.tournament.reports.summary.duel import interval_words
from koikoi.tournament.reports.summary.figures import Adjusted
from koikoi.tournament.reports.summary.luck import AdjustedRatings
from koikoi.tournament.store import Store
from koikoi.tournament.tuning import Number, Spsa, TuningPlan, Values


@dataclass(frozen=True)
class Tuning:
    player: str
    """The tuned player, ready to paste; while trials are left, the best so far."""
    values: Values
    elo: float | None
    """Its gain over the untuned player, on deals that it was not tuned on. None until those are played."""
    elo_low: float | None
    elo_high: float | None
    against: str | None
    """The opponent that it was tuned against. The gain is then how much better it does against that one."""
    conclusion: str
    matches: int
    """Played in the trials, which keep no record of them."""
    matches_left: int
    forfeits: int
    plan: TuningPlan = field(repr=False)
    optimiser: Spsa = field(repr=False, compare=False)

    @staticmethod
    def of(
        store: Store,
        plan: TuningPlan,
        results: Mapping[tuple[str, str], PairResults],
        shifts: Mapping[tuple[str, str], Floats] | None,
    ) -> "Tuning":
        """`shifts` take the luck out of the gain."""
        optimiser, names = Spsa(plan, store.config.seed, store.trials()), store.config.names
        values, done = dict(plan.result) or optimiser.best(), len(optimiser.trials)
        against = names[2] if plan.has_opponent else None
        meetings = [(name, against) for name in names[:2]] if against else [(names[0], names[1])]
        gain = _gain(names, {each: results[each] for each in meetings}, shifts)
        return Tuning(
            player=plan.text(values),
            values=values,
            elo=gain.elo if gain else None,
            elo_low=gain.elo_low if gain else None,
            elo_high=gain.elo_high if gain else None,
            against=against,
            conclusion=_conclusion(gain, against, plan, values),
            matches=done * plan.matches_per_trial,
            matches_left=(plan.trials - done) * plan.matches_per_trial,
            forfeits=sum(trial.forfeits for trial in optimiser.trials.values()),
            plan=plan,
            optimiser=optimiser,
        )

    @property
    def remarks(self) -> list[str]:
        numbers = [each for each in self.plan.parameters if isinstance(each, Number) and not self.matches_left]
        remarks = [advice for each in numbers if (advice := each.advice(self.values[each.name]))]
        if self.forfeits:
            remarks.append(
                f"{self.forfeits:,} of the trials' matches were forfeited, as losses; the run's log says why."
            )
        return remarks

    def to_json(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("player", "elo", "elo_low", "elo_high", "conclusion")}
        return figures | {
            "tuning": {name: getattr(self, name) for name in ("values", "against", "matches", "forfeits")}
        }


def _gain(
    names: Sequence[str],
    results: Mapping[tuple[str, str], PairResults],
    shifts: Mapping[tuple[str, str], Floats] | None,
) -> Rating | Adjusted | None:
    """The first player's Elo above the second's, by these results alone. None while one of them is empty."""
    if not all(map(len, results.values())):
        return None
    raw = next(each for each in rate_field(names, results, anchor=names[1]).ratings if each.name == names[0])
    return AdjustedRatings(names, results, shifts, Anchor(names[1])).of_player(raw) if shifts else raw


def _conclusion(gain: Rating | Adjusted | None, against: str | None, plan: TuningPlan, values: Values) -> str:
    if gain is None:
        return "The tuning is unfinished, so its gain has not been measured."
    change = f"{'gain' if gain.elo >= 0 else 'lose'} {abs(gain.elo):.0f} Elo against {against or 'the untuned ones'}"
    measured = f"On fresh deals, the tuned values {change} {interval_words(gain)}."
    if gain.elo_low > 0:
        return f"{measured} Use them: {_listed(values)}."
    untuned = _listed(plan.starts)
    return f"{measured} {'No gain was shown, so keep' if gain.elo_high >= 0 else 'Keep'} the untuned ones: {untuned}."


def _listed(values: Values) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())
