"""The members of a bit set as a tuple, by table: a loop over its bits is slow in Python."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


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
