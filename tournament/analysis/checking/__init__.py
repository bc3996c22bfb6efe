"""Whether a player is fit to enter a run."""

from koikoi.tournament.analysis.checking.checker import check_player
from koikoi.tournament.analysis.checking.findings import Findings, Problem

__all__ = ["Findings", "Problem", "check_player"]
