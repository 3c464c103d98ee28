"""Make one index out of the n-grams of others, to merge or to prune them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramkit.counting.counter import extend, root_index
from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.errors import FormatError
from ngramkit.runtime.arrays import U32


@dataclass(frozen=True)
class Selection:
    index: NgramIndex
    new_ids: U32  # each token's id in the new vocabulary
    kept: Sequence[U32] | None = None  # each level's slots, prefixes included; None keeps all

    def size(self, n: int) -> int:
        return self.index.slots(n) if n <= self.index.order else 0

    def slots(self, n: int) -> U32:
        if n > self.index.order:
            return np.empty(0, np.uint32)
        return self.index.filled(n) if self.kept is None else self.kept[n - 1]


def rebuild(
    sources: Sequence[Selection],
    words: int,
    widths: Sequence[int],
    threads: int | None,
    roots: U32 | None = None,
) -> tuple[NgramIndex, list[list[U32]]]:
    """The new index and, for each level and source, the new slot of each old one that is kept.

    A first level of `roots`, as in a shard, keeps its slots.
    """
    same = np.arange(words if roots is None else len(roots), dtype=np.uint32)
    index = root_index(same if roots is None else roots, widths[0])
    moves = [[source.new_ids if roots is None else same for source in sources]]
    for n, width in enumerate(widths[1:], 2):
        kept = [source.slots(n) for source in sources]
        parents, tokens = [], []
        for source, slots, moved in zip(sources, kept, moves[-1], strict=True):
            parents.append(moved[source.index.parents(n, slots)] if len(slots) else slots)
            tokens.append(source.new_ids[source.index.tokens(n)[slots]] if len(slots) else slots)
        if any((own == ABSENT).any() for own in parents):
            raise FormatError("an n-gram lacks its prefix, so the file was damaged; make it again")
        extend(index, np.concatenate(parents), np.concatenate(tokens), width, threads, words)
        moves.append([np.full(source.size(n), ABSENT, np.uint32) for source in sources])
        for moved, slots, *pairs in zip(moves[-1], kept, parents, tokens, strict=True):
            moved[slots] = index.children(n, *pairs)
    return index, moves
