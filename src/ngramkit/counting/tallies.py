"""Figures for each pair of an n-gram and a label, as sparse rows over one shared index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngramkit.runtime.arrays import F64, I64, U32
from ngramkit.runtime.paging import drop_pages, in_parts
from ngramkit.runtime.threads import packed, slices
from ngramkit.storage.archive import Archive, Arrays, Deferred, require

_SLOT_BITS = 32
_ROWS_AT_ONCE, _PASSES = 1 << 20, 32


class Tallies(NamedTuple):
    """The rows of one order, by ascending slot. Texts without labels all have label 0."""

    slots: U32
    labels: NDArray[Any]
    counts: NDArray[Any]
    # These have a row each, and no columns where they were not asked for.
    documents: NDArray[Any]  # one column: the texts that hold the n-gram
    sums: F64  # a column for each of the texts' values, added up over those texts

    @classmethod
    def of_totals(cls, counts: NDArray[Any], part: slice) -> "Tallies":
        slots = np.arange(part.start, part.stop, dtype=np.uint32)
        nothing = np.empty((len(slots), 0))
        return cls(slots, np.zeros(len(slots), np.uint8), counts[part], nothing, nothing)

    @classmethod
    def empty(cls, documents: bool, sums: int) -> "Tallies":
        none = np.empty(0, np.uint32)
        return cls(none, none, none, np.empty((0, int(documents)), np.uint32), np.empty((0, sums)))

    @classmethod
    def joined(cls, parts: Sequence["Tallies"]) -> "Tallies":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: NDArray[Any] | slice) -> "Tallies":
        return Tallies._make(column[rows] for column in self)

    def added_up(self) -> "Tallies":
        """From rows in any order, to one row for each pair."""
        keys = (self.slots.astype(np.uint64) << np.uint64(_SLOT_BITS)) | self.labels.astype(
            np.uint64
        )
        order = keys.argsort(kind="stable")
        rows, firsts = self.take(order), np.unique(keys[order], return_index=True)[1]
        totals = (
            np.add.reduceat(column, firsts, dtype=kind)
            for column, kind in zip(rows[2:], (np.int64, np.int64, np.float64), strict=True)
        )
        return Tallies(rows.slots[firsts], rows.labels[firsts], *totals)

    def of_slot(self, slot: int) -> "Tallies":
        bounds = self.slots.searchsorted(np.array([slot, slot + 1], np.uint32))
        return self.take(slice(*bounds))

    def to_arrays(self, n: int, decimals: Iterable[int | None]) -> Arrays:
        """A file has the rows by label, and then by slot."""

        def deferred(kind: DTypeLike, column: NDArray[Any], pick: Callable[[I64], Any]) -> Deferred:
            return Deferred(np.dtype(kind), column.shape, lambda: map(pick, self._by_label()))

        def keys(rows: I64) -> I64:
            return (self.labels[rows].astype(np.int64) << _SLOT_BITS) | self.slots[rows]

        def sums(rows: I64) -> F64:
            """Without the noise of adding in binary, which depends on the order."""
            pairs = zip(self.sums[rows].T, decimals, strict=True)
            return np.column_stack(
                [own if at is None else own.round(at) + 0.0 for own, at in pairs]
            )

        arrays = {f"label_keys{n}": deferred(np.int64, self.slots, keys)}
        for name, kind in ("counts", np.int64), ("documents", np.int64), ("sums", np.float64):
            if (column := getattr(self, name)).shape[1:] != (0,):
                arrays[f"label_{name}{n}"] = deferred(
                    kind, column, sums if name == "sums" else column.__getitem__
                )
        return arrays

    def _by_label(self) -> Iterator[I64]:
        """Row numbers. Each pass over the rows finds those of one large label or of some small."""
        parts = slices(len(self.slots), _ROWS_AT_ONCE)
        sizes = np.zeros(max((int(own.max()) for own in in_parts(self.labels)), default=0) + 1, int)
        for own in in_parts(self.labels):
            for part in slices(len(own), _ROWS_AT_ONCE):
                sizes += np.bincount(own[part], None, len(sizes))
        for group in packed(sizes, max(_ROWS_AT_ONCE, len(self.slots) // _PASSES)):
            found = (
                np.flatnonzero((own >= group.start) & (own < group.stop)) + part.start
                for part in parts
                for own in [self.labels[part]]
            )
            if group.stop - group.start > 1:
                rows = np.concatenate([np.empty(0, np.int64), *found])
                rows = rows[self.labels[rows].argsort(kind="stable")]
                found = (rows[part] for part in slices(len(rows), _ROWS_AT_ONCE))
            for rows in found:
                yield rows
                drop_pages(*self)

    @classmethod
    def from_archive(
        cls, archive: Archive, n: int, labels: int, slots: int, documents: bool, sums: int
    ) -> "Tallies":
        keys = archive.array(f"label_keys{n}", np.int64)

        def optional(name: str, kind: type[np.generic], width: int) -> NDArray[Any]:
            array = (
                archive.array(f"{name}{n}", kind, 2) if width else np.empty((len(keys), 0), kind)
            )
            require(array.shape == (len(keys), width), f"{name}{n} has the wrong shape")
            return array

        rows = cls(
            keys.astype(np.uint32),
            keys >> _SLOT_BITS,
            archive.array(f"label_counts{n}", np.int64),
            optional("label_documents", np.int64, documents),
            optional("label_sums", np.float64, sums),
        )
        require(len(keys) == len(rows.counts) and (keys[1:] > keys[:-1]).all(), "keys are unsorted")
        within = (keys >= 0) & (rows.labels < labels) & (rows.slots < slots)
        require(within.all(), "a label's counts are out of range")
        return rows.take(rows.slots.argsort(kind="stable"))
