"""A numba type for LLVM vectors, with the operators of its scalars.

A kernel written without branches on its data runs unchanged on one game's word or on the words of many
games, a game to a lane. LLVM maps a vector onto whatever registers the processor has, so the results are
the same everywhere.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import lower_cast, models, register_model

from koikoi.engine.machine.internals import Function, cgutils, compiled_only, primitive, register_builtin

Number = TypeVar("Number", int, float)


class VectorType(types.Type):  # type: ignore[misc]
    """`count` values of the numba type `element`."""

    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"vector({element}, {count})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def element_of(value_type: Any) -> Any:
    return value_type.element if isinstance(value_type, VectorType) else value_type


def shaped_like(element: Any, *value_types: Any) -> Any:
    """`element`, or a vector of it if any of `value_types` is a vector."""
    counts = [each.count for each in value_types if isinstance(each, VectorType)]
    return VectorType(element, counts[0]) if counts else element


def common_type(*value_types: Any) -> Any:
    """The type that operands are converted to. Integers are always int64, so none turns into a float."""
    vectors = [each for each in value_types if isinstance(each, VectorType)]
    if vectors:
        return vectors[0]
    floats = [each for each in value_types if isinstance(each, types.Float)]
    return max(floats) if floats else types.int64


def call_llvm(builder: Any, name: str, *arguments: Any) -> Any:
    """Call the overloaded LLVM intrinsic `name`, whose result has the type of its first argument."""
    result = arguments[0].type
    is_vector = isinstance(result, ir.VectorType)
    suffix = f"v{result.count}{result.element.intrinsic_name}" if is_vector else result.intrinsic_name
    function_type = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments)


@lower_cast(types.Number, VectorType)  # type: ignore[untyped-decorator]
@lower_cast(types.IntegerLiteral, VectorType)  # type: ignore[untyped-decorator]
@lower_cast(types.Boolean, VectorType)  # type: ignore[untyped-decorator]
def _broadcast(context: Any, builder: Any, source: Any, target: VectorType, value: Any) -> Any:
    blank = ir.Constant(context.get_value_type(target), None)
    value = context.cast(builder, value, source, target.element)
    first = builder.insert_element(blank, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(cgutils.int32_t, target.count), None))


def _register_operator(function: Any, on_integers: str, on_floats: str, comparison: str = "") -> None:
    def typer(left: Any, right: Any) -> Any:
        vector = common_type(left, right)
        if not isinstance(vector, VectorType):
            return None
        return (shaped_like(types.boolean, vector) if comparison else vector)(vector, vector)

    def emit(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        instruction = on_floats if isinstance(signature.args[0].element, types.Float) else on_integers
        return getattr(builder, instruction)(*([comparison] if comparison else []), *arguments)

    register_builtin(function, typer, emit, VectorType, VectorType)


for _name, _on_integers, _on_floats in [
    ("add", "add", "fadd"),
    ("sub", "sub", "fsub"),
    ("mul", "mul", "fmul"),
    ("truediv", "", "fdiv"),
    ("and", "and_", ""),
    ("or", "or_", ""),
    ("xor", "xor", ""),
    ("lshift", "shl", ""),
    ("rshift", "ashr", ""),
]:
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _register_operator(getattr(operator, _form), _on_integers, _on_floats)

for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _register_operator(getattr(operator, _name), "icmp_signed", "fcmp_ordered", _symbol)

register_builtin(
    operator.invert,
    lambda value: value(value) if isinstance(value, VectorType) else None,
    lambda context, builder, signature, arguments: builder.not_(arguments[0]),
    VectorType,
)


def _row_type(array: Any) -> VectorType:
    return VectorType(array.dtype, array.shape[-1])


def _row_pointer(context: Any, builder: Any, array_type: Any, array: Any, *row: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    pointer = builder.bitcast(data, context.get_value_type(_row_type(array_type)).as_pointer())
    length = cgutils.intp_t(array_type.shape[-1])
    if row:
        pointer = builder.bitcast(builder.gep(data, [builder.mul(row[0], length)]), pointer.type)
    return pointer


def _emit_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = _row_pointer(context, builder, signature.args[0], *arguments)
    return builder.load(pointer, typ=context.get_value_type(signature.return_type), align=1)


def _emit_store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[0], _row_pointer(context, builder, signature.args[1], *arguments[1:]), align=1)
    return context.get_dummy_value()


@primitive(lambda array, *row: _row_type(array)(array, *[types.int64] * len(row)), _emit_load)
def load(array: Any, row: int = 0, /) -> Any:
    """A record's array, or one row of it, as a vector."""
    raise compiled_only()


@primitive(lambda _, array, *row: types.none(_row_type(array), array, *[types.int64] * len(row)), _emit_store)
def store(vector: Any, array: Any, row: int = 0, /) -> None:
    """Write a vector to a record's array, or to one row of it."""
    raise compiled_only()


def _emit_write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector, array, start = arguments
    first = builder.gep(context.make_array(signature.args[1])(context, builder, array).data, [start])
    builder.store(vector, builder.bitcast(first, vector.type.as_pointer()), align=1)
    return context.get_dummy_value()


