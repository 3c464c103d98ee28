"""Build an index: from a corpus by counting, or level by level from lists of n-grams."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ngramkit.counting.grouping import Blocks, Splitter, group_positions, tally
from ngramkit.counting.index import TOKEN, NgramIndex, empty_level
from ngramkit.runtime.arrays import U32, Out, Table
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import TASK_SIZE, PerThread, map_ordered, run_all
from ngramkit.text.corpus import Corpus
from ngramkit.text.vocabulary import STOP


def count_corpus(
    corpus: Corpus, widths: Sequence[int], threads: int | None
) -> tuple[NgramIndex, list[U32]]:
    """Index the n-grams up to order `len(widths)`, and give the count in each slot.

    `widths` is the number of columns of each level.
    """
    words = len(corpus.vocabulary)
    index = unigram_index(words, widths[0])
    if len(widths) == 1:
        counts = tally(corpus.tokens, words)
        counts[STOP] = 0
        return index, [counts]
    positions, counts = group_positions(corpus.tokens, words, threads)
    positions, counts[STOP] = positions[counts[STOP] :], 0
    partitions = _split_partitions(corpus.tokens, positions, counts, words, len(widths), threads)
    all_counts = [counts]
    for width in widths[1:]:
        all_counts.append(_append(index, [part.pop(0) for part in partitions], width, threads))
    return index, all_counts


def unigram_index(words: int, width: int) -> NgramIndex:
    level = empty_level(words, width)
    level[:-1, TOKEN] = np.arange(words)
    return NgramIndex([level])


def extend(index: NgramIndex, parents: U32, tokens: U32, width: int, threads: int | None) -> None:
    """Add a level, of the `parents` in the top level followed by the `tokens`.

    The pairs may come in any order, and more than once.
    """
    positions, counts = group_positions(parents, index.slots(index.order), threads)
    partitions = _split_partitions(tokens, positions, counts, index.slots(1), 2, threads, shift=0)
    _append(index, [part[0] for part in partitions], width, threads)


def count_partition(
    splitter: Splitter, tokens: U32, positions: U32, counts: U32, order: int, shift: int
) -> list[Blocks]:
    """Everything below some consecutive parents, which have `counts` of the `positions` each.

    It needs nothing from any other partition. The n-gram at a position goes on at
    `tokens[position + shift]`.
    """
    levels = []
    for depth in range(order - 1):
        blocks = splitter.split(tokens[shift + depth :], positions, counts, depth < order - 2)
        levels.append(blocks)
        counts = blocks.counts
        positions = positions[: counts.sum(dtype=np.uint32)]
    return levels


def _split_partitions(
    tokens: U32,
    positions: U32,
    counts: U32,
    words: int,
    order: int,
    threads: int | None,
    shift: int = 1,
) -> list[list[Blocks]]:
    starts = np.zeros(len(counts) + 1, np.uint32)
    np.cumsum(counts, out=starts[1:])
    cuts = starts.searchsorted(np.arange(TASK_SIZE, len(positions), TASK_SIZE, dtype=np.uint32))
    bounds = list(pairwise(sorted({0, *cuts.tolist(), len(counts)})))
    splitters = PerThread(lambda: Splitter(words))

    def count(bound: tuple[int, int]) -> list[Blocks]:
        first, last = bound
        own = positions[starts[first] : starts[last]]
        return count_partition(splitters.value, tokens, own, counts[first:last], order, shift)

    partitions = []
    with progress("counting", len(positions), " tokens") as advance:
        for (first, last), levels in zip(bounds, map_ordered(count, bounds, threads), strict=True):
            partitions.append(levels)
            advance(int(starts[last] - starts[first]))
    return partitions


def _append(index: NgramIndex, parts: list[Blocks], width: int, threads: int | None) -> U32:
    """Join the partitions' blocks into a new top level. Return its counts."""
    parents = np.cumsum([0, *(len(part.sizes) for part in parts)]).tolist()
    slots = np.cumsum([0, *(len(part.tokens) for part in parts)]).tolist()
    upper, level = index.levels[-1], empty_level(slots[-1], width)
    counts = np.empty(slots[-1], np.uint32)

    def copy(number: int) -> None:
        part, own = parts[number], slice(slots[number], slots[number + 1])
        _point_at_blocks(upper[parents[number] :], part.sizes, own.start)
        level[own, TOKEN] = part.tokens
        counts[own] = part.counts

    run_all(copy, range(len(parts)), threads)
    upper[-1, -1] = slots[-1]
    index.levels.append(level)
    return counts


@kernel
def _point_at_blocks(upper: Out[Table], sizes: U32, first: int) -> None:
    for parent in range(len(sizes)):
        upper[parent, upper.shape[1] - 1] = first
        first += sizes[parent]
