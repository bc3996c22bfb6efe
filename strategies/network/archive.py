"""The files of weights and checkpoints: `.npz` archives of plain arrays and a JSON header. Nothing is pickled."""

import json
import zipfile
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.files import replacing
from koikoi.engine.machine.records import Array
from koikoi.engine.version import VERSION

FORMAT_VERSION = 2
MAX_WEIGHTS_BYTES = 64 * 2**20


def write_archive(
    path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array], *, compressed: bool = True
) -> None:
    text = json.dumps({"format": kind, "version": FORMAT_VERSION, "koikoi": VERSION, **header})
    with replacing(path) as draft, draft.open("wb") as file:
        (np.savez_compressed if compressed else np.savez)(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_archive(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read the {kind} file {path}: {error.strerror}") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WEIGHTS_BYTES:
                raise InputError(f"{path} is too large: a {kind} file holds at most {MAX_WEIGHTS_BYTES:,} bytes")
            # Each member is read whole, so that its checksum is checked before numpy parses any of it.
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
            }
        header = json.loads(arrays.pop("header").tobytes())
        found, version = header["format"], header["version"]
    except InputError:
        raise
    except Exception:  # zipfile, its decompressors and numpy's parser each have errors of their own
        raise InputError(f"{path} is damaged, or is not a {kind} file; `koikoi train` makes one") from None
    if found != kind:
        raise InputError(f"{path} is a {found} file, not a {kind} file")
    if version not in (1, FORMAT_VERSION):
        raise InputError(
            f"{path} has format version {version}, and this koikoi reads up to {FORMAT_VERSION}; upgrade koikoi"
        )
    return header, arrays


def fill_arrays(arrays: Mapping[str, Array], found: Mapping[str, Array], path: Path) -> None:
    """Fill each of `arrays` from its namesake among those `found` in the file `path`."""
    for name, array in arrays.items():
        stored = found.get(name)
        fits = stored is not None and stored.shape == array.shape and np.can_cast(stored.dtype, array.dtype)
        if not (fits and np.isfinite(found[name]).all()):
            raise InputError(f"{path} is damaged: its array {name!r} is not {array.shape} finite {array.dtype} numbers")
        array[...] = stored
