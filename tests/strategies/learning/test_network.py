"""The vector code against the same arithmetic in plain numpy."""

import numba
import numpy as np
import pytest

from koikoi.engine.machine.records import assign, new
from koikoi.strategies.learning import gradient
from koikoi.strategies.learning.features import Inputs
from koikoi.strategies.learning.network import Activity, Network, forward, reset

LAYERS = ("first", "first_bias", "second", "second_bias", "last", "last_bias")


@numba.njit
def trace_through(trace, positions, activity, network):
    reset(activity, network)
    for index, inputs in enumerate(positions):
        forward(activity, inputs, network)
        assign(trace.steps[index], activity)
    trace.length = len(positions)


@pytest.fixture(scope="module")
def case():
    rng, network, trace = np.random.default_rng(1), new(Network), new(gradient.Trace)
    for name in LAYERS:
        getattr(network, name)[...] = rng.normal(0, 0.12, getattr(network, name).shape)
    switches = rng.random((3, len(network.first))) < 0.07
    positions = np.packbits(switches, axis=1, bitorder="little").view(new(Inputs).dtype)[:, 0]
    trace_through(trace, positions, new(Activity), network)
    first = np.maximum(switches @ network.first + network.first_bias, 0)
    second = np.maximum(first @ network.second + network.second_bias, 0)
    odds = np.exp(second @ network.last + network.last_bias)
    return network, trace, switches, first, second, odds / odds.sum(axis=1, keepdims=True)


def test_forward(case):
    _, trace, *_, chances = case
    assert trace.steps["chances"][:3] == pytest.approx(chances, rel=0.03)


def test_gradient(case):
    network, trace, switches, first, second, _ = case
    found, transposed = new(Network), new(gradient.Transposed)
    transposed.second, transposed.last = network.second.T, network.last.T
    numba.njit(lambda a, b, c, d: gradient.learn_round(a, b, c, d))(found, trace, 5, transposed)

    chances, targets = trace.steps["chances"][:3], [np.eye(32)[5]]
    for later in (2, 1):
        targets.insert(0, 0.4 * targets[0] + 0.6 * chances[later])
    at_last = chances - targets
    at_second = at_last @ network.last.T * (second > 0)
    at_first = at_second @ network.second.T * (first > 0)
    for name, below, error in [("first", switches, at_first), ("second", first, at_second), ("last", second, at_last)]:
        assert np.allclose(getattr(found, name), below.T @ error, atol=1e-5)
        assert np.allclose(getattr(found, f"{name}_bias"), error.sum(axis=0), atol=1e-5)
