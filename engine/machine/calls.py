"""Calls from compiled code to a function known only by address, and the processor's clock."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types

from koikoi.engine.machine.internals import cgutils, compiled_only, primitive
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import R, Record, dtype_of


def _emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    convention, argument_types = context.call_conv, signature.args[1:]
    function_type = convention.get_function_type(types.int64, argument_types)
    function = builder.inttoptr(arguments[0], function_type.as_pointer())
    status, result = convention.call_function(builder, function, types.int64, argument_types, arguments[1:])
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@primitive(lambda _, *arguments: types.int64(types.int64, *map(types.unliteral, arguments)), _emit_call)
def call(address: int, /, *arguments: object) -> int:
    """Call the function at `jit.address_of(...)`. Its exceptions reach the caller."""
    raise compiled_only()


@primitive(
    lambda _: types.voidptr(types.int64),
    lambda context, builder, signature, arguments: builder.inttoptr(arguments[0], cgutils.voidptr_t),
)
def pointer(address: int, /) -> object:
    """Stands in a `call` for a record of a type that only the callee knows."""
    raise compiled_only()


def _emit_call_c(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    function_type = ir.FunctionType(ir.IntType(64), [arguments[1].type])
    return builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), arguments[1:])


@primitive(lambda _, record: types.int64(types.int64, record), _emit_call_c)
def call_c(address: int, record: Record, /) -> int:
    """Call a C function `int64_t f(void *record)`."""
    raise compiled_only()


@primitive(
    lambda record: types.int64(record) if isinstance(record, types.Record) else None,
    lambda context, builder, signature, arguments: builder.ptrtoint(arguments[0], ir.IntType(64)),
)
def location(record: Record, /) -> int:
    """The address of a record's memory, for `pointer`. The caller keeps the record alive."""
    return int(np.frombuffer(cast(Any, record), np.uint8).ctypes.data)


def record_at(declaration: type[R]) -> Callable[[int], R]:
    """A compiled function that gives the record at a `location`."""
    record_type = numba.from_dtype(dtype_of(declaration))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(record_type))

    @primitive(lambda _: record_type(types.int64), emit)
    def find(address: int, /) -> R:
        raise compiled_only()

    return find


def _emit_copy_bytes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    target, source = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
    cgutils.raw_memcpy(builder, target, source, arguments[2], 1)
    return context.get_dummy_value()


@primitive(lambda *_: types.none(types.int64, types.int64, types.int64), _emit_copy_bytes)
def copy_bytes(target: int, source: int, size: int, /) -> None:
    """Copy memory from one address to another."""
    raise compiled_only()


def _emit_ticks(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    module, name, operands = builder.module, "llvm.readcyclecounter", []
    if module.triple.startswith(("aarch64", "arm64")):
        # There older LLVMs read the cycle counter, which only the kernel may. Any program may read the virtual timer.
        name, operands = "llvm.read_volatile_register.i64", [module.add_metadata(["cntvct_el0"])]
    function_type = ir.FunctionType(ir.IntType(64), [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(module, function_type, name), operands)


@primitive(lambda: types.int64(), _emit_ticks)
def ticks() -> int:
    """The processor's time-stamp counter."""
    raise compiled_only()


@entry
def read_ticks() -> int:
    return ticks()
