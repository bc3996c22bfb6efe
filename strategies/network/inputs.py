"""The network's inputs: categorical features, and their rows in the first layer. Stored weights depend on them all."""

from typing import Annotated, TypeAlias

from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record, scratch

SLOTS, TACTICS_SLOTS = 48, 32
CONTEXT_ROWS, TACTICS_ROWS, SHAPE_ROWS, RULE_ROWS, ROWS = 3784, 3848, 9856, 10048, 10112
CHANCE_ROWS, MONTHS_LEFT_ROWS = CONTEXT_ROWS + 32, CONTEXT_ROWS + 48


class Inputs(Record):
    """A position: the row of each of its features."""

    rows: Annotated[Array, "u2", SLOTS]
    tactics: Annotated[Array, "u2", TACTICS_SLOTS]


scratch_inputs = scratch(Inputs)


Feature: TypeAlias = tuple[int, int]
"""A number, and how many values it can take."""


@kernel
def in_units(points: int, unit: int) -> int:
    """Rounded up."""
    return points if unit == 1 else -(-points // unit)


@kernel
def up_to(most: int, value: int) -> Feature:
    return min(int(value), most), most + 1


@kernel
def number_of(cards: int, most: int) -> Feature:
    return up_to(most, count(cards))


@kernel
def both(first: Feature, second: Feature) -> Feature:
    return first[0] * second[1] + second[0], first[1] * second[1]


@kernel
def all_of(first: Feature, second: Feature, third: Feature) -> Feature:
    return both(both(first, second), third)


@kernel
def put(rows: Array, slot: int, first_row: int, features: tuple[Feature, ...]) -> tuple[int, int]:
    """Returns where the next features go. LLVM unrolls this loop for six of them, but not for all."""
    for number, values in features:
        rows[slot] = first_row + number
        slot, first_row = slot + 1, first_row + values
    return slot, first_row
