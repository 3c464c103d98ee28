"""An array whose final size is not known in advance."""

import os
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SMALL, _PLENTY = 1 << 16, 1 << 25  # rows


class GrowingArray:
    """Pages cost nothing until touched, so it reserves plenty at once and seldom has to copy."""

    def __init__(self, *row_shape: int, capacity: int = 0, kind: DTypeLike = np.uint32) -> None:
        self._buffer = np.zeros((capacity, *row_shape), kind)
        self.size = 0

    @property
    def array(self) -> NDArray[Any]:
        return self._buffer[: self.size]

    def extend(self, rows: int) -> NDArray[Any]:
        """Add rows of zeros, and return them."""
        start, self.size = self.size, self.size + rows
        if self.size > len(self._buffer):
            capacity = max(4 * self.size, _PLENTY if self.size > _SMALL else 0)
            if os.name == "nt":  # Windows sets memory aside for untouched pages too.
                capacity = 2 * self.size
            larger = np.zeros((capacity, *self._buffer.shape[1:]), self._buffer.dtype)
            larger[:start] = self._buffer[:start]
            self._buffer = larger
        return self._buffer[start : self.size]
