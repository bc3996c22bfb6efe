"""The errors that name a cause in the caller's input."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command line exits with status 2."""


class IllegalActionError(InputError):
    """A well-formed action that the position does not allow."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest right spelling."""
    choices = list(known)
    if nearest := get_close_matches(str(name).lower(), choices, n=1):
        return InputError(f"unknown {what} {name!r}; did you mean {nearest[0]!r}?")
    return InputError(f"unknown {what} {name!r}; the choices are: {', '.join(choices) or 'none'}")
