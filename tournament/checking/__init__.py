"""Whether a player is fit to enter a run."""

from koikoi.tournament.checking.examination import check_player
from koikoi.tournament.checking.findings import Findings, Problem

__all__ = ["Findings", "Problem", "check_player"]
