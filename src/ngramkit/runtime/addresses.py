"""Hand many arrays to a kernel as one table of addresses.

Numba would compile anew for each length of a tuple, and it takes longer to unpack a dozen
arguments than to score a short sentence.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray


class Addresses:
    """Keeps the arrays alive for as long as `table` may be used."""

    def __init__(self, arrays: Iterable[NDArray[Any]]) -> None:
        self._arrays = list(arrays)
        rows = [(array.ctypes.data, len(array), array.shape[-1]) for array in self._arrays]
        self.table = np.array(rows, np.int64)


def _view(result: Any, table: Any, *more: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entries = context.make_array(table)(context, builder, args[0]).data
        first = builder.mul(args[1], args[1].type(3))
        address, *shape = (
            builder.load(builder.gep(entries, [builder.add(first, first.type(column))]))
            for column in range(1 + result.ndim)
        )
        view = context.make_array(result)(context, builder)
        item = first.type(result.dtype.bitwidth // 8)
        strides = [item] if result.ndim == 1 else [builder.mul(shape[1], item), item]
        data = builder.inttoptr(address, view.data.type)
        populate_array(view, data, shape, strides, item, meminfo=None)
        return view._getvalue()

    return result(table, types.int64, *more), emit


@intrinsic  # type: ignore[untyped-decorator]
def array_at(_: Any, table: Any, number: Any, dtype: Any) -> Any:
    """In a kernel, `array_at(table, number, dtype)` is that one-dimensional array."""
    return _view(types.Array(dtype.instance_type, 1, "C"), table, dtype)


@intrinsic  # type: ignore[untyped-decorator]
def table_at(_: Any, table: Any, number: Any) -> Any:
    """In a kernel, `table_at(table, number)` is that two-dimensional array of uint32."""
    return _view(types.Array(types.uint32, 2, "C"), table)
