"""Number the features of an index in the order of their names, without spelling any.

That is the order of a walk through the trie which takes each n-gram before its children, and
those by their last words. It holds because a joiner sorts before all that a token can hold.
"""

from collections.abc import Sequence

import numpy as np

from ngramkit.counting.grouping import group_positions
from ngramkit.counting.index import ABSENT, NgramIndex, block_of
from ngramkit.runtime.arrays import U32, Flags, Out, Table, signed, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.text.sorting import alphabetical
from ngramkit.text.vocabulary import Vocabulary

COLUMN = 1  # where a row of the index has its feature's number, or ABSENT

_LOOKAHEAD = unsigned(16)


def widths(order: int) -> list[int]:
    return [3] * (order - 1) + [2]


def number_features(
    index: NgramIndex, vocabulary: Vocabulary, chosen: Sequence[Flags], threads: int | None
) -> int:
    """Fill in each level's COLUMN, and return how many features there are."""
    sizes = [flags.astype(np.uint32) for flags in chosen]  # the features in each slot's subtree
    for n in range(index.order - 1, 0, -1):
        _add_children(index.levels[n - 1], sizes[n], sizes[n - 1])
    slots = alphabetical(vocabulary)
    ranks = np.empty_like(slots)
    ranks[slots] = np.arange(len(slots))
    total = next_free = np.zeros(1, np.uint32)
    parents = np.zeros(len(slots), np.uint32)
    for n, level in enumerate(index.levels, 1):
        if n > 1:
            slots = group_positions(ranks[index.tokens(n)], len(ranks), threads)[0].array
            parents = index.parents(n, np.arange(len(slots), dtype=np.uint32))
        _take_turns(slots, parents, chosen[n - 1], next_free, sizes[n - 1], level)
        next_free = sizes[n - 1]
    return int(total[0])


@kernel
def _add_children(upper: Table, child_sizes: U32, sizes: Out[U32]) -> None:
    for parent in range(len(sizes)):
        first, children = block_of(upper, parent)
        for slot in range(unsigned(first), unsigned(first + children)):
            sizes[parent] += child_sizes[slot]


@kernel
def _take_turns(
    slots: U32, parents: U32, chosen: Flags, next_free: Out[U32], sizes: Out[U32], level: Out[Table]
) -> None:
    """Each slot takes its subtree's numbers from its parent. `sizes` becomes its `next_free`."""
    last = unsigned(len(slots) - 1)
    for i in range(unsigned(len(slots))):
        ahead = slots[min(i + _LOOKAHEAD, last)]
        prefetch(parents, ahead)
        prefetch(sizes, ahead)
        slot = slots[i]
        first = next_free[parents[slot]]
        next_free[parents[slot]] = first + sizes[slot]
        sizes[slot] = first
    for at in range(len(slots)):
        level[at, COLUMN] = sizes[at] if chosen[at] else ABSENT
        sizes[at] += signed(chosen[at])
