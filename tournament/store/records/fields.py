"""Typed access to a JSON object that came from a file."""

from typing import Any, TypeVar

from koikoi.engine.errors import InputError

T = TypeVar("T")
_KINDS = {int: "a whole number", bool: "true or false", str: "text", list: "a list", dict: "an object"}


def checked(name: str, value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise InputError(f"{name!r} must be {_KINDS[kind]}, not {value!r:.40}")
    return value


class Fields:
    def __init__(self, name: str, value: object) -> None:
        self.values: dict[str, Any] = checked(name, value, dict)

    def get(self, key: str, kind: type[T]) -> T:
        if key not in self.values:
            raise InputError(f"{key!r} is missing")
        return checked(key, self.values[key], kind)

    def optional(self, key: str, kind: type[T]) -> T | None:
        return None if self.values.get(key) is None else self.get(key, kind)

    def part(self, key: str) -> "Fields":
        return Fields(key, self.get(key, dict))

    def each(self, key: str, kind: type[T]) -> list[T]:
        return [checked(key, item, kind) for item in self.get(key, list)]

    def pair(self, key: str, kind: type[T]) -> tuple[T, T]:
        items = self.each(key, kind)
        if len(items) != 2:
            raise InputError(f"{key!r} must have two items, one for each seat, not {len(items)}")
        return items[0], items[1]

    def seat(self, key: str, first: int = 0) -> int:
        """A seat, in a format that numbers them from `first`."""
        if (seat := self.get(key, int) - first) not in (0, 1):
            raise InputError(f"{key!r} must be {first} or {first + 1}, not {self.values[key]}")
        return seat
