"""Fitting a player's parameters: what is tuned, and which values to try next. It plays no match itself."""

from koikoi.tournament.tuning.plan import Choice, Number, TuningPlan, Values
from koikoi.tournament.tuning.spsa import Spsa, Trial

__all__ = ["Choice", "Number", "Spsa", "Trial", "TuningPlan", "Values"]
