"""A run's decisions as a numpy archive, for training."""

import zipfile
from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.machine.records import Array
from koikoi.engine.tracing import encode_steps
from koikoi.tournament.store.records.decisions import Decisions, decisions_of
from koikoi.tournament.store.records.stored import StoredRecords


def write_npz(run: StoredRecords, file: BinaryIO) -> None:
    """An archive holds one array after another, so the run is replayed for each: that is quick, and needs no memory."""
    arrays: dict[str, tuple[str, tuple[int, ...], Callable[[Decisions], Array]]] = {
        "observation": ("<f4", (FEATURES,), lambda block: encode_steps(block.steps, run.config.rules)[0]),
        "action_mask": ("?", (ACTION_COUNT,), lambda block: encode_steps(block.steps, run.config.rules)[1]),
        "action": ("<i8", (), lambda block: block.steps["action"]),
        "seat": ("i1", (), lambda block: block.steps["seen"]["player"]),
        "match": ("<i4", (), lambda block: block.match),
        "result": ("<f4", (), lambda block: block.result),
    }
    rows = sum(len(block.steps) for block in decisions_of(run))
    with zipfile.ZipFile(file, "w") as archive:  # deflating would take three times as long
        for name, (dtype, shape, values_of) in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (rows, *shape)}
                np.lib.format.write_array_header_1_0(member, header)
                for block in decisions_of(run):
                    member.write(np.ascontiguousarray(values_of(block), dtype).ravel().data)
