"""The SQLite store of a run. docs/formats.md gives its layout."""

from koikoi.tournament.store.batch import Batch, Forfeit
from koikoi.tournament.store.database import STORE_FILE, StoreError
from koikoi.tournament.store.public import PublicStore
from koikoi.tournament.store.reader import kept_pairs
from koikoi.tournament.store.rows import Matches, Withdrawal
from koikoi.tournament.store.store import Store

__all__ = [
    "STORE_FILE",
    "Batch",
    "Forfeit",
    "Matches",
    "PublicStore",
    "Store",
    "StoreError",
    "Withdrawal",
    "kept_pairs",
]
