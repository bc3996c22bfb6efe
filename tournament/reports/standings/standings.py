"""The standings of a run."""

import json
import os
from dataclasses import asdict
from functools import cached_property
from typing import Any, Literal

from koikoi.engine.errors import InputError, unknown
from koikoi.strategies.players import Form
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import Checkpoint, rate_field, rating_history
from koikoi.tournament.reports.standings.figures import PairingStanding, PlayerStanding
from koikoi.tournament.reports.standings.tally import Tally
from koikoi.tournament.store import Store

Verdict = Literal["stronger", "not stronger", "undecided"]
_VERDICTS: dict[str | None, Verdict] = {"H1": "stronger", "H0": "not stronger", None: "undecided"}


class Standings:
    """A run's results, finished or not. `print` gives the report, and `standings["greedy"]` a player's figures.

    `players` come best first. `anchor` is the player whose Elo is 0, or None if the mean is. Only a duel has a
    `verdict`. docs/reports.md explains the rest.
    """

    def __init__(self, store: Store, *, anchor: str | None = None) -> None:
        self.run, self.config = store.folder, store.config
        if anchor is not None and anchor not in self.config.names:
            raise unknown("anchor", anchor, self.config.names)
        tally = Tally(store)
        self._results = tally.results
        self._withdrawn = [self.config.names[player] for player in store.withdrawals]
        self._chosen_anchor = anchor or _usual_anchor(self.config)
        field = rate_field(self.config.names, self._results, anchor=self._chosen_anchor, left_out=self._withdrawn)
        self.anchor, self.gaps, self.cycles, self.misfits = field.anchor, field.gaps, field.cycles, field.misfits
        self.players = tuple(map(tally.player, field.ratings))
        self.pairings, self.forfeits = tally.pairings, tally.forfeits()
        self.matches = sum(pairing.matches for pairing in self.pairings)
        self.matches_left = 2 * sum(span.pairs for span in store.missing())
        self.duel = store.duel()
        self.verdict = _VERDICTS[self.duel.verdict] if self.duel else None

    @staticmethod
    def load(run: str | os.PathLike[str], *, anchor: str | None = None) -> "Standings":
        """The standings of the run in a folder."""
        with Store.open(run) as store:
            return Standings(store, anchor=anchor)

    @property
    def complete(self) -> bool:
        return not self.matches_left

    @cached_property
    def history(self) -> tuple[Checkpoint, ...]:
        """The ratings as matches accumulate."""
        names = self.config.names
        return rating_history(names, self._results, anchor=self._chosen_anchor, left_out=self._withdrawn)

    def __getitem__(self, name: str) -> PlayerStanding:
        for player in self.players:
            if player.name == name:
                return player
        raise unknown("player", name, self.config.names)

    def pairing(self, player: str, opponent: str) -> PairingStanding:
        """The figures of `player` against `opponent`, whichever was named first in the run."""
        for pairing in self.pairings:
            if pairing.players in ((player, opponent), (opponent, player)):
                return pairing if pairing.players[0] == player else pairing.reversed()
        raise InputError(f"{self[player].name!r} and {self[opponent].name!r} do not meet in this run")

    def to_json(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = {"run": str(self.run), "complete": self.complete, "matches": self.matches, **self._duel_json()}
        document |= {
            "rules": str(self.config.rules),
            "seed": self.config.seed,
            "anchor": self.anchor,
            "players": [{"name": player.name} | asdict(player) for player in self.players],
            "pairings": [_pairing_json(pairing) for pairing in self.pairings],
            "gaps": [asdict(gap) for gap in self.gaps],
            "cycles": self.cycles,
            "misfits": [asdict(misfit) for misfit in self.misfits],
            "forfeits": [asdict(group) for group in self.forfeits],
        }
        return dict(json.loads(json.dumps(document)))  # lists for tuples, so that it equals what a script reads

    def _duel_json(self) -> dict[str, Any]:
        if not (self.duel and (sprt := self.config.sprt)):
            return {}
        test = asdict(sprt) | {"llr": self.duel.llr, "lower": sprt.lower, "upper": sprt.upper}
        return {"verdict": self.verdict, "sprt": test}

    def __str__(self) -> str:
        from koikoi.tournament.reports.terminal.ranking import standings_text  # rich is slow to import

        return standings_text(self)

    __repr__ = __str__


def _usual_anchor(config: RunConfig) -> str | None:
    """The built-in `greedy` under any name, and no other player of that name."""
    usual = (each.name for each in config.players if (each.form, each.target) == (Form.BUILTIN, "greedy"))
    return next(usual, None)


def _pairing_json(pairing: PairingStanding) -> dict[str, Any]:
    return {"players": pairing.players} | {name: value for name, value in vars(pairing).items() if name != "leads"}
