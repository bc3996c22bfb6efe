"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of the gradient's covariance.

Most of a gradient's noise lies along a few mixtures of units. Plain Adam must keep its steps small for their sake.
"""

import numpy as np

from koikoi.engine.machine.records import Array

_MEAN_SHARE, _SQUARE_SHARE, _COVARIANCE_SHARE = 0.1, 0.01, 0.03  # of each step in the running averages
_FLOOR = 1e-3  # added to the squared slopes: it keeps a rare input from leaping on one sighting
_DECAY = 0.05
_STEPS_PER_BASIS, _EARLY_STEPS, _EARLY_STEPS_PER_BASIS = 50, 100, 10


def _transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


class _Basis:
    """The eigenvectors of the running covariance of a gradient's columns."""

    def __init__(self, stack: tuple[int, ...], size: int) -> None:
        self.covariance = np.zeros((*stack, size, size), np.float32)
        self.vectors = self.covariance + np.eye(size, dtype=np.float32)

    def observe(self, gradient: Array) -> None:
        self.covariance += _COVARIANCE_SHARE * (_transposed(gradient) @ gradient - self.covariance)

    def renew(self) -> Array:
        """Returns the rotation from the old basis to the new."""
        old = self.vectors.copy()
        self.vectors[...] = np.linalg.eigh(self.covariance)[1]
        return _transposed(old) @ self.vectors


class Soap:
    """The optimiser of a matrix of weights, or of a stack of them. Its rows are mixed too if it is `dense`."""

    def __init__(self, shape: tuple[int, ...], *, dense: bool) -> None:
        self._mean, self._square = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self._columns = _Basis(shape[:-2], shape[-1])
        self._rows = _Basis(shape[:-2], shape[-2]) if dense else None

    @property
    def state(self) -> list[Array]:
        """What a checkpoint must keep."""
        bases = filter(None, (self._columns, self._rows))
        return [self._mean, self._square, *(array for basis in bases for array in vars(basis).values())]

    def step(self, weights: Array, gradient: Array, rate: float, steps: int, rows: Array = slice(None)) -> Array:
        """The new `weights`. `steps` came before. A matrix that is not dense may pass only some of its `rows`."""
        renews = steps % (_EARLY_STEPS_PER_BASIS if steps < _EARLY_STEPS else _STEPS_PER_BASIS) == 0
        self._columns.observe(gradient)
        if renews:
            self._mean[...] = self._mean @ self._columns.renew()
        if self._rows:
            self._rows.observe(_transposed(gradient))
            if renews:
                self._mean[...] = _transposed(self._rows.renew()) @ self._mean
            gradient = _transposed(self._rows.vectors) @ gradient
        move = self._adam(gradient @ self._columns.vectors, steps, rows) @ _transposed(self._columns.vectors)
        return (1 - rate * _DECAY) * weights - rate * (self._rows.vectors @ move if self._rows else move)

    def _adam(self, slopes: Array, steps: int, rows: Array) -> Array:
        mean, square = self._mean[rows], self._square[rows]
        mean += _MEAN_SHARE * (slopes - mean)
        square += max(_SQUARE_SHARE, 1 / (steps + 1)) * (slopes * slopes - square)
        self._mean[rows], self._square[rows] = mean, square
        return mean / np.sqrt(square + _FLOOR)
