"""A strategy's random numbers: its own generator, or that of the bot which holds it."""

from contextvars import ContextVar
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

_IS_HELD = "__is_held__"


class LazyRng:
    """Stands for a generator until `Strategy.rng` is read. To seed one takes as long as several simple decisions."""

    def __init__(self, entropy: list[int]) -> None:
        self._entropy = entropy

    @cached_property
    def generator(self) -> np.random.Generator:
        return np.random.default_rng(self._entropy)


Rng = np.random.Generator | LazyRng


def generator_of(rng: Rng) -> np.random.Generator:
    return rng.generator if isinstance(rng, LazyRng) else rng


class Holder(NamedTuple):
    """A bot in a match, as the players that it has from `load_strategy` see it."""

    rng: Rng
    idle: dict[object, list[Any]]
    """Loaded players that its earlier matches are done with, by how they were asked for."""


holder: ContextVar[Holder | None] = ContextVar("holder", default=None)
"""The bot whose code is running. A held player asks at each draw, since two bots may share it as a global."""


class DefaultRng:
    """The attribute `Strategy.rng`."""

    def __get__(self, strategy: object, owner: type | None = None) -> np.random.Generator:
        if strategy is None:
            return self  # type: ignore[return-value]
        own: dict[str, Rng] = strategy.__dict__
        if _IS_HELD in own and (current := holder.get()):
            return generator_of(current.rng)
        rng = own.get("rng") or own.setdefault("rng", np.random.default_rng(0))
        if isinstance(rng, LazyRng):
            rng = own["rng"] = rng.generator
        return rng

    def __set__(self, strategy: object, rng: Rng) -> None:
        """Held players among its attributes get the generator too, which seeds them outside a run."""
        vars(strategy).pop(_IS_HELD, None)
        vars(strategy)["rng"] = rng
        for value in vars(strategy).values():
            if isinstance(getattr(type(value), "rng", None), DefaultRng) and _IS_HELD in vars(value):
                value.rng = rng
                mark_held(value)


def mark_held(strategy: object) -> None:
    """Let a strategy draw from its holder's generator, until it is assigned one."""
    vars(strategy)[_IS_HELD] = True
