"""Sixteen float32 values as one Numba value, which LLVM maps to the processor's vector registers.

Numba vectorises loops, but it cannot keep a block of sums in registers across one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType(f"float32x{WIDTH}")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pointer to the lanes that start at `array[row, column]`."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, arguments[1:3])
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _is_matrix(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.ndim == 2 and array.layout == "C")


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column : column + WIDTH]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_LANES(array, types.intp, types.intp), emit) if _is_matrix(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Start to bring array[row, column : column + WIDTH] into the processor's second cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, locality, is_data = map(cgutils.int32_t, (0, 2, 1))
        builder.call(function, [address, for_reading, locality, is_data])

    return (types.void(array, types.intp, types.intp), emit) if _is_matrix(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """array[row, column : column + WIDTH] = lanes"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, types.intp, types.intp, _LANES), emit) if _is_matrix(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def add_product(_: Any, total: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """total + array[row, column] * lanes"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix = context.make_array(array)(context, builder, arguments[1])
        pointer = cgutils.get_item_pointer(context, builder, array, matrix, arguments[2:4])
        first = builder.insert_element(
            _VECTOR(ir.Undefined), builder.load(pointer), ir.IntType(32)(0)
        )
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
        product = builder.fmul(spread, arguments[4], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    signature = _LANES(_LANES, array, types.intp, types.intp, _LANES)
    return (signature, emit) if _is_matrix(array) else None
