"""The SQLite store of a run. schema.py gives its tables."""

from koikoi.tournament.store.batch import Batch, Forfeit
from koikoi.tournament.store.database import STORE_FILE
from koikoi.tournament.store.reader import Matches, Withdrawal, kept_pairs
from koikoi.tournament.store.store import PublicStore, Store

__all__ = ["STORE_FILE", "Batch", "Forfeit", "Matches", "PublicStore", "Store", "Withdrawal", "kept_pairs"]
