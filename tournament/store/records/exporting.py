"""Writing a run out, as CSV or as JSON lines."""

from pathlib import Path
from typing import TextIO

from koikoi.engine.files import replacing
from koikoi.tournament.store import Store
from koikoi.tournament.store.database import refuse_overwriting
from koikoi.tournament.store.records.csv_table import write_csv
from koikoi.tournament.store.records.stored_lines import stored_lines


def export(store: Store, format: str, file: TextIO) -> None:
    if format == "csv":
        write_csv(store, file)
    else:
        file.writelines(stored_lines(store))


def export_to_file(store: Store, format: str, path: Path) -> None:
    refuse_overwriting(path)
    # Excel reads UTF-8 only after a byte-order mark, which some other readers trip on.
    marked = format == "csv" and not "".join(store.config.names).isascii()
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
        export(store, format, file)
