"""The buffers that one thread reuses from batch to batch."""

import numpy as np

from ngramkit.reading.batch import BATCH_BYTES, PADDING_BYTES
from ngramkit.runtime.threads import PerThread
from ngramkit.text.scanner import Planes, Spans

_SMALLEST, _LARGEST_KEPT = 1 << 12, 4 * BATCH_BYTES


class Workspace:
    """Room for the worst case of a token per byte. Pages that are never touched cost nothing."""

    def __init__(self, size: int) -> None:
        self.size = size
        room = size + PADDING_BYTES
        self.planes = Planes(*(np.empty(room // 64 + 1, np.uint64) for _ in Planes._fields))
        self.spans = Spans(*(np.empty(room, np.uint32) for _ in Spans._fields))
        self.ids, self.gaps = np.empty(room, np.uint32), np.empty(room, np.uint32)


_kept = PerThread(lambda: Workspace(_SMALLEST))


def workspace(size: int) -> Workspace:
    """Buffers for `size` bytes of text. The thread's next call may hand them out again."""
    if size > _LARGEST_KEPT:
        return Workspace(size)
    if size > _kept.value.size:
        _kept.value = Workspace(size + size // 2)
    return _kept.value
