"""Where a strategy's random numbers come from: its own generator, or that of the bot which holds it."""

import sys
from types import FrameType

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


def borrow_rng(strategy: object, rng: np.random.Generator) -> None:
    """From now on, a strategy draws from the generator of whichever bot calls it, and from `rng` until one does.

    One whose class has an attribute `rng` of its own keeps the generator that it was made with.
    """
    if isinstance(getattr(type(strategy), "rng", None), DefaultRng):
        vars(strategy).pop("rng", None)
        vars(strategy)[_BORROWED] = rng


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
