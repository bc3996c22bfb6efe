"""Objects that a notebook shows as pictures."""

from collections.abc import Callable
from typing import ClassVar


class Drawable:
    """An object that a notebook draws.

    The art lies with the pages, above the engine, so `koikoi.api` supplies `draw`. None leaves the text to show.
    """

    __slots__ = ()
    draw: ClassVar[Callable[[object], str | None]] = lambda _: None

    def _repr_html_(self) -> str | None:
        return Drawable.draw(self)
