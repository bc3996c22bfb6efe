"""A run's figures: everything that a table or a page shows."""

from koikoi.tournament.reports.summary.figures import (
    Adjusted,
    ForfeitGroup,
    PairingStanding,
    PlayerStanding,
    TellingMatch,
)
from koikoi.tournament.reports.summary.style import PlayStyle
from koikoi.tournament.reports.summary.summary import Summary

__all__ = ["Adjusted", "ForfeitGroup", "PairingStanding", "PlayStyle", "PlayerStanding", "Summary", "TellingMatch"]
