"""The two steps of a sift that the compiler does not vectorise by itself, as portable LLVM vectors.

Both take contiguous float64 arrays, check no bounds, and reach a whole vector past `start`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
WORD = 64


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(ir.DoubleType(), lanes).as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(ir.DoubleType(), LANES), None)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, LANES)(None))


@intrinsic
def greater_bits(_typing: Any, samples: Any, start: Any, other_start: Any) -> Any:
    """A word whose bit i says that samples[start + i] > samples[other_start + i]."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, *starts = arguments
        left, right = (
            builder.load(_vector_at(context, builder, samples, array, at, WORD), align=8)
            for at in starts
        )
        return builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(WORD))

    return types.uint64(samples, types.intp, types.intp), generate


@intrinsic
def subtract_cubic(
    _typing: Any, source: Any, target: Any, start: Any, offset: Any, cubic: Any
) -> Any:
    """target[start + i] = source[start + i] − cubic(offset + i) in each lane i.

    `cubic` is a tuple of coefficients, the highest power's first.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        source_array, target_array, at, first_step, coefficients = arguments
        lanes = ir.VectorType(ir.DoubleType(), LANES)([float(lane) for lane in range(LANES)])
        steps = builder.fadd(_repeated(builder, first_step), lanes)
        value, *others = (
            _repeated(builder, coefficient)
            for coefficient in cgutils.unpack_tuple(builder, coefficients)
        )
        for coefficient in others:
            product = builder.fmul(value, steps, flags=["contract"])
            value = builder.fadd(product, coefficient, flags=["contract"])
        old = builder.load(_vector_at(context, builder, source, source_array, at, LANES), align=8)
        place = _vector_at(context, builder, target, target_array, at, LANES)
        builder.store(builder.fsub(old, value), place, align=8)
        return context.get_dummy_value()

    return types.void(source, target, types.intp, types.float64, cubic), generate
