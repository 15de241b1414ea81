"""A hint to the processor, for kernels that spend their time waiting for scattered memory."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _prefetch(_typing: Any, array: Any, row: Any) -> Any:
    """Start to load a row of a C-ordered array into the cache. It has no other effect, even for a row past the end."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        parts = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(
            context.cast(builder, arguments[1], row, types.intp), builder.extract_value(parts.strides, 0)
        )
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        hint = builder.module.declare_intrinsic(
            "llvm.prefetch", [pointer], ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        )
        to_read, to_keep, of_data = word(0), word(3), word(1)
        builder.call(hint, [builder.gep(builder.bitcast(parts.data, pointer), [offset]), to_read, to_keep, of_data])
        return context.get_dummy_value()

    return types.void(array, row), generate


prefetch: Any = intrinsic(_prefetch)
