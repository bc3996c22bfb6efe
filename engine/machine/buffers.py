"""Records kept in `bytes`, for the paths that Python takes at every move.

A numpy record takes microseconds to copy, to read or to hand to compiled code. Bytes take a tenth of that.
"""

import math
import struct
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba import types

from koikoi.engine.machine.lowering import primitive
from koikoi.engine.machine.records import R, Record, dtype_of

_STRUCT_CODES = {"i8": "q", "i4": "i", "u2": "H"}


def reader(declaration: type[Record], name: str) -> Callable[[bytes], tuple[int, ...]]:
    """A function that reads an integer field out of a record's bytes. A single number comes as a tuple of one."""
    field, offset = cast(Any, dtype_of(declaration).fields)[name]
    return struct.Struct(f"={offset}x{math.prod(field.shape)}{_STRUCT_CODES[field.base.str[1:]]}").unpack_from


def overlay(declaration: type[R]) -> Callable[[bytes | bytearray], R]:
    """A compiled function that gives the record which lies in a buffer. Nothing is copied, and no size is checked."""
    dtype = dtype_of(declaration)
    record_type = numba.from_dtype(dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(record_type))

    @primitive(lambda buffer: record_type(buffer) if isinstance(buffer, types.Buffer) else None, emit)
    def record_in(buffer: bytes | bytearray, /) -> R:
        return cast(R, np.frombuffer(buffer, dtype)[0])

    return record_in
