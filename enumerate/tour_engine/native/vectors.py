"""A cache line as one value inside kernels: eight 64-bit lanes, sixteen of 32 bits, or 64 byte lanes.

These are LLVM's own vector types, which it lowers to AVX-512, AVX2, NEON or plain words as the processor
allows. An array's item size chooses the lanes. Indexes count items and are not checked.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from tour_engine.native.bits import Array

LANES, NUMBER_LANES, BYTE_LANES = 8, 16, 64
CHUNK = 8
"""The 32-bit counts in half a cache line, which is the most that AVX2 can shuffle at once."""


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int, lanes: int = 0) -> None:
        self.vector = ir.VectorType(ir.IntType(bits), lanes or 512 // bits)
        super().__init__(name=f"Vector{bits}x{self.vector.count}")


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """The vector in the first argument, an array, at the index that is the second."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


def _spread(builder: Any, vector: Any, value: Any) -> Any:
    if value.type != vector.element:
        value = builder.trunc(value, vector.element)
    first = builder.insert_element(ir.Constant(vector, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first, first, ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None)
    )


def _load(_context: Any, array: Any, _index: Any) -> Any:
    kind = _Vector(array.dtype.bitwidth)
    return kind(array, types.int64), lambda c, b, s, args: b.load(
        _address(c, b, s, args, kind.vector), align=1
    )


def _store(_context: Any, array: Any, _index: Any, _value: Any) -> Any:
    kind = _Vector(array.dtype.bitwidth)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, kind.vector), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, kind), emit


def _prefetch(_context: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, address = ir.IntType(32), _address(context, builder, signature, args, ir.IntType(8))
        form = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


def _load_widened(_context: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, ir.VectorType(ir.IntType(8), NUMBER_LANES))
        return builder.sext(builder.load(address, align=1), _Vector(32).vector)

    return _Vector(32)(array, types.int64), emit


def _filler(bits: int) -> Callable[[int], Any]:
    def typer(_context: Any, _value: Any) -> Any:
        kind = _Vector(bits)
        return kind(types.int64), lambda _c, builder, _s, args: _spread(builder, kind.vector, args[0])

    compiled: Callable[[int], Any] = intrinsic(typer)
    return compiled


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def typer(_context: Any, a: Any, _b: Any) -> Any:
        return a(a, a), lambda _context, builder, _signature, args: emit(builder, *args)

    compiled: Callable[[Any, Any], Any] = intrinsic(typer)
    return compiled


def _if_odd(builder: Any, a: Any, b: Any) -> Any:
    form, lanes = ir.FunctionType(a.type, [a.type]), a.type.count
    popcount = cgutils.get_or_insert_function(builder.module, form, f"llvm.ctpop.v{lanes}{a.type.element}")
    odd = builder.trunc(builder.call(popcount, [a]), ir.VectorType(ir.IntType(1), lanes))
    return builder.select(odd, b, ir.Constant(b.type, None))


def _choose(_context: Any, mask: Any, _a: Any, _b: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed("<", args[0], ir.Constant(mask.vector, None)), *args[1:])

    return mask(mask, mask, mask), emit


def _count_below(_context: Any, kind: Any, _limit: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        below = builder.icmp_signed("<", args[0], _spread(builder, kind.vector, args[1]))
        return builder.ctpop(builder.zext(builder.bitcast(below, ir.IntType(LANES)), ir.IntType(64)))

    return types.int64(_Vector(64), types.int64), emit


def _add_shuffled(
    _context: Any, counts: Any, _to: Any, _source: Any, shuffles: Any, _row: Any, _shift: Any
) -> Any:
    chunk, word = _Vector(32, CHUNK), ir.IntType(32)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, source = (_address(context, builder, signature, (args[0], at), chunk.vector) for at in args[1:3])
        table = context.make_array(shuffles)(context, builder, args[3]).data
        table = builder.bitcast(table, ir.ArrayType(ir.VectorType(ir.IntType(8), CHUNK), 2).as_pointer())
        places, signs = (
            builder.sext(builder.load(builder.gep(table, [args[4], word(k)]), align=1), chunk.vector)
            for k in (0, 1)
        )
        before, shuffled = builder.load(source, align=1), ir.Constant(chunk.vector, None)
        for lane in map(word, range(CHUNK)):  # LLVM makes this one instruction where there is one
            taken = builder.extract_element(before, builder.extract_element(places, lane))
            shuffled = builder.insert_element(shuffled, taken, lane)
        factors = builder.shl(signs, _spread(builder, chunk.vector, args[5]))
        total = builder.add(builder.load(to, align=1), builder.mul(shuffled, factors))
        builder.store(total, to, align=1)
        return total

    return chunk(counts, types.int64, types.int64, shuffles, types.int64, types.int64), emit


def _no_counts(_context: Any) -> Any:
    chunk = _Vector(32, CHUNK)
    return chunk(), lambda *_: ir.Constant(chunk.vector, None)


def _union(_context: Any, kind: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        lanes = (builder.extract_element(args[0], ir.IntType(32)(lane)) for lane in range(kind.vector.count))
        return builder.zext(reduce(builder.or_, lanes), ir.IntType(64))

    return types.int64(kind), emit


add_shuffled: Callable[[Array, int, int, Array, int, int], Any] = intrinsic(_add_shuffled)
"""With (counts, to, source, shuffles, row, shift), add to the chunk at `to`, and return it.

Its lane i gets lane `shuffles[row, 0, i]` of the chunk at `source`, times `shuffles[row, 1, i] << shift`.
"""
no_counts: Callable[[], Any] = intrinsic(_no_counts)
union: Callable[[Any], int] = intrinsic(_union)
"""The bits that any lane of a chunk has."""
load: Callable[[Array, int], Any] = intrinsic(_load)
store: Callable[[Array, int, Any], None] = intrinsic(_store)
prefetch: Callable[[Array, int], None] = intrinsic(_prefetch)
"""Start fetching this item into the cache. Any index is harmless."""
load_widened: Callable[[Array, int], Any] = intrinsic(_load_widened)
"""Sixteen bytes, each in a 32-bit lane."""
bytes_of, numbers_of, words_of = _filler(8), _filler(32), _filler(64)
"""One number in all the lanes of 8, 32 or 64 bits."""
multiply = _lanewise(lambda builder, a, b: builder.mul(a, b))
add = _lanewise(lambda builder, a, b: builder.add(a, b))
subtract = _lanewise(lambda builder, a, b: builder.sub(a, b))
both = _lanewise(lambda builder, a, b: builder.and_(a, b))
either = _lanewise(lambda builder, a, b: builder.or_(a, b))
less = _lanewise(lambda builder, a, b: builder.sext(builder.icmp_signed("<", a, b), a.type))
"""A mask: -1 in the lanes where it holds, and 0 in the others. Subtracting it counts."""
equal = _lanewise(lambda builder, a, b: builder.sext(builder.icmp_signed("==", a, b), a.type))
if_odd = _lanewise(_if_odd)
"""The second argument's lanes where the first has an odd number of bits, and otherwise 0."""
choose: Callable[[Any, Any, Any], Any] = intrinsic(_choose)
"""The second argument's lanes where the mask holds, and otherwise the third's."""
count_below: Callable[[Any, int], int] = intrinsic(_count_below)
"""How many 64-bit lanes, read as signed, are less than the limit."""
