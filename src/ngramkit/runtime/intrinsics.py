"""Single machine operations that Numba does not offer, as portable LLVM instructions.

Those that read memory honour NUMBA_BOUNDSCHECK. They assume a little-endian machine.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_BYTES_64 = ir.VectorType(_I8, 64)

_Emit = Callable[[Any, Any, Any, Any], Any]


def operation(result: Any, *parameters: Any) -> Callable[[_Emit], Callable[..., Any]]:
    """Make an intrinsic of a function that emits its code. A parameter of None takes any array."""

    def define(emit: _Emit) -> Callable[..., Any]:
        def typed(*given: Any) -> Any:
            wanted = (kind or actual for kind, actual in zip(parameters, given, strict=True))
            return result(*wanted), emit

        # Numba reads the number of arguments from the Python signature.
        by_arity = [
            lambda _: typed(),
            lambda _, a: typed(a),
            lambda _, a, b: typed(a, b),
            lambda _, a, b, c: typed(a, b, c),
            lambda _, a, b, c, d: typed(a, b, c, d),
        ]
        defined: Callable[..., Any] = intrinsic(by_arity[len(parameters)])
        return defined

    return define


def _integer(result: Any, *parameters: Any) -> Callable[[_Emit], Callable[..., int]]:
    """`operation`, for mypy to know that the result is a whole number."""
    return operation(result, *parameters)


def _pointer(context: Any, builder: Any, signature: Any, args: Any, kind: Any, size: int) -> Any:
    """Point at `size` bytes of the byte array `args[0]`, from `args[1]` on."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if numba.config.BOUNDSCHECK:
        for index in (args[1], builder.add(args[1], _I64(size - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer())


@_integer(types.uint64, None, types.int64)
def load_8_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(text, at): `text[at : at + 8]` as one number."""
    return builder.load(_pointer(context, builder, signature, args, _I64, 8), align=1)


@operation(types.void, None, types.int64, types.uint64)
def store_8_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(text, at, number): the reverse of `load_8_bytes`."""
    builder.store(args[2], _pointer(context, builder, signature, args, _I64, 8), align=1)
    return context.get_dummy_value()


@_integer(types.uint64, None, types.int64, types.uint8, types.uint8)
def bytes_between(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(text, at, low, high): bit i tells whether `low <= text[at + i] <= high`, for 64 bytes."""

    def repeated(byte: Any) -> Any:
        first = builder.insert_element(_BYTES_64(ir.Undefined), byte, _I32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_I32, 64)(None))

    block = builder.load(_pointer(context, builder, signature, args, _BYTES_64, 64), align=1)
    above_low = builder.sub(block, repeated(args[2]))
    within = builder.icmp_unsigned("<=", above_low, repeated(builder.sub(args[3], args[2])))
    return builder.bitcast(within, _I64)


@_integer(types.int64, types.uint64)
def lowest_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(bits): the position of the lowest set bit, or 64."""
    return builder.cttz(args[0], cgutils.false_bit)


@_integer(types.int64, types.uint64)
def count_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(bits): how many are set."""
    return builder.ctpop(args[0])


@operation(types.float32, types.uint32)
def as_float(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(cell): the float32 with the same bits."""
    return builder.bitcast(args[0], ir.FloatType())


@operation(types.void, None, types.int64)
def prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(array, row): start loading `array[row]` into the cache. Any row is safe, even outside."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    offset = builder.mul(args[1], builder.extract_value(array.strides, 0))
    address = cgutils.pointer_add(builder, array.data, offset, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _I32(0), _I32(3), _I32(1)])  # read, keep, data
    return context.get_dummy_value()


@operation(types.Array(types.uint8, 1, "C", readonly=True), None)
def as_array(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(data): a `bytes` argument as an array, which Numba lays out in the same way."""
    return args[0]


STACK_ARRAY_SIZE = 128


@operation(types.Array(types.uint64, 1, "C"))
def stack_array(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(): STACK_ARRAY_SIZE uninitialised numbers that last until the kernel returns."""
    array = context.make_array(signature.return_type)(context, builder)
    data = cgutils.alloca_once(builder, _I64, size=STACK_ARRAY_SIZE)
    populate_array(array, data, [_I64(STACK_ARRAY_SIZE)], [_I64(8)], itemsize=8, meminfo=None)
    return array._getvalue()


@_integer(types.int64, types.uint64)
def leading_zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(bits): how many are clear above the highest set one, or 64."""
    return builder.ctlz(args[0], cgutils.false_bit)
