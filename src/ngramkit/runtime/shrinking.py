"""Arrays that give their memory back to the system, where the heap would keep it."""

import mmap
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_STEP = 1 << 21  # bytes: one large page
_WORTH_A_MAPPING = 1 << 15  # elements


def returnable(values: NDArray[Any], kind: DTypeLike) -> NDArray[Any]:
    """A copy in pages of its own."""
    if len(values) < _WORTH_A_MAPPING:
        return values.astype(kind)
    pages = mmap.mmap(-1, len(values) * np.dtype(kind).itemsize, access=mmap.ACCESS_COPY)
    copy = np.frombuffer(pages, kind)
    copy[:] = values
    return copy


class ShrinkingArray:
    def __init__(self, size: int) -> None:
        self._pages = mmap.mmap(-1, 4 * size + 1, access=mmap.ACCESS_COPY)
        self._released = 0
        self.array = np.frombuffer(self._pages, np.uint32, size)
        self._advise("MADV_HUGEPAGE", 0, 4 * size)  # as NumPy does for its own arrays

    def release(self, stop: int) -> None:
        """`array[:stop]` is no longer needed."""
        start, self._released = self._released, 4 * stop // _STEP * _STEP
        self._advise("MADV_DONTNEED", start, self._released - start)

    def _advise(self, advice: str, start: int, size: int) -> None:
        if size >= _STEP and hasattr(mmap, advice):
            with suppress(OSError):
                self._pages.madvise(getattr(mmap, advice), start, size)
