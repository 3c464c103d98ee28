"""Which features each text holds, and the two products of that matrix with a table of numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.features.rows import Rows
from ngramkit.runtime import lanes
from ngramkit.runtime.arrays import F32, I64, U32, I64x2, Out, signed, unsigned
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.lanes import LANES
from ngramkit.runtime.threads import slices

_ENTRIES_PER_CALL = 1 << 24  # Ctrl-C is noticed between calls.


class Incidence(NamedTuple):
    """Of the kind k (words, say), text i has `features[starts[k, i] : starts[k, i + 1]]`."""

    features: U32
    starts: I64x2

    @classmethod
    def of(cls, kinds: Sequence[list[Rows]], sizes: Sequence[int]) -> "Incidence":
        """Each kind's features are numbered after those of the last. The lists are used up."""
        texts = sum(len(rows.lengths) for rows in kinds[0])
        at = sum(len(rows.columns) for parts in kinds for rows in parts)
        features, starts = np.empty(at, np.uint32), np.empty((len(kinds), texts + 1), np.int64)
        for kind in reversed(range(len(kinds))):
            starts[kind, -1], text = at, texts
            while kinds[kind]:
                rows = kinds[kind].pop()
                at, text = at - len(rows.columns), text - len(rows.lengths)
                np.add(rows.columns, sum(sizes[:kind]), out=features[at : at + len(rows.columns)])
                starts[kind, text : text + len(rows.lengths)] = rows.starts[:-1] + at
        return cls(features, starts)

    @property
    def texts(self) -> int:
        return len(self.starts[0]) - 1

    def in_steps(self, texts: I64) -> list[slice]:
        return slices(len(texts), 1 + _ENTRIES_PER_CALL * self.texts // (len(self.features) + 1))

    def sums(self, texts: I64, table: F32, width: int) -> F32:
        """By text and kind, the sum of its features' rows. The flat table has LANES to spare."""
        out = np.empty((len(texts), len(self.starts), -(-width // LANES) * LANES), np.float32)
        for part in self.in_steps(texts):
            _gather(*self, texts[part], table, width, out[part].reshape(-1))
        return out[:, :, :width]

    def spread(self, texts: I64, amounts: F32, table: Out[F32]) -> None:
        """Add each text's row of 2 × LANES amounts to the row of each of its features."""
        for part in self.in_steps(texts):
            _spread(*self, texts[part], amounts[part].reshape(-1), table)


@inlined
def sum_into(
    features: U32, first: int, last: int, table: F32, width: int, out: Out[F32], at: int
) -> None:
    """The first LANES numbers of the rows of `features[first:last]`, added up."""
    even = odd = lanes.zeros()  # Two sums, since each addition waits for the last.
    for pair in range((last - first) >> 1):
        even = lanes.add(even, lanes.load(table, features[unsigned(first + 2 * pair)] * width))
        odd = lanes.add(odd, lanes.load(table, features[unsigned(first + 2 * pair + 1)] * width))
    if (last - first) & 1:
        even = lanes.add(even, lanes.load(table, features[last - 1] * width))
    lanes.store(out, at, lanes.add(even, odd))


@kernel
def _gather(
    features: U32, starts: I64x2, texts: I64, table: F32, width: int, out: Out[F32]
) -> None:
    at = signed(0)
    for i in range(len(texts)):
        for kind in range(len(starts)):
            first, last = starts[kind, texts[i]], starts[kind, texts[i] + 1]
            for lane in range(0, width, LANES):
                sum_into(features, first, last, table[lane:], width, out, at)
                at += LANES


@kernel
def _spread(features: U32, starts: I64x2, texts: I64, amounts: F32, table: Out[F32]) -> None:
    for i in range(len(texts)):
        left, right = lanes.load(amounts, 2 * LANES * i), lanes.load(amounts, LANES * (2 * i + 1))
        for kind in range(len(starts)):
            for entry in range(starts[kind, texts[i]], starts[kind, texts[i] + 1]):
                at = features[unsigned(entry)] * 2 * LANES
                lanes.store(table, at, lanes.add(lanes.load(table, at), left))
                lanes.store(table, at + LANES, lanes.add(lanes.load(table, at + LANES), right))
