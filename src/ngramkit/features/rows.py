"""From texts to the columns and counts of their features."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.index import ABSENT, block_of, prefetch_search, search
from ngramkit.features.analyzer import Analyzer
from ngramkit.features.columns import Columns
from ngramkit.features.numbering import COLUMN
from ngramkit.reading.batch import Batch
from ngramkit.runtime.addresses import table_at
from ngramkit.runtime.arrays import I64, U32, U64, I64x2, Out, signed, unsigned
from ngramkit.runtime.intrinsics import STACK_ARRAY_SIZE, prefetch, stack_array
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.shrinking import returnable
from ngramkit.runtime.threads import map_ordered
from ngramkit.text.corpus import arrange
from ngramkit.text.numbering import KnownWords
from ngramkit.text.sorting import BUCKETS, bit_length, radix_sort
from ngramkit.text.vocabulary import STOP

_KEYS_PER_SORT = 1 << 14  # so that they stay in the cache
_ONE, _BIT, _WORD = unsigned(1), unsigned(63), unsigned(6)


class Rows(NamedTuple):
    """Some texts. Text i has `columns[starts[i] : starts[i + 1]]`, and `lengths[i]` tokens."""

    columns: U32
    counts: NDArray[Any]  # as narrow as they allow
    starts: I64
    lengths: I64


# From texts as a corpus has them. An id past the vocabulary is an unknown word.
Lister = Callable[[Columns, U32, I64], Rows]


def only_columns(parts: list[Rows], kept: I64, width: int, threads: int | None) -> list[Rows]:
    """The rows with the `kept` columns alone, numbered in that order. The parts are used up."""
    new_columns = np.full(width, ABSENT, np.uint32)
    new_columns[kept] = np.arange(len(kept))

    def narrowed(rows: Rows) -> Rows:
        columns = new_columns.take(rows.columns)
        left = np.flatnonzero(columns != ABSENT)
        return Rows(columns[left], rows.counts[left], left.searchsorted(rows.starts), rows.lengths)

    return list(map_ordered(narrowed, (parts.pop() for _ in range(len(parts))), threads))[::-1]


def reader(columns: Columns, analyzer: Analyzer, lister: Lister) -> Callable[[Batch], Rows]:
    """Any number of threads may call the result."""
    words = KnownWords(analyzer.speller, columns.vocabulary, missing=len(columns.vocabulary))

    def read(batch: Batch) -> Rows:
        scan, marked = analyzer.scan(batch), analyzer.markers
        return lister(columns, *arrange(scan, words.look_up(scan), marked, marked))

    return read


def counted(columns: Columns, tokens: U32, text_ends: I64) -> Rows:
    """Each text's columns in ascending order, with their counts."""
    room = len(tokens) * columns.index.order
    found, keys = np.empty(2 * room + BUCKETS, np.uint32), np.empty(2 * room + 1, np.uint64)
    starts, lengths = np.empty(len(text_ends) + 1, np.int64), np.zeros(len(text_ends), np.int64)
    levels = columns.levels.table
    size, most = _list_rows(levels, columns.size, tokens, text_ends, keys, found, starts, lengths)
    narrow = returnable(found[room : room + size], np.uint8 if most < 256 else np.uint32)
    return Rows(returnable(found[:size], np.uint32), narrow, starts, lengths)


