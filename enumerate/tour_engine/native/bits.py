"""Words inside kernels: their signs, and the processor's instructions that numba does not expose."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]

unsigned: Callable[[Any], Any] = np.uint64
"""Unsigned indexes spare numba's test for negative ones; mixing them with signed values makes floats."""
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]


def _counting(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typer(_context: Any, word: Any) -> Any:
        if word not in (types.int64, types.uint64):
            return None
        return types.int64(word), lambda _context, builder, _signature, args: emit(builder, args[0])

    compiled: Callable[[Any], int] = intrinsic(typer)
    return compiled


popcount = _counting(lambda builder, word: builder.ctpop(word))
"""The number of set bits in a 64-bit word."""

trailing_zeros = _counting(lambda builder, word: builder.cttz(word, ir.Constant(ir.IntType(1), 0)))
"""The place of a 64-bit word's lowest set bit; 64 for zero."""


def _multiply_high(_context: Any, _a: Any, _b: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), emit


multiply_high: Callable[[Any, Any], Any] = intrinsic(_multiply_high)
"""The upper 64 bits of the 128-bit product of two unsigned words."""
