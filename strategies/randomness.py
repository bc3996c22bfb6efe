"""Where a strategy's random numbers come from: its own generator, or that of the bot which holds it."""

import inspect
from typing import Any

import numpy as np

_BORROWED = "__borrowed_rng__"


class DefaultRng:
    """The attribute `rng` of a strategy that has not been assigned one."""

    def __get__(self, strategy: object, owner: type | None = None) -> np.random.Generator:
        if strategy is None:
            return self  # type: ignore[return-value]
        own: dict[str, np.random.Generator] = vars(strategy)
        if _BORROWED not in own:
            return own.setdefault("rng", np.random.default_rng(0))
        own[_BORROWED] = holders_rng() or own[_BORROWED]
        return own[_BORROWED]


def borrow_rng(strategy: Any) -> None:
    """From now on, a strategy draws from the generator of whichever strategy calls it."""
    vars(strategy)[_BORROWED] = vars(strategy).pop("rng")


def holders_rng() -> np.random.Generator | None:
    """The generator of the nearest strategy up the call stack that has one of its own.

    The stack is asked because a part may be shared, as a global, by the two bots of a match.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if "self" in frame.f_code.co_varnames[:1]:
            caller = frame.f_locals.get("self")
            if isinstance(getattr(type(caller), "rng", None), DefaultRng) and _BORROWED not in vars(caller):
                return caller.rng  # type: ignore[union-attr,no-any-return]
    return None
