"""Weights files: numpy `.npz` archives of plain arrays and a JSON header. Nothing in them is pickled."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.rules import Rules
from koikoi.engine.version import VERSION
from koikoi.strategies.learning.network import Network

FORMAT_VERSION = 1
MAX_WEIGHTS_BYTES = 32 * 2**20
LAYERS: tuple[str, ...] = dtype_of(Network).names or ()
_SHIPPED = Path(__file__).parent / "shipped"


def shipped_weights(rules: Rules) -> Path:
    """`classic` for that preset at any length, with or without the field multiplier; else `general`."""
    differences = rules.changes_from(Rules()).keys() - {"months", "field_multiplier", "start_points"}
    return _SHIPPED / ("general.npz" if differences else "classic.npz")


def write_archive(path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Replace `path` in one step, so that an interruption leaves the old file whole."""
    text = json.dumps({"format": kind, "version": FORMAT_VERSION, "koikoi": VERSION, **header})
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def read_archive(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WEIGHTS_BYTES:
                raise InputError(f"{path} is too large: a {kind} file holds at most {MAX_WEIGHTS_BYTES:,} bytes")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
        header = json.loads(arrays.pop("header").tobytes())
        found, version = header["format"], header["version"]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read the {kind} file {path}: {error.strerror or 'it is damaged'}") from None
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, TypeError, EOFError, RuntimeError, MemoryError):
        raise InputError(f"{path} is damaged, or is not a {kind} file; `koikoi train` makes one") from None
    if found != kind:
        raise InputError(f"{path} is a {found} file, not a {kind} file")
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, and this koikoi reads {FORMAT_VERSION}; upgrade koikoi")
    return header, arrays


def save_weights(path: Path, network: Network, header: Mapping[str, Any]) -> None:
    write_archive(path, "koikoi weights", header, {name: getattr(network, name).astype(np.float16) for name in LAYERS})


def load_weights(path: Path, network: Network) -> None:
    """Fill `network` from a weights file."""
    _, arrays = read_archive(path, "koikoi weights")
    for name in LAYERS:
        layer, stored = getattr(network, name), arrays.get(name)
        if stored is None or stored.shape != layer.shape or stored.dtype.kind != "f" or not np.isfinite(stored).all():
            raise InputError(f"{path} is damaged: its layer {name!r} is not {layer.shape} finite numbers")
        layer[...] = stored
