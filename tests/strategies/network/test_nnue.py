"""The vector code against the same arithmetic in plain numpy."""

import numpy as np
import pytest

from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import new, new_array
from koikoi.engine.machine.vectors import load
from koikoi.strategies.network.context import Context
from koikoi.strategies.network.inputs import ROWS, Inputs
from koikoi.strategies.network.nnue import FIRST_SCALE, OUTCOMES, STAGES, Accumulator, Nnue, forward, refresh
from koikoi.strategies.training import gradient
from koikoi.strategies.training.gradient import GRADIENT_SCALE, FirstErrors, Gradient, Transposed
from koikoi.strategies.training.optimiser import Soap

CONTEXT_ROWS, STAGE = [17, 3800, 3800, 10000], 2
HEAD_LAYERS = ("second", "second_bias", "last", "last_bias")


@entry
def visit(accumulator, positions, context, network):
    refresh(accumulator, context, network)
    for inputs in positions:
        forward(accumulator, inputs, STAGE, network)


@entry
def add_gradient(found, errors, accumulator, other, context, transposed):
    """The other position has no error."""
    at_last = load(accumulator.chances) - load(other.chances)
    gradient.back_through_head(errors[0], found, accumulator, at_last, transposed)
    gradient.add_first_gradient(found, accumulator, errors[0], other, errors[1])
    gradient.add_context_gradient(found, context, errors[0])


@pytest.fixture(scope="module")
def case():
    """The last of three positions, each of which keeps half of the rows of the one before."""
    rng, network, accumulator, context = np.random.default_rng(1), new(Nnue), new(Accumulator), new(Context)
    network.first[...] = rng.integers(-40, 40, network.first.shape)
    for name in HEAD_LAYERS:
        network.heads[name] = rng.normal(0, 0.1, network.heads[name].shape)
    positions, context.rows[:4], context.count = new_array(Inputs, 3), CONTEXT_ROWS, 4
    rows = positions.view(np.uint16).reshape(3, -1)
    rows[...] = rng.integers(0, ROWS, rows.shape)
    rows[1, ::2], rows[2, 1::2] = rows[0, ::2], rows[1, 1::2]
    visit(accumulator, positions, context, network)

    head = {name: network.heads[name][STAGE] for name in HEAD_LAYERS}
    uses = np.bincount([*rows[2], *CONTEXT_ROWS], minlength=ROWS)
    first = np.maximum(uses @ network.first / FIRST_SCALE, 0)
    second = np.maximum(first @ head["second"] + head["second_bias"], 0)
    return network, accumulator, positions, context, head, uses, first, second


def test_forward(case):
    _, accumulator, _, _, head, _, _, second = case
    odds = np.exp(second @ head["last"] + head["last_bias"])
    assert accumulator.second.clip(0) == pytest.approx(second, abs=1e-4)
    assert accumulator.chances == pytest.approx(odds / odds.sum(), rel=0.03)


def test_gradient(case):
    network, accumulator, positions, context, head, uses, first, second = case
    found, transposed, other = new(Gradient), new_array(Transposed, STAGES), new(Accumulator)
    gradient.transpose(transposed, network.heads)
    other.inputs, other.chances[5] = positions[1], 1
    add_gradient(found, new_array(FirstErrors, 2), accumulator, other, context, transposed)

    at_last = (accumulator.chances - np.eye(OUTCOMES)[5]) * GRADIENT_SCALE
    at_second = (head["last"] @ at_last + gradient._ON_COST) * (second > 0)
    at_first = np.where(first > 0, head["second"] @ at_second + gradient._ON_COST, -gradient._OFF_COST)
    assert (abs(found.first - np.outer(uses, at_first)) <= 1.01 * uses[:, None]).all()
    for name, below, at_layer in [("second", first, at_second), ("last", second, at_last)]:
        assert np.allclose(found.heads[name][STAGE], np.outer(below, at_layer), atol=1.5)
        assert np.allclose(found.heads[f"{name}_bias"][STAGE], at_layer, atol=1.5)
        assert not np.delete(found.heads[name], STAGE, axis=0).any()


@pytest.mark.parametrize("dense", [False, True])
def test_the_optimiser_solves_a_badly_conditioned_problem(dense):
    rng = np.random.default_rng(1)
    rotation, target = np.linalg.qr(rng.normal(size=(8, 8)))[0], rng.normal(size=(20, 8))
    curvature = rotation * np.logspace(0, 4, 8) @ rotation.T
    optimiser, weights = Soap(target.shape, dense=dense), np.zeros(target.shape)
    for step in range(400):
        weights = optimiser.step(weights, (weights - target) @ curvature, 0.1 * (1 - step / 400), step)
    assert abs(weights - target).mean() < 0.03
