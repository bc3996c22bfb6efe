"""All the figures of a run."""

import json
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any

from threadpoolctl import threadpool_limits

from koikoi.engine.errors import InputError, unknown
from koikoi.tournament.config.declaring import declared
from koikoi.tournament.config.options import Luck, Settings
from koikoi.tournament.ratings import Checkpoint, rate_field, rating_history
from koikoi.tournament.reports.summary.anchor import choose_anchor
from koikoi.tournament.reports.summary.duel import VERDICTS, conclusion
from koikoi.tournament.reports.summary.figures import PairingStanding, PlayerStanding, TellingMatch
from koikoi.tournament.reports.summary.luck import AdjustedRatings, measure_shifts
from koikoi.tournament.reports.summary.tally import Tally
from koikoi.tournament.reports.summary.tuning import Tuning
from koikoi.tournament.store import PublicStore, Store

# The fit's matrices are small. On a busy machine, BLAS's threads wait for each other far longer than they work.
_one_thread = partial(threadpool_limits, 1, "blas")


class Summary:
    """`players` come best first. `anchor` is the player whose Elo is `anchor_elo`, or None if the mean is.

    With `luck`, players and pairings have `adjusted` figures. Only a duel has a `verdict` and a `conclusion`.
    Only a tuning has a `tuning`. docs/reports.md explains the rest.
    """

    def __init__(self, store: Store, *, anchor: str | None = None, luck: Luck | None = None) -> None:
        self.run, self.config, self.seed = store.folder, store.config, store.shown_seed
        self.public = isinstance(store, PublicStore)
        self._anchor = choose_anchor(anchor, self.config)
        tally, names = Tally(store), self.config.names
        self._results, self._widest = tally.results, tally.widest
        self._withdrawn = [names[player] for player in store.withdrawals]
        with _one_thread():
            field = rate_field(names, self._results, anchor=self._anchor.name, left_out=self._withdrawn)
        self.anchor, self.gaps, self.cycles, self.misfits = field.anchor, field.gaps, field.cycles, field.misfits
        self.anchor_elo = self._anchor.elo
        self.players = tuple(tally.player(self._anchor.shift(rating)) for rating in field.ratings)
        self.pairings, self.forfeits = tally.pairings, tally.forfeits
        self.luck = store.uses_luck if luck is None else declared(Settings)["luck"].checked(luck) == "on"
        self.ranked_gaps = self.best_gaps = field.ranked_gaps
        """Between neighbours that have a place. The best are by the adjusted figures, if those are the narrower."""
        shifts = measure_shifts(store, self._results) if self.luck else None
        if shifts:
            adjusted = AdjustedRatings(names, self._results, shifts, self._anchor, self._withdrawn)
            self.players = tuple(replace(each, adjusted=adjusted.of_player(each)) for each in self.players)
            self.pairings = tuple(replace(each, adjusted=adjusted.of_pairing(each)) for each in self.pairings)
            self.best_gaps = tuple(map(adjusted.of_gap, self.ranked_gaps))
        self.ranked = [player for player in self.players if not (player.retired or player.withdrawn)]
        self.unranked = [player for player in self.players if player.retired or player.withdrawn]
        self.places = {player.name: place for place, player in enumerate(self.ranked, 1)}
        self.tests_with_luck = store.uses_luck
        self.matches = sum(pairing.matches for pairing in self.pairings)
        self.matches_left = 2 * sum(span.pairs for span in store.missing())
        self.tuning = Tuning.of(store, plan, self._results, shifts) if (plan := self.config.tuning) else None
        self.matches_left += self.tuning.matches_left if self.tuning else 0
        self.duel = store.duel()
        self.verdict = VERDICTS[self.duel.verdict] if self.duel else None
        sprt = self.config.sprt
        self.conclusion = conclusion(sprt, self.duel, self.pairings[0], self.complete) if sprt and self.duel else None

    @property
    def complete(self) -> bool:
        return not self.matches_left

    @cached_property
    def meetings(self) -> dict[tuple[str, str], PairingStanding]:
        """Each pairing from both sides, by a player and its opponent."""
        return {side.players: side for pairing in self.pairings for side in (pairing, pairing.reversed())}

    def worst_losses(self, player: str) -> list[TellingMatch]:
        """A player's widest loss to each opponent, the worst first. Forfeits are left out."""
        return self._widest(self[player].name, won=False)

    @cached_property
    def history(self) -> tuple[Checkpoint, ...]:
        """The ratings as matches accumulate."""
        names = self.config.names
        with _one_thread():
            history = rating_history(names, self._results, anchor=self._anchor.name, left_out=self._withdrawn)
        return tuple(replace(step, ratings=tuple(map(self._anchor.shift, step.ratings))) for step in history)

    def __getitem__(self, name: str) -> PlayerStanding:
        for player in self.players:
            if player.name == name:
                return player
        raise unknown("player", name, self.config.names)

    def pairing(self, player: str, opponent: str) -> PairingStanding:
        """The figures of `player` against `opponent`, whichever was named first in the run."""
        if found := self.meetings.get((player, opponent)):
            return found
        raise InputError(f"{self[player].name!r} and {self[opponent].name!r} do not meet in this run")

    def to_json(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = {"run": str(self.run), "complete": self.complete, "matches": self.matches, **self._duel_json()}
        document |= self.tuning.to_json() if self.tuning else {}
        document |= {
            "rules": str(self.config.rules),
            "seed": self.seed,
            "luck": "on" if self.luck else "off",
            "anchor": self.anchor,
            "anchor_elo": self.anchor_elo,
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
        test = asdict(sprt) | {"model": "logistic", "llr": self.duel.llr, "lower": sprt.lower, "upper": sprt.upper}
        test["adjusted"] = self.tests_with_luck
        return {"verdict": self.verdict, "conclusion": self.conclusion, "sprt": test}


def _pairing_json(pairing: PairingStanding) -> dict[str, Any]:
    figures = {name: value for name, value in vars(pairing).items() if name != "leads"}
    return {"players": pairing.players} | figures | {"adjusted": pairing.adjusted and asdict(pairing.adjusted)}
