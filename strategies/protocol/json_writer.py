"""Compact JSON, written by compiled code. A value or a key puts the comma before itself."""

import json
from collections.abc import Iterable
from typing import Annotated

import numpy as np

from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch

_CAPACITY = 1 << 17  # above the longest observation, which has the most yaku, all with the longest names
_COMMA, _COLON, _QUOTE, _MINUS, _ZERO, _LIST, _OBJECT = b',:"-0[{'

to_json = json.JSONEncoder(separators=(",", ":")).encode


class Writer(Record):
    length: int
    text: Annotated[Array, "u1", _CAPACITY]


scratch_writer = scratch(Writer)


def table_of(values: Iterable[object]) -> Array:
    """The JSON of each value as a row of bytes, padded with zeros, for `put` and `put_value`."""
    rows = np.array([to_json(value).encode() for value in values])
    return rows.view(np.uint8).reshape(len(rows), -1)


@kernel
def _put_byte(out: Writer, byte: int) -> None:
    out.text[out.length & _CAPACITY - 1] = byte
    out.length += 1


@kernel
def _separate(out: Writer) -> None:
    last = out.text[out.length - 1]
    if last != _LIST and last != _OBJECT and last != _COLON:
        _put_byte(out, _COMMA)


@routine
def put(out: Writer, text: bytes) -> None:
    end = out.length  # kept in a register, which a field that the bytes might overwrite cannot be
    for index in range(len(text)):
        out.text[end & _CAPACITY - 1] = text[index]
        end += text[index] != 0
    out.length = end


@routine
def put_value(out: Writer, text: bytes) -> None:
    _separate(out)
    put(out, text)


@routine
def put_key(out: Writer, name: bytes) -> None:
    _separate(out)
    _put_byte(out, _QUOTE)
    put(out, name)
    put(out, b'":')


@routine
def put_number(out: Writer, number: int) -> None:
    _separate(out)
    if number < 0:
        _put_byte(out, _MINUS)
    place = 1
    while place * 10 <= abs(number):
        place *= 10
    while place:
        _put_byte(out, _ZERO + abs(number) // place % 10)
        place //= 10


@routine
def put_truth(out: Writer, truth: bool) -> None:
    put_value(out, b"true" if truth else b"false")


@routine
def put_number_at(out: Writer, key: bytes, number: int) -> None:
    put_key(out, key)
    put_number(out, number)
