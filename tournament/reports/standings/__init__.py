"""A run's figures: everything that a table or a page shows."""

from koikoi.tournament.reports.standings.figures import ForfeitGroup, PairingStanding, PlayerStanding, TellingMatch
from koikoi.tournament.reports.standings.standings import Standings
from koikoi.tournament.reports.standings.style import PlayStyle

__all__ = ["ForfeitGroup", "PairingStanding", "PlayStyle", "PlayerStanding", "Standings", "TellingMatch"]
