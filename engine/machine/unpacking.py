"""The bits of a word as an array's ones and zeros, by vector instructions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from koikoi.engine.machine.lowering import compiled_only, primitive
from koikoi.engine.machine.records import Array

_CHUNK = 8  # LLVM spreads a byte over a register in three instructions, and an odd width bit by bit


def unpacker(width: int) -> Callable[[int, Array, int], None]:
    """A compiled function `unpack(bits, row, start)`, which writes `width` bits, lowest first, from `row[start]` on."""

    def typer(_: Any, row: Any, start: Any) -> Any:
        return types.none(types.int64, row, types.int64) if row.layout == "C" else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, row, start = arguments
        data = builder.gep(context.make_array(signature.args[1])(context, builder, row).data, [start])
        vector = ir.VectorType(context.get_data_type(signature.args[1].dtype), _CHUNK)
        is_float = isinstance(signature.args[1].dtype, types.Float)
        ones, zeros = (ir.Constant(vector, [float(each) if is_float else each] * _CHUNK) for each in (1, 0))
        for first in sorted({*range(0, width - _CHUNK, _CHUNK), width - _CHUNK}):  # the last chunk may overlap
            byte = builder.trunc(builder.lshr(bits, bits.type(first)), ir.IntType(_CHUNK))
            flags = builder.bitcast(byte, ir.VectorType(ir.IntType(1), _CHUNK))
            target = builder.bitcast(builder.gep(data, [bits.type(first)]), vector.as_pointer())
            builder.store(builder.select(flags, ones, zeros), target, align=1)
        return context.get_dummy_value()

    @primitive(typer, emit)
    def unpack(bits: int, row: Array, start: int, /) -> None:
        raise compiled_only()

    return unpack
