"""A run's decisions as a numpy archive, for training."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import IO, BinaryIO
from zipfile import ZipFile

import numpy as np

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.tracing import encode_steps
from koikoi.tournament.store.records.decisions import decisions_of
from koikoi.tournament.store.records.stored import StoredRecords

_OBSERVATION = np.dtype(("<f4", FEATURES))
_SMALL_ARRAYS = {
    "action_mask": np.dtype(("?", ACTION_COUNT)),
    "action": np.dtype("<i8"),
    "seat": np.dtype("i1"),
    "match": np.dtype("<i4"),
    "result": np.dtype("<f4"),
}


def write_npz(run: StoredRecords, file: BinaryIO) -> None:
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
