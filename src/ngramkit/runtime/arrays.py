"""The argument types of kernels. A kernel's annotations are its one compiled signature.

Arrays are contiguous and read-only, so that mapped files need no second compilation. `Out[...]`
marks one that the kernel writes to.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from numba import types
from numpy.typing import NDArray

_T = TypeVar("_T")

WRITABLE = "writable"
Out = Annotated[_T, WRITABLE]

U8 = Annotated[NDArray[np.uint8], types.Array(types.uint8, 1, "C", readonly=True)]
U32 = Annotated[NDArray[np.uint32], types.Array(types.uint32, 1, "C", readonly=True)]
U64 = Annotated[NDArray[np.uint64], types.Array(types.uint64, 1, "C", readonly=True)]
I64 = Annotated[NDArray[np.int64], types.Array(types.int64, 1, "C", readonly=True)]
F32 = Annotated[NDArray[np.float32], types.Array(types.float32, 1, "C", readonly=True)]
F64 = Annotated[NDArray[np.float64], types.Array(types.float64, 1, "C", readonly=True)]
Flags = Annotated[NDArray[np.bool_], types.Array(types.boolean, 1, "C", readonly=True)]
I64x2 = Annotated[NDArray[np.int64], types.Array(types.int64, 2, "C", readonly=True)]
Table = Annotated[NDArray[np.uint32], types.Array(types.uint32, 2, "C", readonly=True)]

# Numba turns `uint64 + 1` into a float, so bit masks and hashes mix only with other `Bits`.
Bits = Annotated[int, types.uint64]

# Casts for kernels. An unsigned index also spares Numba's check for a negative one.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], Bits], np.uint64)
