"""A vectorizer's vocabulary: an index with a column number for each n-gram that is a feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ngramkit.counting.counter import extend, unigram_index
from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.features.analyzer import Analyzer, Layout
from ngramkit.features.numbering import COLUMN, number_features, widths
from ngramkit.reading.batch import LENIENT, Batch
from ngramkit.runtime.addresses import Addresses
from ngramkit.runtime.arrays import I64, U8, U32, Table
from ngramkit.runtime.threads import slices
from ngramkit.storage.archive import Archive, require
from ngramkit.text.vocabulary import RESERVED, STOP, Vocabulary, Words


@dataclass(frozen=True)
class Columns:
    layout: Layout
    vocabulary: Vocabulary
    index: NgramIndex
    size: int

    @classmethod
    def of_names(
        cls, names: Sequence[str], numbers: I64, analyzer: Analyzer, threads: int | None
    ) -> "Columns":
        """Each name in the column of its number. One that the analyzer cannot give has no slot."""
        order, vocabulary = analyzer.layout.longest, Vocabulary()
        tokens, lengths = analyzer.split(names)
        ids = vocabulary.add(Words.of(Batch.of_strings(tokens, errors=LENIENT)))
        possible = lengths <= order
        possible[np.repeat(np.arange(len(names)), lengths)[ids == STOP]] = False
        table = np.zeros((len(names), order), np.uint32)
        table[np.arange(order) < (lengths * possible)[:, None]] = ids[np.repeat(possible, lengths)]
        index = indexed(table, len(vocabulary), threads)[0]
        chosen = analyzer.features_among(index, vocabulary)
        for level, flags in zip(index.levels, chosen, strict=True):
            own = level[:-1, COLUMN]
            own[:] = np.where(flags & (own != ABSENT), numbers.take(own, mode="clip"), ABSENT)
        return cls(analyzer.layout, vocabulary, index, len(names))

    @classmethod
    def union(cls, parts: Sequence["Columns"], threads: int | None) -> tuple["Columns", U32]:
        """All their features in the order of their names, and where each part's went, in turn."""
        vocabulary = Vocabulary()
        table = np.concatenate(
            [vocabulary.add(one.vocabulary.words())[one.table()] for one in parts]
        )
        index, slots, lengths = indexed(table, len(vocabulary), threads)
        chosen = [level[:-1, COLUMN] != ABSENT for level in index.levels]
        size = number_features(index, vocabulary, chosen, threads)
        for n, level in enumerate(index.levels, 1):
            slots[lengths == n] = level[slots[lengths == n], COLUMN]
        return cls(parts[0].layout, vocabulary, index, size), slots

    def subset(self, columns: I64, threads: int | None) -> "Columns":
        """Only these, numbered anew."""
        table, used = self.table(columns), np.zeros(len(self.vocabulary), bool)
        used[table], used[: len(RESERVED)] = True, False
        vocabulary, new_ids = self.vocabulary.subset(np.flatnonzero(used).astype(np.uint32))
        index = indexed(new_ids[table], len(vocabulary), threads)[0]
        return Columns(self.layout, vocabulary, index, len(columns))

    def table(self, columns: I64 | U32 | None = None) -> Table:
        """The tokens of these columns, or of all: a row each, filled up with STOP."""
        lengths, slots = self._places
        if columns is not None:
            lengths, slots = lengths[columns], slots[columns]
        table = np.zeros((len(slots), self.index.order), np.uint32)
        for n in range(1, self.index.order + 1):
            rows = np.flatnonzero(lengths == n)
            if len(rows) > self.index.slots(n) // 16:
                everything = np.arange(self.index.slots(n), dtype=np.uint32)
                table[rows, :n] = self.index.rows(n, everything)[slots[rows]]
            else:
                rows = rows[slots[rows].argsort()]
                table[rows, :n] = self.index.rows(n, slots[rows])
        return table

    def names(self, columns: I64 | U32 | None = None) -> list[str]:
        table, joiner = self.table(columns), self.layout.joiner or ""
        parts = (self.vocabulary.joined(table[part], joiner) for part in slices(len(table)))
        return list(chain.from_iterable(part.strings() for part in parts))

    @property
    def lengths(self) -> U8:
        """Each column's number of tokens."""
        return self._places[0]

    @cached_property
    def levels(self) -> Addresses:
        return Addresses(self.index.levels)

    @cached_property
    def _places(self) -> tuple[U8, U32]:
        lengths, slots = np.zeros(self.size, np.uint8), np.zeros(self.size, np.uint32)
        for n, level in enumerate(self.index.levels, 1):
            filled = np.flatnonzero(level[:-1, COLUMN] != ABSENT)
            columns = level[filled, COLUMN]
            lengths[columns], slots[columns] = n, filled
        return lengths, slots

    def to_archive(self) -> Archive:
        arrays = self.vocabulary.to_arrays() | self.index.to_arrays()
        return Archive("columns", {"layout": self.layout, "size": self.size}, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> "Columns":
        layout, size = Layout(*archive.settings["layout"]), archive.settings["size"]
        require(all(type(one) is int for one in (size, *layout[:2])), "a size is no number")
        require(layout.shortest <= layout.longest, "the orders are out of order")
        require(0 < layout.longest <= len(archive.arrays), "the order is out of range")
        require(isinstance(layout.joiner, str | None), "the joiner is no string")
        vocabulary = Vocabulary.from_archive(archive, LENIENT)
        index = NgramIndex.from_archive(archive, len(vocabulary), widths(layout.longest))
        columns = np.concatenate([level[:-1, COLUMN] for level in index.levels])
        columns = columns[columns != ABSENT]
        require(len(columns) == size and (columns < size).all(), "a column is out of range")
        return cls(layout, vocabulary, index, size)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_archive, (self.to_archive(),)


def indexed(table: Table, words: int, threads: int | None) -> tuple[NgramIndex, U32, I64]:
    """An index in which each row of tokens has its number; and each row's slot and length."""
    level_widths, lengths = widths(table.shape[1]), np.count_nonzero(table, axis=1)
    index, slots = unigram_index(words, level_widths[0]), table[:, 0].copy()
    for n, width in enumerate(level_widths, 1):
        if n > 1:
            rows = np.flatnonzero(lengths >= n)
            extend(index, slots[rows], table[rows, n - 1], width, threads)
            slots[rows] = index.children(n, slots[rows], table[rows, n - 1])
        rows = np.flatnonzero(lengths == n)
        index.levels[-1][:, COLUMN] = ABSENT
        index.levels[-1][slots[rows], COLUMN] = rows
    return index, slots, lengths
