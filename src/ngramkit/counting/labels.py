"""Counts for each label, as sparse rows over one shared index."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.errors import InputError
from ngramkit.reading.texts import is_missing, values_of
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.threads import run_all, slices
from ngramkit.storage.archive import Archive, Arrays, require
from ngramkit.text.corpus import Corpus
from ngramkit.text.vocabulary import STOP

Label = str | int | float | bool | None

_SLOT_BITS = 32


@dataclass(frozen=True)
class LabelCounts:
    """The counts of one order. A key is a label's number and a slot; keys are ascending."""

    keys: I64
    counts: I64

    @classmethod
    def of(cls, labels: I64, slots: U32, counts: I64 | None = None) -> "LabelCounts":
        """Add up the counts, or ones, of equal (label, slot) pairs."""
        keys = (labels << _SLOT_BITS) | slots
        if counts is None:
            return cls(*np.unique(keys, return_counts=True))
        keys, inverse = np.unique(keys, return_inverse=True)
        totals = np.zeros(len(keys), np.int64)
        np.add.at(totals, inverse, counts)
        return cls(keys, totals)

    @property
    def labels(self) -> I64:
        return self.keys >> _SLOT_BITS

    @property
    def slots(self) -> U32:
        return self.keys.astype(np.uint32)

    def get(self, label: int, slot: int) -> int:
        key = label << _SLOT_BITS | slot
        at = self.keys.searchsorted(key)
        return int(self.counts[at]) if at < len(self.keys) and self.keys[at] == key else 0

    def to_arrays(self, n: int) -> Arrays:
        return {f"label_keys{n}": self.keys, f"label_counts{n}": self.counts}

    @classmethod
    def from_archive(cls, archive: Archive, n: int, labels: int, slots: int) -> "LabelCounts":
        keys = archive.array(f"label_keys{n}", np.int64)
        read = cls(keys, archive.array(f"label_counts{n}", np.int64))
        require(len(keys) == len(read.counts) and (keys[1:] > keys[:-1]).all(), "keys are unsorted")
        within = (keys >= 0) & (read.labels < labels) & (read.slots < slots)
        require(within.all(), "a label's counts are out of range")
        return read


def number_labels(by: Iterable[Any]) -> tuple[list[Label], I64]:
    """The distinct labels in order of first appearance, and each entry's number among them."""
    if isinstance(by, str | bytes):
        raise TypeError("by takes a label for each text, not a column's name: pass the column")
    numbers: dict[Any, int] = {}
    values = (None if is_missing(label) else label for label in values_of(by))
    entries = np.fromiter((numbers.setdefault(label, len(numbers)) for label in values), np.int64)
    labels = [label.item() if isinstance(label, np.generic) else label for label in numbers]
    return [label if isinstance(label, Label) else str(label) for label in labels], entries


def count_by_label(
    corpus: Corpus, index: NgramIndex, text_labels: I64, wanted: range, threads: int | None
) -> dict[int, LabelCounts]:
    if len(text_labels) != len(corpus.text_ends):
        raise InputError(
            f"by has {len(text_labels):,} labels for {len(corpus.text_ends):,} texts; "
            "pass one label for each text"
        )
    labels = np.repeat(text_labels, np.diff(corpus.text_ends, prepend=0))
    slots = np.where(corpus.tokens == STOP, np.uint32(ABSENT), corpus.tokens)
    by_order = {}
    for n in range(1, wanted.stop):
        if n > 1:
            slots = _lengthen(index, n, slots, corpus.tokens, threads)
        if n in wanted:
            found = np.flatnonzero(slots != ABSENT)
            by_order[n] = LabelCounts.of(labels[found], slots[found])
    return by_order


def _lengthen(index: NgramIndex, n: int, slots: U32, tokens: U32, threads: int | None) -> U32:
    """From the slot of the (n-1)-gram that starts at each position, to that of the n-gram."""
    slots, last = slots[:-1], tokens[n - 1 :]
    run_all(
        lambda at: index.children(n, slots[at], last[at], slots[at]), slices(len(last)), threads
    )
    return slots
