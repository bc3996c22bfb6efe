"""Writing a run out, as CSV, as JSON lines or as arrays."""

import os
from pathlib import Path
from typing import TextIO

from koikoi.engine.errors import InputError, unknown
from koikoi.engine.files import replacing
from koikoi.tournament.store import Store
from koikoi.tournament.store.database import refuse_overwriting
from koikoi.tournament.store.records.arrays import write_npz
from koikoi.tournament.store.records.jsonl import to_line
from koikoi.tournament.store.records.stored import StoredRecords
from koikoi.tournament.store.records.tables import TABLES, write_csv

_FORMATS = ("csv", "jsonl", "npz")


def export(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str] | TextIO,
    *,
    format: str,
    table: str | None = None,
    player: str | None = None,
) -> None:
    """Write a run to a file or a text stream, as `koikoi export` does. docs/formats.md gives the formats."""
    _check_choices(format, table)
    with Store.open(run) as store:
        records = StoredRecords(store, player)
        if isinstance(out, str | os.PathLike):
            _write_file(records, format, table, Path(out))
        elif format == "npz":
            raise InputError("npz is not text: name a file for it with --out")
        else:
            _write_text(records, format, table, out)


def _check_choices(format: str, table: str | None) -> None:
    if format not in _FORMATS:
        raise unknown("format", format, _FORMATS)
    if table is not None and table not in TABLES:
        raise unknown("table", table, TABLES)
    if table and format != "csv" and (format, table) not in {("jsonl", "matches"), ("npz", "decisions")}:
        raise InputError(f"{format} has no table of {table}: use --format csv, or leave out --table")


def _write_file(records: StoredRecords, format: str, table: str | None, path: Path) -> None:
    refuse_overwriting(path)
    with replacing(path) as draft:
        if format == "npz":
            with draft.open("wb") as binary:
                write_npz(records, binary)
            return
        # Excel reads UTF-8 only after a byte-order mark, which some other readers trip on.
        marked = format == "csv" and not "".join([*records.config.names, *records.config.rules.yaku]).isascii()
        with draft.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
            _write_text(records, format, table, file)


def _write_text(records: StoredRecords, format: str, table: str | None, file: TextIO) -> None:
    if format == "csv":
        write_csv(records, table or "matches", file)
    else:
        file.writelines(map(to_line, records))
