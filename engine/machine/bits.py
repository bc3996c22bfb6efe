"""Operations on 64-bit words, each as one instruction where the processor has it.

All words are signed, because numba turns a mix of signed and unsigned ones into floats.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types

from koikoi.engine.machine import processor
from koikoi.engine.machine.internals import Function, cgutils, compiled_only, primitive
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array
from koikoi.engine.machine.vectors import Number, call_llvm, common_type, element_of, larger_float, where

Word: TypeAlias = int
"""One game's 64-bit value or, in compiled code, a vector with one for each of several games."""

_CHUNK = 8  # LLVM spreads a byte over a register in three instructions, and an odd width bit by bit


def _one_type(*arguments: Any) -> Any:
    """The signature in which the arguments and the result share one type."""
    word = common_type(*arguments)
    return word(*[word] * len(arguments))


def _one_word(*arguments: Any) -> Any:
    """The same for integers alone. LLVM would refuse others with no word of where they came from."""
    are_integers = all(isinstance(element_of(each), types.Integer | types.Boolean) for each in arguments)
    return _one_type(*arguments) if are_integers else None


def _instruction(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """A primitive from `emit`, which takes the builder and the arguments."""
    return primitive(_one_word, lambda context, builder, signature, arguments: emit(builder, *arguments))


def _signed(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


@_instruction(lambda builder, word: call_llvm(builder, "ctpop", word))
def count(bits: Word, /) -> Word:
    """The number of set bits."""
    return operator.index(bits).bit_count()


@_instruction(lambda builder, word: call_llvm(builder, "cttz", word, cgutils.false_bit))
def first_index(bits: Word, /) -> Word:
    """The position of the lowest set bit; 64 if there is none."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


@_instruction(lambda builder, left, right: builder.add(left, right))
def wrapping_add(left: Word, right: Word, /) -> Word:
    """The sum modulo 2**64. numba's own `+` lets LLVM assume that it never overflows."""
    return _signed(int(left) + int(right))


@_instruction(lambda builder, left, right: builder.mul(left, right))
def wrapping_multiply(left: Word, right: Word, /) -> Word:
    return _signed(int(left) * int(right))


@_instruction(lambda builder, word, places: builder.lshr(word, places))
def shift_down(bits: Word, places: Word, /) -> Word:
    """A right shift that fills with zeros."""
    return _signed(int(bits) % 2**64 >> places)


def _emit_larger(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if isinstance(element_of(signature.return_type), types.Float):
        return larger_float(builder, *arguments)
    return call_llvm(builder, "smax", *arguments)


@primitive(_one_type, _emit_larger)
def larger(left: Number, right: Number, /) -> Number:
    return max(left, right)


@kernel
def lowest(bits: Word) -> Word:
    """The lowest set bit alone."""
    return bits & wrapping_add(~bits, 1)


def _search_nth(bits: int, rank: int) -> int:
    """`nth` by binary search for the longest run of low places that holds at most `rank` set bits."""
    dropped = where(count(bits << 32) <= rank, 32, 64)
    for width in (16, 8, 4, 2, 1):
        fewer = dropped - width
        dropped = where(count(bits << fewer) <= rank, fewer, dropped)
    return bits & (1 << (64 - dropped))


def _emit_nth(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if not processor.has_fast_deposit():
        return context.compile_internal(builder, _search_nth, signature, arguments)
    (bits, rank), word = arguments, ir.IntType(64)
    pdep = cgutils.get_or_insert_function(builder.module, ir.FunctionType(word, [word] * 2), "llvm.x86.bmi.pdep.64")
    return builder.call(pdep, [builder.shl(word(1), rank), bits])


@primitive(_one_word, _emit_nth)
def nth(bits: int, rank: int, /) -> int:
    """The set bit that has `rank` set bits below it, alone; 0 if there is none."""
    for _ in range(rank):
        bits &= bits - 1
    return lowest(bits)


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
