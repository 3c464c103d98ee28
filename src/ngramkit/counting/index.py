"""The index of n-grams: a trie whose lists of children are small hash tables.

`levels[k]` has a row, or slot, for each (k+1)-gram. Its first column is the n-gram's last token,
or STOP in an empty slot. Below the top level, the last column is the first slot of the row's block
of children in the next level; a closing row ends the last block. The columns between belong to the
index's owner. A unigram's slot is its token.

A child is found with about one cache miss, as in a hash table, and yet a context's children lie
together, as in a sorted trie. Everything under a range of first tokens is one range of slots in
each level, which is what makes partitions independent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.errors import FormatError
from ngramkit.runtime.arrays import I64, U32, Flags, Out, Table, signed, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.paging import count_nonzero
from ngramkit.runtime.threads import TASK_SIZE, run_all, slices
from ngramkit.storage.archive import Archive, Arrays, require
from ngramkit.text.vocabulary import STOP

MAX_ORDER = 32
ABSENT = MAX_SLOTS = (1 << 32) - 1
TOO_MANY = "an order has some 3 billion n-grams, the limit; use less text, or prune a model"

TOKEN = 0

# These two are part of the file format. A block of up to LISTED slots is a plain list.
LISTED = 4
_GOLDEN = 0x9E3779B1

_LOOKAHEAD = 16  # lookups between a prefetch and its use


@dataclass(frozen=True)
class NgramIndex:
    levels: list[Table]
    known_counts: list[int] | None = None  # of each order's n-grams

    @property
    def order(self) -> int:
        return len(self.levels)

    def slots(self, n: int) -> int:
        """How many slots the n-grams have, empty ones included."""
        return len(self.levels[n - 1]) - 1

    def count(self, n: int) -> int:
        return self.known_counts[n - 1] if self.known_counts else count_nonzero(self.tokens(n))

    def tokens(self, n: int) -> U32:
        """The last token of each slot's n-gram."""
        return self.levels[n - 1][:-1, TOKEN]

    def filled(self, n: int, part: slice | None = None) -> U32:
        """The slots that hold an n-gram."""
        part = part or slice(0, None)
        return np.flatnonzero(self.tokens(n)[part] != STOP).astype(np.uint32) + np.uint32(
            part.start
        )

    def children(self, n: int, parents: U32, tokens: U32, out: U32 | None = None) -> U32:
        """The slots of the n-grams that extend the `parents` by the `tokens`, or ABSENT."""
        slots = np.empty(len(parents), np.uint32) if out is None else out
        tokens = np.ascontiguousarray(tokens)
        _find_children(self.levels[n - 2], self.levels[n - 1], parents, tokens, slots)
        return slots

    def find(self, rows: Table) -> U32:
        """The slot of each row of token ids, or ABSENT."""
        slots = rows[:, 0].copy()
        for n in range(2, rows.shape[1] + 1):
            self.children(n, slots, rows[:, n - 1], out=slots)
        return slots

    def slot(self, tokens: Sequence[int]) -> int:
        """`find` for one n-gram."""
        slot = tokens[0]
        for upper, level, token in zip(self.levels, self.levels[1:], tokens[1:], strict=False):
            slot = _find_child(upper, level, slot, token)
        return slot

    def parents(self, n: int, slots: U32) -> U32:
        """For ascending slots of n-grams, the slots of their first n - 1 tokens."""
        parents = np.empty(len(slots), np.uint32)
        _find_parents(self.levels[n - 2], slots, parents)
        return parents

    def rows(self, n: int, slots: U32) -> Table:
        """The token ids of the n-grams in ascending slots."""
        rows = np.empty((len(slots), n), np.uint32)
        for length in range(n, 1, -1):
            rows[:, length - 1] = self.tokens(length)[slots]
            slots = self.parents(length, slots)
        rows[:, 0] = slots
        return rows

    def summed_by_parent(self, n: int, values: NDArray[Any]) -> I64:
        """For each n-gram, the sum of its children's `values`."""
        running = np.concatenate(([0], np.cumsum(values, dtype=np.int64)))
        return np.diff(running[self.levels[n - 1][:, -1]]).astype(np.int64, copy=False)

    def frequencies(
        self, n: int, counts: NDArray[Any], parents: U32, tokens: U32
    ) -> tuple[U32, I64, I64]:
        """`children`, and their counts, and the sums of those under their parents."""
        slots = self.children(n, parents, tokens)
        totals = np.append(self.summed_by_parent(n - 1, counts), 0)
        own = np.append(counts, 0).astype(np.int64).take(slots, mode="clip")
        return slots, own, totals.take(parents, mode="clip")

    def holding(self, first: Flags, anywhere: Flags) -> Iterator[Flags]:
        """For n = 1, 2, ...: which n-grams have a flagged token at their start, or anywhere."""
        found = first
        for n, level in enumerate(self.levels, 1):
            found = found | anywhere[self.tokens(n)]
            yield found
            if n < self.order:
                found = np.repeat(found, np.diff(level[:, -1]))

    def suffixes(self, threads: int | None) -> Iterator[U32]:
        """For n = 2, 3, ...: the slot of each n-gram without its first token.

        An empty slot gets the closing row of the level, or STOP if that is the unigrams'.
        """
        links = np.empty(0, np.uint32)
        for n in range(2, self.order + 1):
            links = self._suffixes(n, links, threads) if n > 2 else self.tokens(2).copy()
            yield links

    def check_suffixes(self, n: int, links: U32) -> None:
        """For those who follow the links without looking. Only a damaged file can fail."""
        if ((links == self.slots(n - 1)) & (self.tokens(n) != STOP)).any():
            raise FormatError("an n-gram lacks its suffix, so the file was damaged; make it again")

    def _suffixes(self, n: int, shorter: U32, threads: int | None) -> U32:
        links = np.empty(self.slots(n), np.uint32)

        def link(part: slice) -> None:
            parents = self.parents(n, np.arange(part.start, part.stop, dtype=np.uint32))
            found = self.children(n - 1, shorter.take(parents), self.tokens(n)[part], links[part])
            np.minimum(found, self.slots(n - 1), out=found)

        run_all(link, slices(len(links)), threads)
        return links

    def to_arrays(self) -> Arrays:
        return {f"level{n}": level for n, level in enumerate(self.levels, 1)}

    @classmethod
    def from_archive(cls, archive: Archive, words: int, widths: list[int]) -> "NgramIndex":
        require(1 <= len(widths) <= MAX_ORDER, "the order is out of range")
        index = cls([archive.array(f"level{n + 1}", np.uint32, 2) for n in range(len(widths))])
        require([level.shape[1] for level in index.levels] == widths, "a level has the wrong shape")
        require(index.slots(1) == words and all(map(len, index.levels)), "n-grams are missing")
        require(np.array_equal(index.tokens(1), np.arange(words)), "the unigrams are out of order")

        def check(n: int) -> None:
            below = index.slots(n + 1) if n < index.order else -1
            require(_is_sound(index.levels[n - 1], words, below), f"the {n}-grams are malformed")

        run_all(check, range(index.order, 0, -1), None)
        return index


