"""Eight 64-bit lanes as one value inside kernels.

These are LLVM's own vector types, which it lowers to AVX-512, AVX2, NEON or plain words as the processor
allows. Indexes count words and are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from tour_engine.frontier.kernels.words import Array

LANES = 8
_VECTOR = ir.VectorType(ir.IntType(64), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _Lanes()


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _load(_context: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _LANES(array, types.int64), emit


def _store(_context: Any, array: Any, _index: Any, _value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(array, types.int64, _LANES), emit


def _add(_context: Any, _a: Any, _b: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _context, builder, _signature, args: builder.add(*args)


def _count_below(_context: Any, _values: Any, _limit: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), args[1], ir.IntType(32)(0))
        limits = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))
        below = builder.bitcast(builder.icmp_signed("<", args[0], limits), ir.IntType(LANES))
        return builder.ctpop(builder.zext(below, ir.IntType(64)))

    return types.int64(_LANES, types.int64), emit


def _prefetch(_context: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, address = ir.IntType(32), _address(context, builder, signature, args)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


prefetch: Callable[[Array, int], None] = intrinsic(_prefetch)
"""Start fetching these words into the cache. Any index is harmless."""
load: Callable[[Array, int], Any] = intrinsic(_load)
store: Callable[[Array, int, Any], None] = intrinsic(_store)
add: Callable[[Any, Any], Any] = intrinsic(_add)
count_below: Callable[[Any, int], int] = intrinsic(_count_below)
"""How many lanes, read as signed, are less than the limit."""
