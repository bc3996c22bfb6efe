"""How a player plays, as rates."""

from dataclasses import dataclass

from koikoi.engine.machine.records import Array
from koikoi.engine.rules import Rules


@dataclass(frozen=True)
class RoundFigures:
    """Rates are from 0 to 1, and points are means for a round. Each is None if there were no rounds."""

    rounds: int
    win_rate: float | None
    points_won: float | None
    points_conceded: float | None


@dataclass(frozen=True)
class CallFigures:
    """Koi-koi calls, and what came of the rounds in which the player called."""

    chances: int
    calls: int
    call_rate: float | None
    rounds: int
    win_rate: float | None
    loss_rate: float | None
    mean_lead: float | None
    """Its points less the opponent's in such a round."""
    mean_gain: float | None
    """That lead, less what stopping at the first call would have paid."""


@dataclass(frozen=True)
class PlayStyle:
    """Forfeited matches are left out."""

    overall: RoundFigures
    as_dealer: RoundFigures
    as_non_dealer: RoundFigures
    exhausted_rate: float | None
    yaku_rates: dict[str, float]
    """For each yaku of the rules, the share of all the player's rounds in which it scored."""
    calls: CallFigures
    decisions: int


def ratio(total: float, count: float) -> float | None:
    return float(total / count) if count else None


def style_of(totals: Array, rules: Rules) -> PlayStyle:
    """`totals` is one of the engine's `Style` records."""
    rounds = totals["rounds"].sum()
    yaku = zip(rules.yaku, totals["yaku"], strict=False)
    return PlayStyle(
        overall=_round_figures(totals, [0, 1]),
        as_dealer=_round_figures(totals, [1]),
        as_non_dealer=_round_figures(totals, [0]),
        exhausted_rate=ratio(totals["rounds_exhausted"], rounds),
        yaku_rates={name: ratio(count, rounds) or 0.0 for name, count in yaku if rules.yaku[name]},
        calls=_call_figures(totals),
        decisions=int(totals["decisions"]),
    )


def _round_figures(totals: Array, roles: list[int]) -> RoundFigures:
    rounds, *sums = (totals[name][roles].sum() for name in ("rounds", "rounds_won", "points_won", "points_conceded"))
    return RoundFigures(int(rounds), *(ratio(each, rounds) for each in sums))


def _call_figures(totals: Array) -> CallFigures:
    rounds = int(totals["called_rounds"])
    return CallFigures(
        chances=int(totals["chances_to_call"]),
        calls=int(totals["calls"]),
        call_rate=ratio(totals["calls"], totals["chances_to_call"]),
        rounds=rounds,
        win_rate=ratio(totals["called_won"], rounds),
        loss_rate=ratio(totals["called_lost"], rounds),
        mean_lead=ratio(totals["called_lead"], rounds),
        mean_gain=ratio(totals["called_lead"] - totals["called_forgone"], rounds),
    )
