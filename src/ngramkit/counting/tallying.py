"""Tally each n-gram's occurrences by label and by text, while the counter has them together."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.tallies import Tallies
from ngramkit.runtime.arrays import F64, I64, U32, U64, Out, signed, unsigned
from ngramkit.runtime.growing import GrowingArray
from ngramkit.runtime.intrinsics import count_bits, prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import TASK_SIZE, PerThread

_LOOKAHEAD, _HALF, _LAST_BIT = unsigned(32), unsigned(32), unsigned(31)
_ITEMS_PER_STEP = 256  # whose texts and labels are looked up together


class _Rows(NamedTuple):
    slots: Out[U32]
    labels: Out[U32]
    counts: Out[U32]
    documents: Out[U32]
    sums: Out[F64]  # row after row


class Tallying(NamedTuple):
    """What to tally, besides the counts by label."""

    orders: range
    documents: bool = False
    each_time: bool = False  # whether a text adds its values for every occurrence, or once


class Notes(NamedTuple):
    """What is known of each text."""

    tallying: Tallying
    labels: U32
    values: F64  # a column for each sum


class Tallier:
    """Any thread may `tally` a partition's level, and one thread `append`s them in order."""

    def __init__(self, text_ends: I64, notes: Notes) -> None:
        tallying, text_labels, values = notes
        self._orders, self._each_time = tallying.orders, tallying.each_time
        self._documents, self._width = int(tallying.documents), values.shape[1]
        filled = np.diff(text_ends, prepend=0) > 0  # Only texts with tokens get numbers.
        self._labels, self._values = text_labels[filled], values[filled].ravel()
        labels, most = int(text_labels.max(initial=0)) + 1, int(text_ends[-1:].sum())
        self._texts = np.zeros(most // 32 + 1, np.uint64)
        _mark_texts(text_ends[filled], self._texts)

        self._scratch = PerThread(partial(_Scratch, labels, self._width))  # with no cycle to self
        self._kept = {
            n: (
                GrowingArray(capacity=most),
                GrowingArray(capacity=most, kind=np.min_scalar_type(labels - 1)),
                GrowingArray(capacity=most),
                GrowingArray(self._documents, capacity=most),
                GrowingArray(self._width, kind=np.float64),
            )
            for n in self._orders
        }

    def tally(self, n: int, positions: U32, counts: U32) -> Tallies | None:
        """Slot after slot has `counts` of the `positions`, which ascend within it."""
        if n not in self._orders:
            return None
        scratch = self._scratch.value
        out = scratch.rows(min(len(positions), len(counts) * len(scratch.row_of_label)))
        size = _tally(positions, counts, self._texts, self._labels, self._values, self._width,
                      self._each_time, scratch.row_of_label, scratch.texts, scratch.labels,
                      out)  # fmt: skip
        documents = out.documents[:size, None][:, : self._documents]
        sums = out.sums[: size * self._width].reshape(size, self._width)
        columns = out.slots[:size], out.labels[:size], out.counts[:size], documents, sums
        return Tallies._make(column.copy() for column in columns)

    def append(self, levels: list[Tallies | None], first_slots: list[int]) -> None:
        for n, (rows, first_slot) in enumerate(zip(levels, first_slots, strict=True), 1):
            if rows is not None:
                rows.slots[:] += first_slot
                columns: tuple[NDArray[Any], ...] = rows
                for kept, column in zip(self._kept[n], columns, strict=True):
                    kept.extend(len(column))[:] = column

    def result(self) -> dict[int, Tallies]:
        return {n: Tallies(*(kept.array for kept in arrays)) for n, arrays in self._kept.items()}


class _Scratch:
    def __init__(self, labels: int, width: int) -> None:
        self.row_of_label = np.zeros(labels, np.uint32)
        self.texts, self.labels = np.empty((2, _ITEMS_PER_STEP), np.uint32)
        self._width, self._rows = width, self._allocate(0, width)

    def rows(self, size: int) -> _Rows:
        if size >= len(self._rows.slots):
            self._rows = self._allocate(max(size + 1, 2 * TASK_SIZE), self._width)
        return self._rows

    @staticmethod
    def _allocate(size: int, width: int) -> _Rows:
        slots, labels, counts, documents = np.zeros((4, size), np.uint32)
        return _Rows(slots, labels, counts, documents, np.empty(size * width))


@kernel
def _mark_texts(text_ends: I64, texts: Out[U64]) -> None:
    """For each 32 positions: a bit where a text starts, and above those the earlier such bits."""
    for text in range(len(text_ends) - 1):
        texts[text_ends[text] >> 5] |= unsigned(1) << unsigned(text_ends[text] & 31)
    earlier = unsigned(0)
    for block in range(len(texts)):
        starts = unsigned(count_bits(texts[block]))
        texts[block] |= earlier << _HALF
        earlier += starts


@kernel
def _tally(
    positions: U32,
    counts: U32,
    text_marks: U64,
    text_labels: U32,
    values: F64,
    width: int,
    each_time: bool,
    row_of_label: Out[U32],  # the label's latest row, or any number
    texts: Out[U32],
    labels: Out[U32],
    out: _Rows,
) -> int:
    """Return the number of rows."""
    slot = last_text = signed(-1)
    rows = first_row = left = signed(0)
    last = unsigned(len(positions) - 1)
    for start in range(0, len(positions), _ITEMS_PER_STEP):
        step = unsigned(min(len(positions) - start, _ITEMS_PER_STEP))
        for i in range(step):
            at = unsigned(start) + i
            prefetch(text_marks, positions[min(at + _LOOKAHEAD, last)] >> 5)
            marks, bit = text_marks[positions[at] >> 5], unsigned(positions[at]) & _LAST_BIT
            texts[i] = signed(marks >> _HALF) + count_bits(marks << (_HALF + _LAST_BIT - bit))
            prefetch(text_labels, texts[i])
        for i in range(step):
            labels[i] = text_labels[texts[i]]
        for i in range(step):
            while left == 0:
                slot, first_row, last_text = slot + 1, rows, -1
                left = signed(counts[unsigned(slot)])
            left -= 1
            label, text = labels[i], signed(texts[i])
            row = unsigned(row_of_label[label])
            if not (first_row <= signed(row) < rows and out.labels[row] == label):
                row_of_label[label] = row = unsigned(rows)
                out.slots[row], out.labels[row] = slot, label
                out.counts[row] = out.documents[row] = 0
                for column in range(width):
                    out.sums[rows * width + column] = 0
                rows += 1
            out.counts[row] += 1
            out.documents[row] += text != last_text
            if width and (each_time or text != last_text):
                for column in range(width):
                    out.sums[signed(row) * width + column] += values[text * width + column]
            last_text = text
    return rows
