"""Build an index: from a corpus by counting, or level by level from lists of n-grams."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ngramkit.counting.grouping import Blocks, Splitter, group_positions, tally
from ngramkit.counting.index import MAX_SLOTS, TOKEN, TOO_MANY, NgramIndex, most_slots
from ngramkit.counting.tallies import Tallies
from ngramkit.counting.tallying import Tallier
from ngramkit.errors import InputError
from ngramkit.runtime.arrays import U32, Out, Table
from ngramkit.runtime.growing import GrowingArray
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.progress import progress
from ngramkit.runtime.shrinking import ShrinkingArray
from ngramkit.runtime.threads import TASK_SIZE, PerThread, map_ordered
from ngramkit.text.corpus import Corpus
from ngramkit.text.vocabulary import STOP


def count_corpus(
    corpus: Corpus, widths: Sequence[int], threads: int | None, tallier: Tallier | None = None
) -> tuple[NgramIndex, list[U32]]:
    """Index the n-grams up to order `len(widths)`, and give the count in each slot.

    `widths` is the number of columns of each level.
    """
    words = len(corpus.vocabulary)
    index = unigram_index(words, widths[0])
    if len(widths) == 1 and not tallier:
        counts = tally(corpus.tokens, words)
        counts[STOP] = 0
        return index, [counts]
    positions, counts = group_positions(corpus.tokens, words, threads)
    counts[STOP] = 0
    longer = grow(index, corpus.tokens[1:], positions, counts, widths[1:], words, threads, tallier)
    return index, [counts, *longer]


def unigram_index(words: int, width: int) -> NgramIndex:
    return root_index(np.arange(words, dtype=np.uint32), width)


def root_index(tokens: U32, width: int) -> NgramIndex:
    """A first level with these tokens, from which a part of an index can grow."""
    level = np.zeros((len(tokens) + 1, width), np.uint32)
    level[:-1, TOKEN] = tokens
    return NgramIndex([level])


def extend(
    index: NgramIndex, parents: U32, tokens: U32, width: int, threads: int | None, words: int = 0
) -> U32:
    """Add a level, of the `parents` in the top level followed by the `tokens`.

    The pairs may come in any order, and more than once. Return how often each slot's came.
    The number of `words` is needed if the first level is not the unigrams'.
    """
    positions, counts = group_positions(parents, index.slots(index.order), threads)
    return grow(index, tokens, positions, counts, [width], words or index.slots(1), threads)[0]


def grow(
    index: NgramIndex,
    tokens: U32,
    grouped: ShrinkingArray,
    counts: U32,
    widths: Sequence[int],
    words: int,
    threads: int | None,
    tallier: Tallier | None = None,
) -> list[U32]:
    """Add a level of each width, partition after partition. Return their counts.

    The top level's slots have `counts` of the `grouped` positions each, where they go on in
    `tokens`. Any positions beyond those counts come first, and are skipped.
    """
    starts = np.zeros(len(counts) + 1, np.uint32)
    np.cumsum(counts, out=starts[1:])
    skipped = len(grouped.array) - int(starts[-1])
    positions = grouped.array[skipped:]
    cuts = starts.searchsorted(np.arange(TASK_SIZE, len(positions), TASK_SIZE, dtype=np.uint32))
    bounds = list(pairwise(sorted({0, *cuts.tolist(), len(counts)})))
    splitters = PerThread(lambda: Splitter(words))

    def count(bound: tuple[int, int]) -> tuple[list[Blocks], list[Tallies | None]]:
        first, last = bound
        own, sizes = positions[starts[first] : starts[last]], counts[first:last]
        parts, tallies = [], [tallier.tally(1, own, sizes)] if tallier else []
        for blocks, items in splitters.value.split(tokens, own, sizes, len(widths), bool(tallier)):
            parts.append(blocks)
            if tallier:
                tallies.append(tallier.tally(len(parts) + 1, items, blocks.counts))
        return parts, tallies

    most = most_slots(len(positions))
    levels = [GrowingArray(width, capacity=most) for width in widths]
    level_counts = [GrowingArray(capacity=most) for _ in widths]
    with progress("counting", len(positions), " tokens") as advance:
        counted_parts = map_ordered(count, bounds, threads)
        for (first, last), (parts, tallies) in zip(bounds, counted_parts, strict=True):
            if tallier:
                tallier.append(tallies, [first, *(level.size for level in levels)])
            upper = index.levels[-1][first:last]
            for blocks, level, counted in zip(parts, levels, level_counts, strict=True):
                if level.size + len(blocks.tokens) >= MAX_SLOTS:
                    raise InputError(TOO_MANY)
                start, rows = level.size, level.extend(len(blocks.tokens))
                _attach(upper, blocks.sizes, start, blocks.tokens, rows)
                counted.extend(len(rows))[:] = blocks.counts
                upper = rows
            grouped.release(skipped + int(starts[last]))
            advance(int(starts[last] - starts[first]))
    for level in levels:
        index.levels[-1][-1, -1] = level.size
        level.extend(1)  # the closing row
        index.levels.append(level.array)
    return [counted.array for counted in level_counts]


@kernel
def _attach(upper: Out[Table], sizes: U32, first: int, tokens: U32, rows: Out[Table]) -> None:
    """Point the parents at their blocks, which are the `rows` from slot `first` on."""
    for parent in range(len(sizes)):
        upper[parent, upper.shape[1] - 1] = first
        first += sizes[parent]
    for slot in range(len(tokens)):
        rows[slot, TOKEN] = tokens[slot]
