"""Weights files: numpy `.npz` archives of plain arrays and a JSON header. Nothing in them is pickled."""

import json
import zipfile
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.files import replacing
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.rules import Rules
from koikoi.engine.version import VERSION
from koikoi.strategies.learning.network import Head, Network

FORMAT_VERSION = 1
MAX_WEIGHTS_BYTES = 32 * 2**20
_SHIPPED = Path(__file__).parent / "shipped"
# Match equity and the dealing take care of these.
_OUTSIDE_THE_NETWORK = {
    *("months", "start_points", "next_dealer", "field_multiplier", "call_multiplier", "max_call_multiplier"),
    *("lucky_field", "redeal_field_triple", "redeal_kuttsuki"),
}


def shipped_weights(rules: Rules) -> Path:
    """`classic` for that preset, give or take options that the network need not see; else `general`."""
    differences = rules.changes_from(Rules()).keys() - _OUTSIDE_THE_NETWORK
    return _SHIPPED / ("general.npz" if differences else "classic.npz")


def write_archive(path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    text = json.dumps({"format": kind, "version": FORMAT_VERSION, "koikoi": VERSION, **header})
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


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
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, and this koikoi reads {FORMAT_VERSION}; upgrade koikoi")
    return header, arrays


def _layers(network: Network) -> dict[str, Array]:
    heads = {name: network.heads[name] for name in dtype_of(Head).names or ()}
    return {"first": network.first, **heads, "tells": network.tells}


def save_weights(path: Path, network: Network, header: Mapping[str, Any]) -> None:
    layers = _layers(network)
    halved = {name: layer.astype(np.float16) for name, layer in layers.items() if layer.dtype.kind == "f"}
    write_archive(path, "koikoi weights", header, layers | halved)


def load_weights(path: Path, network: Network) -> None:
    """Fill `network` from a weights file."""
    fill_arrays(_layers(network), read_archive(path, "koikoi weights")[1], path)


def fill_arrays(arrays: Mapping[str, Array], found: Mapping[str, Array], path: Path) -> None:
    """Fill each of `arrays` from its namesake among those `found` in the file `path`."""
    for name, array in arrays.items():
        stored = found.get(name)
        fits = stored is not None and stored.shape == array.shape and np.can_cast(stored.dtype, array.dtype)
        if not (fits and np.isfinite(found[name]).all()):
            raise InputError(f"{path} is damaged: its array {name!r} is not {array.shape} finite {array.dtype} numbers")
        array[...] = stored
