"""Writing a run out, as CSV, as JSON lines or as arrays."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO, TextIO
from zipfile import ZipFile

import numpy as np

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.errors import InputError, unknown
from koikoi.engine.files import replacing
from koikoi.engine.tracing import encode_steps
from koikoi.tournament.store import Store
from koikoi.tournament.store.database import refuse_overwriting
from koikoi.tournament.store.records.jsonl import to_line
from koikoi.tournament.store.records.stored import StoredRecords
from koikoi.tournament.store.records.tables import TABLES, decisions_of, write_csv

_FORMATS = ("csv", "jsonl", "npz")
_OBSERVATION = np.dtype(("<f4", FEATURES))
_SMALL_ARRAYS = {
    "action_mask": np.dtype(("?", ACTION_COUNT)),
    "action": np.dtype("<i8"),
    "seat": np.dtype("i1"),
    "match": np.dtype("<i4"),
    "result": np.dtype("<f4"),
}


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
                _write_npz(records, binary)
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


def _write_npz(run: StoredRecords, file: BinaryIO) -> None:
    """An archive holds one array after another, so the small ones wait in temporary files, and memory stays flat."""
    rows = sum(len(block.steps) for block in decisions_of(run))
    with ExitStack() as stack:
        archive = stack.enter_context(ZipFile(file, "w"))  # deflating would take most of the time
        waiting = {name: stack.enter_context(TemporaryFile()) for name in _SMALL_ARRAYS}
        with _array(archive, "observation", _OBSERVATION, rows) as member:
            for steps, match, _, result in decisions_of(run):
                observations, masks = encode_steps(steps, run.config.rules)
                member.write(observations.ravel().data)
                columns = masks, steps["action"], steps["seen"]["player"], match, result
                for (name, dtype), values in zip(_SMALL_ARRAYS.items(), columns, strict=True):
                    waiting[name].write(values.astype(dtype.base).tobytes())
        for name, dtype in _SMALL_ARRAYS.items():
            with _array(archive, name, dtype, rows) as member:
                waiting[name].seek(0)
                shutil.copyfileobj(waiting[name], member)


@contextmanager
def _array(archive: ZipFile, name: str, row: np.dtype[np.generic], rows: int) -> Iterator[IO[bytes]]:
    """A new member, ready for the rows' bytes."""
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        header = {"descr": row.base.str, "fortran_order": False, "shape": (rows, *row.shape)}
        np.lib.format.write_array_header_1_0(member, header)
        yield member
