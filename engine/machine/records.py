"""Fixed-size records with named fields, declared as annotated classes.

The class is the type that mypy sees. The value is a numpy record, which compiled code holds by pointer. That takes
microseconds to copy, to read or to hand to compiled code, so Python's busiest paths keep its `bytes` in its place.
"""

import math
import struct
from collections.abc import Callable, Hashable
from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types

from koikoi.engine.machine.internals import cgutils, compiled_only, primitive

Array: TypeAlias = Any
"""A numpy array as kernels use it: indexed by anything, holding whatever its field or caller says."""

Small = Annotated[int, "i4"]
_DEFAULT_CODES = {int: "i8", float: "f8", bool: "?"}
_STRUCT_CODES = {"i8": "q", "i4": "i", "u2": "H"}
CACHE_LINE = 64


class Record:
    """Base of record declarations. A field is `int`, `float`, `bool`, a record, or `Annotated[T, dtype]`."""


R = TypeVar("R", bound=Record)


def dtype_of(declaration: type[Record]) -> np.dtype[np.void]:
    return _dtype_of(cast(Hashable, declaration))


@cache
def _dtype_of(declaration: Any) -> np.dtype[np.void]:
    def field_type(hint: Any) -> Any:
        if get_origin(hint) is not Annotated:
            return _DEFAULT_CODES.get(hint) or dtype_of(hint)
        element, *shape = get_args(hint)[1:]
        return (element if isinstance(element, str) else dtype_of(element)), tuple(shape)

    hints = get_type_hints(declaration, include_extras=True)
    if hidden := [name for name in hints if hasattr(np.record, name)]:
        raise TypeError(f"numpy records have attributes of their own called {hidden}")
    # numpy forgets the alignment of a record inside a record, so the fields are placed by hand.
    formats, offsets, end = [np.dtype(field_type(hint)) for hint in hints.values()], [], 0
    for each in formats:
        offsets.append(end + -end % math.gcd(each.base.itemsize, 8))
        end = offsets[-1] + each.itemsize
    layout = np.dtype({"names": list(hints), "formats": formats, "offsets": offsets, "itemsize": end + -end % 8})
    return np.dtype((np.record, layout))


def new_array(declaration: type[Record], length: int) -> Array:
    """Zeroed records that start on a cache line, so that no vector load straddles two."""
    dtype = dtype_of(declaration)
    return np.ndarray(length, dtype, aligned_bytes(dtype.itemsize * length))


def aligned_copy(memory: Array) -> Array:
    """A copy of an array of bytes that starts on a cache line."""
    copy = aligned_bytes(len(memory))
    copy[:] = memory
    return copy


def aligned_bytes(size: int) -> Array:
    """Zeros that start on a cache line."""
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size]


def new(declaration: type[R]) -> R:
    """A zeroed record."""
    return cast(R, new_array(declaration, 1)[0])


def from_bytes(declaration: type[R], data: bytes) -> R:
    """A writable record with the contents `data`."""
    return cast(R, np.frombuffer(bytearray(data), dtype_of(declaration))[0])


def to_bytes(record: Record) -> bytes:
    return cast(np.record, record).tobytes()


def _allocate(context: Any, builder: Any, record_type: Any) -> Any:
    with builder.goto_entry_block():
        pointer = builder.alloca(context.get_data_type(record_type))
    pointer.align = CACHE_LINE
    return pointer


def _copy(builder: Any, record_type: Any, target: Any, source: Any) -> Any:
    cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(record_type.size), 1)
    return target


def _emit_clone(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    record_type = signature.return_type
    return _copy(builder, record_type, _allocate(context, builder, record_type), arguments[0])


def _emit_assign(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    _copy(builder, signature.args[0], *arguments)
    return context.get_dummy_value()


def _emit_clear(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cgutils.memset(builder, arguments[0], cgutils.intp_t(signature.args[0].size), 0)
    return context.get_dummy_value()


@primitive(lambda record: record(record) if isinstance(record, types.Record) else None, _emit_clone)
def clone(record: R, /) -> R:
    """A copy. In compiled code it lies on the stack, so it must not be returned."""
    return cast(R, cast(np.record, record).copy())


@primitive(lambda target, source: types.none(target, source) if target == source else None, _emit_assign)
def assign(target: R, source: R, /) -> None:
    """Overwrite one record with another."""
    raise compiled_only()


@primitive(lambda record: types.none(record), _emit_clear)
def clear(record: Record, /) -> None:
    raise compiled_only()


def scratch(declaration: type[R]) -> Callable[[], R]:
    """A compiled function that gives an uninitialised record on its caller's stack."""
    record_type = numba.from_dtype(dtype_of(declaration))

    @primitive(lambda: record_type(), lambda context, builder, *_: _allocate(context, builder, record_type))
    def allocate() -> R:
        return new(declaration)

    return allocate


def place_of(declaration: type[Record], name: str) -> slice:
    """Where a field lies in a record's bytes."""
    field, offset = cast(Any, dtype_of(declaration).fields)[name]
    return slice(offset, offset + field.itemsize)


def reader(declaration: type[Record], name: str) -> Callable[[bytes | bytearray], tuple[int, ...]]:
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
