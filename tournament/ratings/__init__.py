"""The mathematics of ratings: pure functions of results. docs/ratings.md gives the method."""

from koikoi.tournament.ratings.control_variates import Correction, PairLuck, luck_shifts
from koikoi.tournament.ratings.field import Checkpoint, Field, Gap, Rating, rate_field, rating_history
from koikoi.tournament.ratings.pairing import PairingRating, rate_pairing
from koikoi.tournament.ratings.results import NOT_PLAYED, PairResults, pentanomial
from koikoi.tournament.ratings.sprt import Sprt, SprtState, pairs_left
from koikoi.tournament.ratings.transitivity import Misfit

__all__ = [
    "NOT_PLAYED",
    "Checkpoint",
    "Correction",
    "Field",
    "Gap",
    "Misfit",
    "PairLuck",
    "PairResults",
    "PairingRating",
    "Rating",
    "Sprt",
    "SprtState",
    "luck_shifts",
    "pairs_left",
    "pentanomial",
    "rate_field",
    "rate_pairing",
    "rating_history",
]
