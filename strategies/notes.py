"""The reasons that a player gives for a decision. They are dropped unless someone is listening."""

import math
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count, islice
from typing import Any, NamedTuple

from koikoi.engine.text import clipped

MAX_NOTES = 100  # of one decision
MAX_LENGTH = 1000  # of a note's text
_MAX_VALUES, _MAX_KEY_LENGTH = 52, 40

_listener: ContextVar[Callable[[object, object], None] | None] = ContextVar("listener", default=None)


class Note(NamedTuple):
    text: str
    values: dict[str, float | None]
    """By an action's name, or any other label. None stands for what is not finite."""

    @staticmethod
    def of(text: object, values: object = None) -> "Note":
        """Cut to size. Values that are not numbers join the text, since a note must never cost a match."""
        words = "" if text is None else str(text)
        try:
            numbers = {} if values is None else _numbers(values)
        except (AttributeError, TypeError, ValueError, OverflowError):
            words, numbers = f"{words} (values must map actions to numbers, not {reprlib.repr(values)})".lstrip(), {}
        return Note(clipped(words, MAX_LENGTH), numbers)


TOO_MANY = Note(f"(cut: a decision keeps {MAX_NOTES} notes and printed lines)", {})


def give_note(text: object = "", values: Mapping[Any, Any] | None = None) -> None:
    """`Strategy.note`, for code that has no strategy at hand."""
    if listener := _listener.get():
        listener(text, values)


def notes_wanted() -> bool:
    """Whether a note would be read, and so is worth working out."""
    return _listener.get() is not None


@contextmanager
def listening(receive: Callable[[Note], object]) -> Iterator[None]:
    """Pass on the notes of one decision as they are given."""
    numbers = count()

    def listener(text: object, values: object) -> None:
        if (number := next(numbers)) <= MAX_NOTES:
            receive(TOO_MANY if number == MAX_NOTES else Note.of(text, values))

    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def _numbers(values: Any) -> dict[str, float | None]:
    return {
        clipped(str(key), _MAX_KEY_LENGTH): float(value) if value is not None and math.isfinite(value) else None
        for key, value in islice(values.items(), _MAX_VALUES)
    }
