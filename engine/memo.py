"""Two kinds of memory for the paths that Python takes at every move."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")

_MOST_REMEMBERED = 256


def cached_by_identity(function: Callable[[K], T]) -> Callable[[K], T]:
    """Like `functools.cache`, for an argument that is slow to hash and to compare, as `Rules` is."""
    known: dict[int, tuple[T, K]] = {}  # holding the argument keeps its id from being used again

    @wraps(function)
    def cached(argument: K) -> T:
        found = known.get(id(argument))
        if found is None:
            if len(known) >= _MOST_REMEMBERED:
                known.clear()
            found = known[id(argument)] = function(argument), argument
        return found[0]

    return cached


def selector(items: Sequence[T]) -> Callable[[int], tuple[T, ...]]:
    """A function from a bit set to the `items`, at most 56, whose bits are set. It looks up a byte at a time."""

    def subsets(start: int) -> list[tuple[T, ...]]:
        table: list[tuple[T, ...]] = [()]
        for item in items[start : start + 8]:
            table += [(*subset, item) for subset in table]
        return table

    of_a, of_b, of_c, of_d, of_e, of_f, of_g = map(subsets, range(0, 56, 8))

    def select(bits: int) -> tuple[T, ...]:
        a, b, c, d, e, f, g = bits.to_bytes(7, "little")
        return of_a[a] + of_b[b] + of_c[c] + of_d[d] + of_e[e] + of_f[f] + of_g[g]

    return select
