"""The standings of a run, as the public interface gives them."""

import os

from koikoi.engine.drawing import Drawable
from koikoi.tournament.config.options import Luck
from koikoi.tournament.reports.summary.summary import Summary
from koikoi.tournament.store import PublicStore, Store


class Standings(Summary, Drawable):
    """A run's results, finished or not. `print` gives the report, and `standings["greedy"]` a player's figures."""

    @staticmethod
    def load(
        run: str | os.PathLike[str], *, anchor: str | None = None, public: bool = False, luck: Luck | None = None
    ) -> "Standings":
        """The standings of the run in a folder. `public` ones hold no seed, path, traceback or output of a bot."""
        with (PublicStore if public else Store).open(run) as store:
            return Standings(store, anchor=anchor, luck=luck)

    def __str__(self) -> str:
        from koikoi.tournament.reports.terminal.ranking import standings_text  # rich is slow to import

        return standings_text(self)

    __repr__ = __str__
