"""The rows of the standings. Intervals are 95 %. A forfeit is a loss, and has no part in any figure of points."""

from dataclasses import dataclass, field, replace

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
    """The rates and means of one of the engine's `Style` records."""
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


@dataclass(frozen=True)
class TellingMatch:
    match: int
    """Its number."""
    opponent: str
    lead: int
    """The player's final score less the opponent's."""


@dataclass(frozen=True)
class ForfeitGroup:
    """A player's forfeits for one reason. `match` and what follows describe the first."""

    player: str
    reason: str
    count: int
    match: int
    opponent: str
    detail: str
    command: str


@dataclass(frozen=True)
class Adjusted:
    """An Elo with luck taken out. Where that would not narrow the interval, it is the raw one."""

    elo: float
    elo_low: float
    elo_high: float

    def reversed(self) -> "Adjusted":
        return Adjusted(0 - self.elo, -self.elo_high, -self.elo_low)


@dataclass(frozen=True)
class _Results:
    elo: float
    elo_low: float
    elo_high: float
    matches: int
    wins: int
    draws: int
    losses: int
    adjusted: Adjusted | None = field(default=None, repr=False, kw_only=True)

    @property
    def score(self) -> float | None:
        """The share of the matches won, a draw being half; None before the first."""
        return ratio(self.wins + self.draws / 2, self.matches)


@dataclass(frozen=True)
class PlayerStanding(_Results):
    name: str
    forfeits: int
    ms_per_decision: float
    withdrawn: bool
    withdrawal_reason: str | None = field(repr=False)
    retired: bool = field(default=False, repr=False, kw_only=True)
    """Whether the organiser has ended its part, or entered a newer version."""
    connected: bool = field(repr=False)
    """False if no results link the player to the zero of the scale, so that its Elo means nothing."""
    worst_loss: TellingMatch | None = field(repr=False)
    best_win: TellingMatch | None = field(repr=False)
    style: PlayStyle = field(repr=False)


@dataclass(frozen=True)
class PairingStanding(_Results):
    """The figures of the first of `players` against the second."""

    players: tuple[str, str]
    pentanomial: tuple[int, ...]
    """The pairs that gave 0, 1, 2, 3 and 4 half-points."""
    los: float
    """The likelihood of superiority, from 0 to 1."""
    normalized_elo: float
    mean_lead: float | None
    forfeits: tuple[int, int]
    leads: dict[int, int] = field(repr=False)
    """How many matches ended with each point lead, lowest first."""

    def reversed(self) -> "PairingStanding":
        """The same results as the other player's."""
        return replace(
            self,
            elo=0 - self.elo,
            elo_low=-self.elo_high,
            elo_high=-self.elo_low,
            wins=self.losses,
            losses=self.wins,
            adjusted=self.adjusted.reversed() if self.adjusted else None,
            players=(self.players[1], self.players[0]),
            pentanomial=self.pentanomial[::-1],
            los=1 - self.los,
            normalized_elo=0 - self.normalized_elo,
            mean_lead=None if self.mean_lead is None else 0 - self.mean_lead,
            forfeits=(self.forfeits[1], self.forfeits[0]),
            leads={-lead: count for lead, count in reversed(self.leads.items())},
        )
