"""Matches as they were played: from runs, JSON lines and KoiKoi-AI's files. docs/formats.md gives the formats."""

from koikoi.tournament.records.jsonl import to_line, write_record
from koikoi.tournament.records.record import Decision, Forfeited, MatchRecord, moves_of
from koikoi.tournament.records.sources import Source, load_match, open_source
from koikoi.tournament.records.stored import StoredRecords

__all__ = [
    "Decision",
    "Forfeited",
    "MatchRecord",
    "Source",
    "StoredRecords",
    "load_match",
    "moves_of",
    "open_source",
    "to_line",
    "write_record",
]
