"""The SQLite store of a run. schema.py gives its tables."""

from koikoi.tournament.store.batch import Forfeit, MatchBatch
from koikoi.tournament.store.database import STORE_FILE
from koikoi.tournament.store.reader import Matches, Withdrawal, kept_pairs
from koikoi.tournament.store.store import PublicStore, Store

__all__ = ["STORE_FILE", "Forfeit", "MatchBatch", "Matches", "PublicStore", "Store", "Withdrawal", "kept_pairs"]
