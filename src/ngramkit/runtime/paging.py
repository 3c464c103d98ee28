"""Pass over a mapped file without keeping all of it in this process."""

import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.runtime.threads import slices

_PART_BYTES = 1 << 24


def mapping_of(array: object) -> mmap.mmap | None:
    """The read-only mapping that an array is a view of."""
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return array if isinstance(array, mmap.mmap) and memoryview(array).readonly else None


def drop_pages(*arrays: NDArray[Any]) -> None:
    """Let go of the files that the arrays are mapped from. Pages come back when they are read."""
    for array in arrays if hasattr(mmap, "MADV_DONTNEED") else ():
        if (pages := mapping_of(array)) is not None:
            pages.madvise(mmap.MADV_DONTNEED)


def in_parts(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Its rows, some megabytes at a time."""
    parts = slices(len(array), max(_PART_BYTES // max(array.strides[0], 1), 1))
    for part in parts:
        yield array[part]
        if len(parts) > 1:
            drop_pages(array)


def count_nonzero(array: NDArray[Any]) -> int:
    return sum(int(np.count_nonzero(part)) for part in in_parts(array))