def _type_write(vector: Any, array: Any, start: Any) -> Any:
    return types.none(vector, array, types.int64) if array.layout == "C" and array.dtype == vector.element else None


@primitive(_type_write, _emit_write)
def write(vector: Any, array: Any, start: int, /) -> None:
    """Write a vector into a longer array of its own type of number."""
    raise compiled_only()


def _emit_nibbles_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pairs = ir.VectorType(ir.IntType(16), 8)
    spread = builder.zext(builder.bitcast(arguments[0], ir.VectorType(cgutils.int8_t, 8)), pairs)
    spread = builder.and_(builder.or_(spread, builder.shl(spread, pairs(4))), pairs(0x0F0F))
    nibbles = builder.bitcast(spread, ir.VectorType(cgutils.int8_t, 16))
    return builder.zext(nibbles, context.get_value_type(signature.return_type))


@primitive(lambda _: VectorType(types.uint16, 16)(types.int64), _emit_nibbles_of)
def nibbles_of(word: int, /) -> Any:
    """A word's 16 nibbles, lowest first, as a vector of 16-bit integers."""
    raise compiled_only()


def _emit_lane_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    mask, first = arguments
    count = mask.type.count
    bits = builder.bitcast(mask, ir.IntType(count))
    if count <= 64:
        return builder.zext(bits, cgutils.intp_t) if count < 64 else bits
    return builder.trunc(builder.lshr(bits, builder.zext(first, bits.type)), cgutils.intp_t)


@primitive(lambda mask, _: types.int64(mask, types.int64), _emit_lane_bits)
def lane_bits(mask: Any, first: int, /) -> int:
    """A comparison's lanes as the bits of an integer: all of them, or the 64 from lane `first`."""
    raise compiled_only()


def _emit_lanes_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    # LLVM would take a plain cast of the bits apart, lane by lane.
    vector = VectorType(types.int32, signature.return_type.count)
    bits = _broadcast(context, builder, types.int64, vector, arguments[0])
    own_bits = bits.type([1 << lane for lane in range(vector.count)])
    return builder.icmp_unsigned("==", builder.and_(bits, own_bits), own_bits)


@primitive(lambda _, vector: shaped_like(types.boolean, vector)(types.int64, vector), _emit_lanes_of)
def lanes_of(bits: int, vector: Any, /) -> bool:
    """The lowest bits of an integer as a condition, with as many lanes as `vector`, up to 32."""
    raise compiled_only()


def _emit_any(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if not isinstance(signature.args[0], VectorType):
        return arguments[0]
    bits = builder.bitcast(arguments[0], ir.IntType(signature.args[0].count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@primitive(lambda mask: types.boolean(shaped_like(types.boolean, mask)), _emit_any)
def anywhere(condition: bool, /) -> bool:
    """Whether a condition holds in any lane."""
    return bool(condition)


def _type_where(condition: Any, yes: Any, no: Any) -> Any:
    result = shaped_like(element_of(common_type(yes, no)), condition, yes, no)
    return result(shaped_like(types.boolean, condition), result, result)


@primitive(_type_where, lambda context, builder, signature, arguments: builder.select(*arguments))
def where(condition: bool, yes: Number, no: Number, /) -> Number:
    """`yes if condition else no`, lane by lane and without a branch."""
    return yes if condition else no


def _reduction(combine: Any) -> Any:
    def emit(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while (half := vector.type.count // 2) >= 1:
            halves = [ir.VectorType(cgutils.int32_t, half)(list(range(at, at + half))) for at in (0, half)]
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, each) for each in halves))
        return builder.extract_element(vector, cgutils.int32_t(0))

    return primitive(lambda vector: vector.element(vector), emit)


@_reduction(lambda builder, left, right: builder.fadd(left, right))  # type: ignore[untyped-decorator]
def lane_sum(vector: Any, /) -> float:
    """The sum of a vector of floats, added in a fixed order so that it rounds alike on every processor."""
    raise compiled_only()


def larger_float(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_reduction(larger_float)  # type: ignore[untyped-decorator]
def lane_max(vector: Any, /) -> float:
    raise compiled_only()


@primitive(lambda vector: vector(vector), lambda _, builder, signature, values: call_llvm(builder, "sqrt", *values))
def square_root(vector: Any, /) -> Any:
    raise compiled_only()


def conversion(instruction: str, element: Any, count: int = 0) -> Callable[[Function], Function]:
    """A primitive that casts a vector to one of `element`, with `count` lanes or as many as it had."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(arguments[0], context.get_value_type(signature.return_type))

    return primitive(lambda vector: VectorType(element, count or vector.count)(vector), emit)


@conversion("bitcast", types.int32)
def float_bits(vector: Any, /) -> Any:
    """The bits of 32-bit floats, as integers."""
    raise compiled_only()


@conversion("sitofp", types.float32)
def as_floats(vector: Any, /) -> Any:
    """A vector of signed integers as one of 32-bit floats."""
    raise compiled_only()


@conversion("fptosi", types.int32)
def as_integers(vector: Any, /) -> Any:
    """A vector of floats as one of 32-bit integers, rounded toward zero."""
    raise compiled_only()
