"""The errors that name a cause in the caller's input."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command line exits with status 2."""


class IllegalActionError(InputError):
    """A well-formed action that the position does not allow."""


def quoted(value: object) -> str:
    """A value as an error message shows it: its `repr`, cut short."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 80
    try:
        return shortener.repr(value)
    except ValueError:  # Python refuses to print a number of thousands of digits
        return "a huge number"


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest right spelling."""
    choices = list(known)
    if isinstance(name, str) and (nearest := get_close_matches(name.lower(), choices, n=1)):
        return InputError(f"unknown {what} {quoted(name)}; did you mean {nearest[0]!r}?")
    return InputError(f"unknown {what} {quoted(name)}; the choices are: {', '.join(choices) or 'none'}")


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """For the imports of an optional extra: if one is missing, say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"{error}, which an optional extra brings: in the checkout, run pip install '.[{extra}]'"
        raise ModuleNotFoundError(advice, name=error.name) from None


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {quoted(value)}")
    return value


def check_range(name: str, value: object, low: int, high: int, also: str = "") -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if type(value) is int and low <= value <= high:  # the test for `Integral` is slow
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}{also}, not {quoted(value)}")
    return int(value)
