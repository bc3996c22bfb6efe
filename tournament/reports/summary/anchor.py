"""The fixed point of a run's Elo scale."""

from dataclasses import replace
from typing import NamedTuple

from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import Rating

_MOST_ELO = 10_000


class Anchor(NamedTuple):
    name: str | None
    """None for the mean."""
    elo: float = 0.0

    def shift(self, rating: Rating) -> Rating:
        """From the scale on which the anchor is 0."""
        by = self.elo
        return replace(rating, elo=rating.elo + by, elo_low=rating.elo_low + by, elo_high=rating.elo_high + by)


def choose_anchor(asked: str | None, run: RunConfig) -> Anchor:
    """The anchor that NAME or NAME=ELO asks for. A name may itself hold an "=", so a whole name comes first."""
    if asked is None:
        return Anchor(_usual_anchor(run))
    if asked in run.names:
        return Anchor(asked)
    name, _, figure = str(asked).rpartition("=")
    if name not in run.names:
        raise unknown("anchor", name or asked, run.names)
    try:
        if abs(elo := float(figure)) <= _MOST_ELO:
            return Anchor(name, elo)
    except ValueError:
        pass
    raise InputError(f"the anchor's Elo must be a number from -{_MOST_ELO} to {_MOST_ELO}, not {quoted(figure)}")


def _usual_anchor(run: RunConfig) -> str | None:
    """The built-in `greedy` under any name; or of two players the second, so that the first's Elo is its lead."""
    places = sorted(range(len(run.players)), key=run.retired.__contains__)
    greedy = (run.names[player] for player in places if _is_greedy(run.players[player]))
    return next(greedy, run.names[1] if len(run.names) == 2 else None)


def _is_greedy(spec: PlayerSpec) -> bool:
    return (spec.form, spec.target) == (Form.BUILTIN, "greedy")
