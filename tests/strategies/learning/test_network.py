"""The vector code against the same arithmetic in plain numpy."""

import numpy as np
import pytest

from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import new, new_array
from koikoi.engine.machine.vectors import load
from koikoi.strategies.learning import gradient
from koikoi.strategies.learning.features import ROWS, SETTING_ROWS, SLOTS, Inputs
from koikoi.strategies.learning.network import FIRST_SCALE, OUTCOMES, STAGES, Accumulator, Network, forward, refresh

SETTING_BITS, STAGE = (0, 17, 59), 2
SETTING = sum(1 << bit for bit in SETTING_BITS)
HEAD_LAYERS = ("second", "second_bias", "last", "last_bias")


@entry
def visit(accumulator, positions, network):
    refresh(accumulator, SETTING, network)
    for inputs in positions:
        forward(accumulator, inputs, STAGE, network)


@entry
def add_gradient(found, accumulator, error, transposed):
    gradient.add_gradient(found, accumulator, load(error.outcomes), transposed)


@pytest.fixture(scope="module")
def case():
    """The last of three positions, each of which keeps half of the rows of the one before."""
    rng, network, accumulator, positions = (
        np.random.default_rng(1),
        new(Network),
        new(Accumulator),
        new_array(Inputs, 3),
    )
    network.first[...] = rng.integers(-50, 50, network.first.shape)
    for name in HEAD_LAYERS:
        network.heads[name] = rng.normal(0, 0.15, network.heads[name].shape)
    positions["rows"] = rng.integers(0, SETTING_ROWS, (3, SLOTS))
    positions["rows"][1, ::2], positions["rows"][2, 1::2] = positions["rows"][0, ::2], positions["rows"][1, 1::2]
    visit(accumulator, positions, network)

    head = {name: network.heads[name][STAGE] for name in HEAD_LAYERS}
    uses = np.bincount([*positions["rows"][2], *(SETTING_ROWS + bit for bit in SETTING_BITS)], minlength=ROWS)
    first = np.maximum(uses @ network.first / FIRST_SCALE, 0)
    second = np.maximum(first @ head["second"] + head["second_bias"], 0)
    return network, accumulator, head, uses, first, second


def test_forward(case):
    _, accumulator, head, _, _, second = case
    odds = np.exp(second @ head["last"] + head["last_bias"])
    assert accumulator.second.clip(0) == pytest.approx(second, abs=1e-4)
    assert accumulator.chances == pytest.approx(odds / odds.sum(), rel=0.03)


def test_gradient(case):
    network, accumulator, head, uses, first, second = case
    found, transposed, error = new(gradient.Parameters), new_array(gradient.Transposed, STAGES), new(gradient._Errors)
    for name in ("second", "last"):
        transposed[name] = network.heads[name].swapaxes(1, 2)
    error.outcomes[...] = at_last = accumulator.chances - np.eye(OUTCOMES)[5]
    add_gradient(found, accumulator, error, transposed)

    at_second = (head["last"] @ at_last + gradient._SPARSITY) * (second > 0)
    at_first = (head["second"] @ at_second + gradient._SPARSITY) * (first > 0)
    assert np.allclose(found.first, np.outer(uses, at_first), atol=1e-6)
    for name, below, at_layer in [("second", first, at_second), ("last", second, at_last)]:
        assert np.allclose(found.heads[name][STAGE], np.outer(below, at_layer), atol=1e-5)
        assert np.allclose(found.heads[f"{name}_bias"][STAGE], at_layer, atol=1e-5)
        assert not np.delete(found.heads[name], STAGE, axis=0).any()
