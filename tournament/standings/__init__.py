"""A run's figures: everything that a table or a page shows."""

from koikoi.tournament.standings.figures import ForfeitGroup, PairingStanding, PlayerStanding, TellingMatch
from koikoi.tournament.standings.standings import Standings
from koikoi.tournament.standings.style import PlayStyle

__all__ = ["ForfeitGroup", "PairingStanding", "PlayStyle", "PlayerStanding", "Standings", "TellingMatch"]
