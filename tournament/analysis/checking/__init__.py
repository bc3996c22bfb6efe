"""Whether a player is fit to enter a run."""

from koikoi.tournament.analysis.checking.checker import check_player
from koikoi.tournament.analysis.checking.entrants import FieldFindings, check_players
from koikoi.tournament.analysis.checking.findings import Findings, Problem

__all__ = ["FieldFindings", "Findings", "Problem", "check_player", "check_players"]
