"""The standings of a run, as the public interface gives them."""

import os

from koikoi.tournament.reports.summary import Summary
from koikoi.tournament.store import Store


class Standings(Summary):
    """A run's results, finished or not. `print` gives the report, and `standings["greedy"]` a player's figures."""

    @staticmethod
    def load(run: str | os.PathLike[str], *, anchor: str | None = None) -> "Standings":
        """The standings of the run in a folder."""
        with Store.open(run) as store:
            return Standings(store, anchor=anchor)

    def __str__(self) -> str:
        from koikoi.tournament.reports.terminal.ranking import standings_text  # rich is slow to import

        return standings_text(self)

    __repr__ = __str__
