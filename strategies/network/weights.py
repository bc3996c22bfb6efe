"""Weights files, and those that koikoi ships."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.rules import Rules
from koikoi.strategies.network.archive import fill_arrays, read_archive, write_archive
from koikoi.strategies.network.migration import LAYERS_1, place_upper_layers
from koikoi.strategies.network.nnue import VERSION, Head, Network

_SHIPPED = Path(__file__).parent / "shipped"
# Match equity and the dealing take care of these.
_OUTSIDE_THE_NETWORK = {
    *("months", "start_points", "next_dealer", "field_multiplier"),
    *("lucky_field", "redeal_field_triple", "redeal_kuttsuki"),
}
_OUTSIDE_VERSION_1 = {"call_multiplier", "max_call_multiplier"}


def shipped_weights(rules: Rules, version: int = VERSION) -> Path:
    """`classic` for that preset, give or take options that the network need not see; else `general`."""
    unseen = _OUTSIDE_THE_NETWORK | _OUTSIDE_VERSION_1 if version == 1 else _OUTSIDE_THE_NETWORK
    differences = rules.changes_from(Rules()).keys() - unseen
    return _SHIPPED / f"{'general' if differences else 'classic'}-{version}.npz"


def _layers(network: Network) -> dict[str, Array]:
    heads = {name: network.heads[name] for name in dtype_of(Head).names or ()}
    return {"first": network.first, **heads, "tells": network.tells}


def save_weights(path: Path, network: Network, header: Mapping[str, Any], *, compressed: bool = True) -> None:
    layers = _layers(network)
    halved = {name: layer.astype(np.float16) for name, layer in layers.items() if layer.dtype.kind == "f"}
    write_archive(path, "koikoi weights", header, layers | halved, compressed=compressed)


def load_weights(path: Path, network: Network) -> None:
    """Fill `network` from a weights file."""
    header, found = read_archive(path, "koikoi weights")
    network.version = header["version"]  # each network has a format of its own
    if network.version == 1:
        layers = {name: np.zeros(shape, _layers(network)[name].dtype) for name, shape in LAYERS_1.items()}
        fill_arrays(layers, found, path)
        network.first_1 = layers["first"]
        place_upper_layers(network, layers)
    else:
        fill_arrays(_layers(network), found, path)
