"""Whether a player is fit to enter a run."""

from koikoi.tournament.checking.checker import check_player
from koikoi.tournament.checking.entrants import FieldFindings, check_players
from koikoi.tournament.checking.findings import Findings, Problem

__all__ = ["FieldFindings", "Findings", "Problem", "check_player", "check_players"]
