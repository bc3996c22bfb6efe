"""Where a player gives up its chance to win, over many matches. docs/analysis.md gives the method."""

from koikoi.tournament.analysis.leaks.api import Leaks, find_leaks

__all__ = ["Leaks", "find_leaks"]
