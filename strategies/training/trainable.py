"""The weights as training holds them, and their step against the workers' gradients."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, new, new_array
from koikoi.strategies.network.inputs import MONTHS_LEFT_ROWS, ROWS, TACTICS_ROWS
from koikoi.strategies.network.nnue import FIRST, FIRST_SCALE, OUTCOMES, SECOND, STAGES, Nnue
from koikoi.strategies.training.gradient import GRADIENT_SCALE, Parameters
from koikoi.strategies.training.optimiser import Soap

_BLOCK = 128  # the first layer is optimised in blocks of so many units, which costs less than all at once


class TrainableNetwork:
    """Weights with their optimisers. `network` is `weights` with the first layer rounded."""

    def __init__(self) -> None:
        self._memory, self.network = new_array(Parameters, 1), new(Nnue)
        self.weights: Parameters = self._memory[0]
        self._blocks = [Soap((ROWS, _BLOCK), dense=False) for _ in range(FIRST // _BLOCK)]
        self._hand_logits = Soap((ROWS, 4), dense=False)
        self._heads = {
            "second": Soap((STAGES, FIRST + 1, SECOND), dense=True),  # a bias is one more row
            "last": Soap((STAGES, SECOND + 1, OUTCOMES), dense=True),
        }

    @property
    def state(self) -> dict[str, Array]:
        """What a checkpoint must keep. After a change to it, `quantise`."""
        optimisers = *self._blocks, self._hand_logits, *self._heads.values()
        arrays = [array for optimiser in optimisers for array in optimiser.state]
        weights = self._memory.view(np.float32)
        return {"weights": weights} | {f"optimiser_{index}": array for index, array in enumerate(arrays)}

    def randomise(self, rng: np.random.Generator) -> None:
        # A position's rows start at zero, so those of inputs that never occur stay zero and take no disk space.
        self.weights.first[MONTHS_LEFT_ROWS:TACTICS_ROWS] = rng.uniform(0.01, 0.1, FIRST)
        self.weights.heads["second"] = rng.normal(0, math.sqrt(2 / FIRST), (FIRST, SECOND))
        self.weights.heads["last"] = rng.normal(0, math.sqrt(1 / SECOND), (SECOND, OUTCOMES))

    def copy(self, network: Nnue) -> None:
        self.weights.first = network.first / FIRST_SCALE
        self.weights.heads, self.weights.hand_logits = network.heads, network.hand_logits

    def widen(self, rng: np.random.Generator) -> None:
        """Make the units that version 1 leaves blank twins of the others (Net2Net).

        Twins share their outgoing weights unevenly, so as to learn apart.
        """
        self.weights.first = np.tile(self.weights.first[:, : FIRST // 2], 2)
        half = self.weights.heads["second"][:, : FIRST // 2] / 2
        shift = rng.normal(0, half.std(), half.shape)
        self.weights.heads["second"] = np.concatenate([half + shift, half - shift], axis=1)

    def quantise(self) -> None:
        self.network.first = np.rint(self.weights.first * FIRST_SCALE)
        self.network.heads, self.network.hand_logits = self.weights.heads, self.weights.hand_logits

    def tasks(self, gradients: Array, rate: float, steps: int) -> list[Callable[[], None]]:
        """A step, in parts that may run side by side. They clear the gradients."""
        blocks = [partial(self._step_block, block, gradients, rate, steps) for block in range(len(self._blocks))]
        heads = [partial(self._step_head, layer, gradients, rate, steps) for layer in self._heads]
        return [*blocks, *heads, partial(self._step_hand_logits, gradients, rate, steps)]

    def _step_block(self, block: int, gradients: Array, rate: float, steps: int) -> None:
        units = slice(block * _BLOCK, (block + 1) * _BLOCK)
        rows, slopes = _take_rows(gradients, "first", units.start, _BLOCK)
        weights = self._blocks[block].step(self.weights.first[rows, units], slopes, rate, steps, rows)
        self.weights.first[rows, units], self.network.first[rows, units] = weights, np.rint(weights * FIRST_SCALE)

    def _step_hand_logits(self, gradients: Array, rate: float, steps: int) -> None:
        rows, slopes = _take_rows(gradients, "hand_logits", 0, 4)
        weights = self._hand_logits.step(self.weights.hand_logits[rows], slopes, rate, steps, rows)
        self.weights.hand_logits[rows] = self.network.hand_logits[rows] = weights

    def _step_head(self, layer: str, gradients: Array, rate: float, steps: int) -> None:
        bias, found = f"{layer}_bias", gradients["heads"]
        slopes = _slopes(_with_bias(found, layer).sum(axis=0, dtype=np.int32))
        found[layer] = found[bias] = 0
        weights = self._heads[layer].step(_with_bias(self.weights.heads, layer), slopes, rate, steps)
        for heads in (self.weights.heads, self.network.heads):
            heads[layer], heads[bias] = weights[:, :-1], weights[:, -1]


def _with_bias(heads: Array, layer: str) -> Array:
    return np.concatenate([heads[layer], heads[f"{layer}_bias"][..., None, :]], axis=-2)


def _slopes(gradient: Array) -> Array:
    return gradient.astype(np.float32) / GRADIENT_SCALE


@kernel
def _has_any(numbers: Array) -> bool:
    """With no early exit, so that it runs in vectors."""
    bits = np.int32(0)
    for index in range(len(numbers)):
        bits = np.int32(bits | numbers[index])
    return bool(bits)


@partial(entry, nogil=True)
def _collect(rows: Array, slopes: Array, gradients: Array, start: int, stride: int) -> int:
    """One pass that clears what it reads. In each worker's flat array, the rows are `stride` apart."""
    found, width = 0, slopes.shape[1]
    sums = np.zeros(width, np.int32)
    for row in range(ROWS):
        for worker in range(len(gradients)):
            part = gradients[worker][start + row * stride : start + row * stride + width]
            if _has_any(part):
                for column in range(width):
                    sums[column], part[column] = sums[column] + part[column], 0
        if _has_any(sums):
            for column in range(width):
                slopes[found, column], sums[column] = np.float32(sums[column]) * np.float32(1 / GRADIENT_SCALE), 0
            rows[found], found = row, found + 1
    return found


def _take_rows(gradients: Array, layer: str, first: int, width: int) -> tuple[Array, Array]:
    """The rows of a layer in which some columns of the workers' gradients add up to anything, and their slopes."""
    rows, slopes = np.empty(ROWS, np.int64), np.empty((ROWS, width), np.float32)
    numbers, start = gradients.view(np.int32).reshape(len(gradients), -1), gradients.dtype.fields[layer][1] // 4 + first
    found = _collect(rows, slopes, numbers, start, gradients[layer].shape[-1])
    return rows[:found], slopes[:found]
