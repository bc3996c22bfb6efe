"""`self` in compiled code: a bot's attributes, laid out in one block of memory.

The block holds no address within itself, so a copy of its bytes is the bot at the start of a new match. Its numba
type has the attributes' names and types, and no value or array length, so those can change with no new compilation.

    a number         one word
    a record         its bytes
    an array         a word for where its data lie, and one for each length
    at the end       the data of the writable arrays. A read-only array stays where it is, and is never copied
"""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import TypingError, types
from numba.extending import infer_getattr, lower_getattr_generic, lower_setattr_generic, models, register_model

from koikoi.engine.errors import unknown
from koikoi.engine.machine.internals import AttributeTemplate, cgutils, populate_array
from koikoi.engine.machine.records import CACHE_LINE, Array, Record, aligned_copy

_WORD = 8
_HOLDABLE = "numbers, numpy arrays, a Network, Playouts and compiled strategies"


class Attributes(types.Type):  # type: ignore[misc]
    """`fields` gives each attribute's type and offset. For one that cannot be compiled, the type is a text."""

    def __init__(self, fields: dict[str, tuple[Any, int]]) -> None:
        self.fields = fields
        # numba names compiled code by its types' names, so they must differ.
        super().__init__(f"self#{hashlib.sha256(repr(fields).encode()).hexdigest()[:8]}")

    @property
    def key(self) -> object:
        return tuple(self.fields.items())


register_model(Attributes)(models.OpaqueModel)


class WithState(NamedTuple):
    """A record, and bytes that are laid one cache line after its start."""

    record: Record
    state: Array


def lay_out(values: Mapping[str, object]) -> tuple[Attributes, Array]:
    """The type and the bytes of a block. The caller keeps the read-only arrays alive."""
    block, fields, writable = bytearray(), dict[str, tuple[Any, int]](), dict[int, Array]()
    for name, given in values.items():
        value = given.record if isinstance(given, WithState) else given
        kind = _type_of(value)
        block += bytes(-len(block) % (CACHE_LINE if isinstance(kind, types.Record) else _WORD))
        fields[name] = kind, len(block)
        if isinstance(value, np.ndarray) and isinstance(kind, types.Array):
            if kind.mutable:
                writable[len(block)] = value
            block += np.array([value.ctypes.data, *value.shape], np.int64).tobytes()
        elif not isinstance(kind, str):
            block += (value if isinstance(value, np.record) else np.array(value, str(kind))).tobytes()
        if isinstance(given, WithState):
            block += bytes(-len(block) % CACHE_LINE) + given.state.tobytes()
    for offset, array in writable.items():
        block += bytes(-len(block) % CACHE_LINE)
        block[offset : offset + _WORD] = np.int64(len(block)).tobytes()
        block += array.tobytes()
    return Attributes(fields), aligned_copy(
        np.frombuffer(block + bytes(CACHE_LINE - len(block) % CACHE_LINE), np.uint8)
    )


def _type_of(value: object) -> Any:
    if isinstance(value, bool | np.bool_):
        return types.boolean
    if isinstance(value, int | np.integer) and -(2**63) <= value < 2**63:
        return types.int64
    if isinstance(value, float | np.floating):
        return types.float64
    if isinstance(value, np.record):
        return numba.typeof(value)
    if not isinstance(value, np.ndarray):
        return type(value).__name__
    if value.dtype.kind not in "biufcV" or value.dtype == np.float16 or not value.dtype.isnative:
        return f"array of {value.dtype}"
    is_shared = not value.flags.writeable and value.flags.c_contiguous
    return types.Array(numba.from_dtype(value.dtype), value.ndim, "C", readonly=is_shared)


@infer_getattr
class _Typing(AttributeTemplate):  # type: ignore[misc]
    key = Attributes

    def generic_resolve(self, attributes: Attributes, name: str) -> Any:
        if name not in attributes.fields:
            raise TypingError(f"set self.{name} in __init__: {unknown('attribute', name, attributes.fields)}")
        kind = attributes.fields[name][0]
        if isinstance(kind, str):
            raise TypingError(f"self.{name} has the type {kind}, and compiled code can use only {_HOLDABLE}")
        return kind


def _at(builder: Any, block: Any, offset: Any, pointee: Any) -> Any:
    offset = cgutils.intp_t(offset) if isinstance(offset, int) else offset
    return builder.bitcast(builder.gep(block, [offset]), pointee.as_pointer())


@lower_getattr_generic(Attributes)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, attributes: Attributes, block: Any, name: str) -> Any:
    kind, offset = attributes.fields[name]
    if not isinstance(kind, types.Array):
        return context.unpack_value(builder, kind, _at(builder, block, offset, context.get_data_type(kind)))
    place, *shape = (
        builder.load(_at(builder, block, offset + _WORD * i, ir.IntType(64))) for i in range(kind.ndim + 1)
    )
    element = context.get_data_type(kind.dtype)
    data = _at(builder, block, place, element) if kind.mutable else builder.inttoptr(place, element.as_pointer())
    strides = [cgutils.intp_t(context.get_abi_sizeof(element))]
    for length in reversed(shape):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    populate_array(array, data=data, shape=shape, strides=strides[1:], itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@lower_setattr_generic(Attributes)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, offset), (block, value) = signature.args[0].fields[name], arguments
    if isinstance(kind, types.Array):
        raise TypingError(f"self.{name} cannot be replaced; write into it, as in self.{name}[:] = ...")
    context.pack_value(builder, kind, value, _at(builder, block, offset, context.get_data_type(kind)))