def families(contexts: Table) -> list[slice]:
    """Ranges of a level's slots, each with about a task's worth of children."""
    marks = np.arange(TASK_SIZE, int(contexts[-1, -1]), TASK_SIZE, dtype=np.uint32)
    bounds = [0, *NgramIndex([contexts]).parents(2, marks).tolist(), len(contexts) - 1]
    return [slice(a, b) for a, b in pairwise(bounds) if a < b]


def level_widths(order: int) -> list[int]:
    """Of an index with no columns but its own."""
    return [2] * (order - 1) + [1]


@inlined
def block_size(children: int) -> int:
    """The slots that a block needs. A third stays empty, to keep searches short."""
    return children if children <= LISTED else children + (children >> 1)


def most_slots(items: int) -> int:
    """Room for the blocks of so many items, should all be distinct, and for a closing row."""
    return items + items // 2 + 1


@inlined
def home(token: int, size: int) -> int:
    """Where in a block the search for a token starts."""
    spread = unsigned((token * _GOLDEN) & 0xFFFFFFFF) * unsigned(size)
    return signed(spread >> unsigned(32)) if size > LISTED else 0


@inlined
def block_of(level: Table, slot: int) -> tuple[int, int]:
    """The first slot and the size of a row's block of children."""
    column = unsigned(level.shape[1] - 1)
    first = signed(level[unsigned(slot), column])
    return first, signed(level[unsigned(slot + 1), column]) - first


@inlined
def prefetch_search(level: Table, first: int, size: int, token: int) -> None:
    """Load what `search` will most likely read, which often reaches into a second cache line."""
    at = first + home(token, size)
    prefetch(level, at)
    prefetch(level, at + min(size, 4))


@inlined
def search(level: Table, first: int, size: int, token: int) -> int:
    """The token's slot in a block, or ABSENT."""
    at = home(token, size)
    for _ in range(size):
        held = level[unsigned(first + at), TOKEN]
        if held == STOP:
            break
        if held == token:
            return first + at
        at = at + 1 if at + 1 < size else 0
    return ABSENT


@inlined
def _child(upper: Table, level: Table, parent: int, token: int) -> int:
    if parent >= len(upper) - 1:  # ABSENT, or the closing row
        return ABSENT
    first, size = block_of(upper, parent)
    return search(level, first, size, token)


@kernel
def _find_child(upper: Table, level: Table, parent: int, token: int) -> int:
    return _child(upper, level, parent, token)


@kernel
def _find_children(upper: Table, level: Table, parents: U32, tokens: U32, slots: Out[U32]) -> None:
    for i in range(len(parents)):
        if i + 2 * _LOOKAHEAD < len(parents):
            prefetch(upper, parents[i + 2 * _LOOKAHEAD])
            prefetch(upper, parents[i + 2 * _LOOKAHEAD] + 1)
            if parents[i + _LOOKAHEAD] < len(upper) - 1:
                first, size = block_of(upper, parents[i + _LOOKAHEAD])
                prefetch_search(level, first, size, tokens[i + _LOOKAHEAD])
        slots[i] = _child(upper, level, parents[i], tokens[i])


@kernel
def _find_parents(upper: Table, slots: U32, parents: Out[U32]) -> None:
    if len(slots) == 0:
        return
    column = upper.shape[1] - 1
    parent, last = signed(0), len(upper) - 1
    while last - parent > 1:
        middle = (parent + last) >> 1
        if upper[middle, column] <= slots[0]:
            parent = middle
        else:
            last = middle
    for i in range(len(slots)):
        # Most steps are of 0 or 1 in no pattern, so the first takes no branch.
        parent += upper[unsigned(parent + 1), unsigned(column)] <= slots[i]
        while upper[unsigned(parent + 1), unsigned(column)] <= slots[i]:
            parent += 1
        parents[i] = parent


@kernel
def _is_sound(level: Table, words: int, slots_below: int) -> bool:
    """Whether every token is a word, and the blocks tile the level below (-1 if there is none)."""
    column = level.shape[1] - 1
    sound, previous = True, np.uint32(0)
    for slot in range(len(level)):
        sound &= (level[slot, TOKEN] < words) & (
            (level[slot, column] >= previous) | (slots_below < 0)
        )
        previous = level[slot, column]
    return sound and (slots_below < 0 or (level[0, column] == 0 and previous == slots_below))
