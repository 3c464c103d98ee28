"""An array whose final size is not known in advance."""

import sys

import numpy as np

from ngramkit.runtime.arrays import U32

_SMALL, _RESERVED = 1 << 16, 1 << 25  # elements


class GrowingArray:
    """Pages cost nothing until touched, so it reserves plenty at once and seldom has to copy."""

    def __init__(self, *row_shape: int, at_most: int = sys.maxsize) -> None:
        self._at_most = at_most
        self._buffer = np.zeros((0, *row_shape), np.uint32)
        self.size = 0

    @property
    def array(self) -> U32:
        return self._buffer[: self.size]

    def extend(self, rows: int) -> U32:
        """Add rows of zeros, and return them."""
        start, self.size = self.size, self.size + rows
        if self.size > len(self._buffer):
            capacity = 2 * self.size if start else self.size
            if start and self.size > _SMALL:
                capacity = max(capacity, _RESERVED // self._buffer[0].size)
            larger = np.zeros((min(capacity, self._at_most), *self._buffer.shape[1:]), np.uint32)
            larger[:start] = self._buffer[:start]
            self._buffer = larger
        return self._buffer[start : self.size]
