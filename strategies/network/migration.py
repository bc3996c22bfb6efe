"""Version 1 of the network as a part of version 2: its first rows and units, and a head for two stages."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from koikoi.engine.machine.records import Array
from koikoi.strategies.network.archive import fill_arrays
from koikoi.strategies.network.inputs import TACTICS_ROWS
from koikoi.strategies.network.months import MONTH_ROWS
from koikoi.strategies.network.nnue import FIRST_1, OUTCOMES, SECOND, Network
from koikoi.strategies.training.gradient import Parameters

LAYERS_1 = {
    "first": (TACTICS_ROWS, FIRST_1),
    "second": (4, FIRST_1, SECOND),
    "second_bias": (4, SECOND),
    "last": (4, SECOND, OUTCOMES),
    "last_bias": (4, OUTCOMES),
    "tells": (MONTH_ROWS, 4),
}


def place_upper_layers(target: Network | Parameters, layers: Mapping[str, Array]) -> None:
    """Write the layers of version 1 to their places, all but the first."""
    target.tells[:MONTH_ROWS] = layers["tells"]
    target.heads["second"][:, :FIRST_1] = layers["second"].repeat(2, axis=0)
    for name in ("second_bias", "last", "last_bias"):
        target.heads[name] = layers[name].repeat(2, axis=0)


def widen(weights: Parameters, first: Array, rng: np.random.Generator) -> None:
    """Give each unit of version 1 a twin. They share its outgoing weights unevenly, so as to learn apart (Net2Net)."""
    weights.first[:TACTICS_ROWS] = np.tile(first, 2)
    half = weights.heads["second"][:, :FIRST_1] / 2
    shift = rng.normal(0, half.std(), half.shape)
    weights.heads["second"] = np.concatenate([half + shift, half - shift], axis=1)


def read_checkpoint(weights: Parameters, arrays: Mapping[str, Array], path: Path, rng: np.random.Generator) -> None:
    """Fill `weights` from a checkpoint of version 1, which has them as one flat array."""
    head = [(name, "f4", LAYERS_1[name][1:]) for name in ("second", "second_bias", "last", "last_bias")]
    stored = np.zeros(1, [("first", "f4", LAYERS_1["first"]), ("heads", head, 4), ("tells", "f4", LAYERS_1["tells"])])
    fill_arrays({"weights": stored.view(np.float32)}, arrays, path)
    heads = {name: stored["heads"][name][0] for name, *_ in head}
    place_upper_layers(weights, {"tells": stored["tells"][0], **heads})
    widen(weights, stored["first"][0], rng)