def present(columns: Columns, tokens: U32, text_ends: I64) -> Rows:
    """Each text's columns in any order, which saves the sort. Counts and lengths are left at 0."""
    order, starts = columns.index.order, np.zeros(len(text_ends) + 1, np.int64)
    found, keys = np.empty(len(tokens) * order + 1, np.uint32), STACK_ARRAY_SIZE * (order + 1) + 1
    room, seen = np.zeros(keys, np.uint64), np.zeros(columns.size // 64 + 1, np.uint64)
    size = _list_present(columns.levels.table, tokens, text_ends, room, seen, found, starts)
    return Rows(found[:size].copy(), np.zeros(size, np.uint8), starts, np.zeros_like(text_ends))


@inlined
def _add_features(
    levels: I64x2, tokens: U32, first: int, live: int, rows: U64, keys: Out[U64], size: int
) -> int:
    """Add a key for each feature that starts in a block of tokens. Return the new size.

    All its n-grams go through one level at a time, so that their cache misses overlap.
    """
    places, slots, sizes, level = stack_array(), stack_array(), stack_array(), table_at(levels, 0)
    kept = unsigned(0)
    for i in range(unsigned(live)):
        places[kept], slots[kept] = i, tokens[unsigned(first) + i]
        prefetch(level, slots[kept])
        kept += unsigned(0 < signed(slots[kept]) < len(level) - 1)
    for n in range(1, len(levels) + 1):
        for i in range(kept):
            keys[unsigned(size)] = rows[places[i]] | unsigned(level[slots[i], COLUMN])
            size += level[slots[i], COLUMN] != ABSENT
        if n == len(levels):
            break
        upper, level, count, kept = level, table_at(levels, n), kept, unsigned(0)
        for i in range(count):
            token = tokens[unsigned(first + n) + places[i]]
            start, children = block_of(upper, signed(slots[i]))
            prefetch_search(level, start, children, token)
            places[kept], slots[kept], sizes[kept] = places[i], start, children
            kept += unsigned((token != STOP) & (children > 0))
        count, kept = kept, unsigned(0)
        for i in range(count):
            token = tokens[unsigned(first + n) + places[i]]
            slot = search(level, signed(slots[i]), signed(sizes[i]), token)
            prefetch(level, slot + 1)  # where its block of children ends
            places[kept], slots[kept] = places[i], slot
            kept += unsigned(slot != ABSENT)
    return size


@kernel
def _list_rows(
    levels: I64x2,
    width: int,
    tokens: U32,
    text_ends: I64,
    keys: Out[U64],
    found: Out[U32],  # the columns, as many counts, and then room for the sort
    starts: Out[I64],
    lengths: Out[I64],
) -> tuple[int, int]:
    """Return the number of entries and the greatest count. A key is a row above a column."""
    rows, bits, step = stack_array(), bit_length(width), _KEYS_PER_SORT // len(levels)
    room = len(tokens) * len(levels)
    columns, counts, buckets = found[:room], found[room : 2 * room], found[2 * room :]
    first_text = first = entries = most = starts[0] = signed(0)
    while first_text < len(text_ends):
        last_text, text, size = first_text + 1, first_text, signed(0)
        while last_text < len(text_ends) and text_ends[last_text] - first <= step:
            last_text += 1
        last = text_ends[last_text - 1]
        for block in range(first, last, STACK_ARRAY_SIZE):
            live, done = min(last - block, STACK_ARRAY_SIZE), 0
            while done < live:
                until, length = min(text_ends[text] - block, live), 0
                for i in range(unsigned(done), unsigned(until)):
                    rows[i] = (text - first_text) << bits
                    length += tokens[unsigned(block) + i] != STOP
                lengths[text] += length
                done, text = until, text + (until < live)
            size = _add_features(levels, tokens, block, live, rows, keys, size)

        high = bits + bit_length(last_text - first_text - 1)
        ordered = keys[radix_sort(keys, size, buckets, 0, high) :]
        for text in range(first_text, last_text):
            starts[text + 1] = 0
        previous, count = unsigned(1) << unsigned(63), 0
        for i in range(unsigned(size)):
            is_new, previous = ordered[i] != previous, ordered[i]
            entries, count = entries + is_new, 1 if is_new else count + 1
            columns[unsigned(entries - 1)] = previous & unsigned((1 << bits) - 1)
            counts[unsigned(entries - 1)], most = count, max(most, count)
            starts[unsigned(first_text + 1) + (previous >> unsigned(bits))] = entries
        for text in range(first_text, last_text):
            starts[text + 1] = max(starts[text], starts[text + 1])
        first_text, first = last_text, last
    return entries, most


@kernel
def _list_present(
    levels: I64x2,
    tokens: U32,
    text_ends: I64,
    room: Out[U64],
    seen: Out[U64],  # a bit for each column; all clear before and after each text
    columns: Out[U32],
    starts: Out[I64],
) -> int:
    no_rows, keys = room[:STACK_ARRAY_SIZE], room[STACK_ARRAY_SIZE:]
    first = entries = signed(0)
    for text in range(len(text_ends)):
        for block in range(first, text_ends[text], STACK_ARRAY_SIZE):
            live = min(text_ends[text] - block, STACK_ARRAY_SIZE)
            for i in range(unsigned(_add_features(levels, tokens, block, live, no_rows, keys, 0))):
                columns[unsigned(entries)] = column = keys[i]
                bits, bit = seen[column >> _WORD], _ONE << (column & _BIT)
                seen[column >> _WORD] = bits | bit
                entries += (bits & bit) == 0
        for i in range(unsigned(starts[text]), unsigned(entries)):
            seen[columns[i] >> _WORD] = 0
        starts[text + 1], first = entries, text_ends[text]
    return entries
