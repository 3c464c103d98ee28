"""Eight float32 numbers that kernels work on at once, as a portable LLVM vector."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from ngramkit.runtime.intrinsics import operation

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("ngramkit lanes")


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if numba.config.BOUNDSCHECK:
        for index in (args[1], builder.add(args[1], args[1].type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [args[1]]), _VECTOR.as_pointer())


@operation(_LANES, None, types.int64)
def load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(array, at): `array[at : at + 8]`."""
    return builder.load(_pointer(context, builder, signature, args), align=4)


@operation(types.void, None, types.int64, _LANES)
def store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """(array, at, lanes): the reverse of `load`."""
    builder.store(args[2], _pointer(context, builder, signature, args), align=4)
    return context.get_dummy_value()


@operation(_LANES)
def zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """()."""
    return _VECTOR(None)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    define = operation(_LANES, _LANES, _LANES)
    return define(lambda _context, builder, _signature, args: getattr(builder, instruction)(*args))


add, multiply = _arithmetic("fadd"), _arithmetic("fmul")
