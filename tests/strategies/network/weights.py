"""Deliberately bad weights."""

import numpy as np

from koikoi.engine.machine.records import new
from koikoi.strategies.network.nnue import Nnue
from koikoi.strategies.network.weights import save_weights


def random_weights(path):
    rng, network = np.random.default_rng(1), new(Nnue)
    network.first[...] = rng.integers(-45, 45, network.first.shape)
    for layer in ("second", "last"):
        network.heads[layer] = rng.normal(0, 0.17, network.heads[layer].shape)
    save_weights(path, network, {})
    return path
