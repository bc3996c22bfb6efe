"""Vectors of signed bytes, as wide as the processor's registers: table lookups, and changes of width."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types

from koikoi.engine.machine import processor
from koikoi.engine.machine.internals import cgutils, compiled_only, primitive
from koikoi.engine.machine.records import Array
from koikoi.engine.machine.vectors import VectorType, conversion

WIDTH, _SHUFFLE = processor.byte_shuffle()
"""The bytes of a vector. Results must not depend on it."""
TABLE_SIZE = 16

Bytes: TypeAlias = Any
"""A vector of `WIDTH` signed bytes. It exists only in compiled code."""
ByteRow: TypeAlias = Annotated[Array, "i1", WIDTH]
"""A record's field that `load` turns into `Bytes`."""

_BYTES = VectorType(types.int8, WIDTH)


def table_of(values: Iterable[int]) -> Array:
    """A table for `look_up`, filled up with zeros."""
    entries = list(values)
    return np.array(entries + [0] * (TABLE_SIZE - len(entries)), np.int8)


def _emit_look_up(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    tables, indices, *row = arguments
    data = context.make_array(signature.args[0])(context, builder, tables).data
    start = builder.gep(data, [builder.mul(row[0], row[0].type(TABLE_SIZE))]) if row else data
    if not _SHUFFLE:
        entries = indices
        for lane in map(cgutils.int32_t, range(WIDTH)):
            index = builder.and_(builder.extract_element(indices, lane), cgutils.int8_t(TABLE_SIZE - 1))
            entries = builder.insert_element(entries, builder.load(builder.gep(start, [index])), lane)
        return entries
    table_type = ir.VectorType(cgutils.int8_t, TABLE_SIZE)
    table = builder.load(builder.bitcast(start, table_type.as_pointer()), typ=table_type, align=1)
    # Wide shuffles work on each 16 bytes apart, so each needs a copy of the table.
    copies = ir.Constant(ir.VectorType(cgutils.int32_t, WIDTH), [lane % TABLE_SIZE for lane in range(WIDTH)])
    function_type = ir.FunctionType(indices.type, [indices.type] * 2)
    shuffle = cgutils.get_or_insert_function(builder.module, function_type, _SHUFFLE)
    return builder.call(shuffle, [builder.shuffle_vector(table, table, copies), indices])


@primitive(lambda tables, _, *row: _BYTES(tables, _BYTES, *[types.int64] * len(row)), _emit_look_up)
def look_up(tables: Array, indices: Bytes, row: int = 0, /) -> Bytes:
    """For each lane, an entry of a table of 16 bytes, or of one row of such tables.

    An index outside 0 to 15 is safe, but what it gives depends on the processor.
    """
    raise compiled_only()


def _emit_scale(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pairs, wide = (ir.VectorType(ir.IntType(bits), WIDTH // 2) for bits in (16, 32))
    limits, *fractions = (builder.bitcast(each, pairs) for each in arguments)
    result = pairs(None)
    for fraction, byte in zip(fractions, (pairs(0x00FF), pairs(0xFF00)), strict=True):
        product = builder.mul(builder.zext(builder.and_(limits, byte), wide), builder.zext(fraction, wide))
        result = builder.or_(result, builder.and_(builder.trunc(builder.lshr(product, wide(16)), pairs), byte))
    return builder.bitcast(result, arguments[0].type)


@primitive(lambda *_: _BYTES(_BYTES, _BYTES, _BYTES), _emit_scale)
def scale(limits: Bytes, even: Bytes, odd: Bytes, /) -> Bytes:
    """Each limit times a fraction of 16 bits, rounded down.

    Lanes 2n and 2n + 1 take theirs from bytes 2n and 2n + 1 of `even` and of `odd`.
    """
    raise compiled_only()


def _emit_barrier(context: Any, builder: Any, *_: Any) -> Any:
    builder.fence("seq_cst", "singlethread")
    return context.get_dummy_value()


@primitive(lambda: types.none(), _emit_barrier)
def barrier() -> None:
    """Make later code load what was stored before here. It is no instruction.

    Otherwise LLVM tries to keep whole sets in registers, runs out, and stores each row a second time on the stack.
    """


@conversion("bitcast", types.int8, WIDTH)
def bytes_of(words: Any, /) -> Bytes:
    """The bytes of `WIDTH // 8` words, lowest first."""
    raise compiled_only()


@conversion("sext", types.int32)
def widen(values: Bytes, /) -> Any:
    """Bytes as 32-bit integers."""
    raise compiled_only()


def _type_halves(vector: Any) -> Any:
    half = VectorType(types.Integer.from_bitwidth(vector.element.bitwidth // 2), vector.count)
    return types.UniTuple(half, 2)(vector)


def _emit_halves(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    half = context.get_value_type(signature.return_type.dtype)
    both = builder.bitcast(arguments[0], ir.VectorType(half.element, 2 * half.count))
    places = [ir.VectorType(cgutils.int32_t, half.count)(list(range(first, 2 * half.count, 2))) for first in range(2)]
    halves = [builder.shuffle_vector(both, both, each) for each in places]
    return context.make_tuple(builder, signature.return_type, halves)


@primitive(_type_halves, _emit_halves)
def halves(vector: Any, /) -> tuple[Any, Any]:
    """The low and the high half of the bits of each lane."""
    raise compiled_only()
