"""Where a strategy's random numbers come from: its own generator, or that of the bot which holds it."""

import sys
from types import FrameType
from typing import Any

import numpy as np

_BORROWED = "__borrowed_rng__"
_NOTHING: dict[str, object] = {}


class DefaultRng:
    """The attribute `rng` of a strategy that has not been assigned one."""

    def __get__(self, strategy: object, owner: type | None = None) -> np.random.Generator:
        if strategy is None:
            return self  # type: ignore[return-value]
        own: dict[str, np.random.Generator] = vars(strategy)
        if _BORROWED not in own:
            return own.setdefault("rng", np.random.default_rng(0))
        rng = own[_BORROWED] = holders_rng(sys._getframe(1)) or own[_BORROWED]
        return rng


def borrow_rng(strategy: Any) -> None:
    """From now on, a strategy that `LoadedPlayer.create` made draws from the generator of whichever bot calls it."""
    while "rng" not in vars(strategy):  # a wrapper, such as one that changes directory
        strategy = strategy._strategy
    vars(strategy)[_BORROWED] = vars(strategy).pop("rng")


def holders_rng(callee: FrameType | None = None) -> np.random.Generator | None:
    """The `self.rng` of the nearest method that has one, among the callers of `callee` or of this function.

    The call stack is asked because a part may be shared, as a global, by the two bots of a match.
    """
    frame = (callee or sys._getframe()).f_back
    while frame:
        rng = getattr(frame.f_locals.get("self"), "__dict__", _NOTHING).get("rng")
        if isinstance(rng, np.random.Generator):
            return rng
        frame = frame.f_back
    return None
