"""Matches as they were played: from runs, JSON lines and KoiKoi-AI's files. docs/formats.md gives the formats."""

from koikoi.tournament.store.records.jsonl import to_line, write_record
from koikoi.tournament.store.records.record import Decision, Forfeited, MatchRecord, moves_of
from koikoi.tournament.store.records.sources import iter_matches, load_match
from koikoi.tournament.store.records.stored import StoredRecords

__all__ = [
    "Decision",
    "Forfeited",
    "MatchRecord",
    "StoredRecords",
    "iter_matches",
    "load_match",
    "moves_of",
    "to_line",
    "write_record",
]
