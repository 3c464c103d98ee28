"""Radix sorts, for the columns of rows and for words.

`np.sort` would do, but takes five times as long on processors with a slow AVX-512.
"""

import numpy as np

from ngramkit.runtime.arrays import I64, U8, U32, U64, Bits, Out, signed, unsigned
from ngramkit.runtime.intrinsics import leading_zeros, prefetch
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.text.vocabulary import Vocabulary

_DIGIT_BITS = 11
BUCKETS = 1 << _DIGIT_BITS
_FEW = 24  # keys, for which insertion is quicker


@inlined
def bit_length(number: int) -> int:
    return 64 - leading_zeros(unsigned(number))


@inlined
def _insertion_sort(keys: Out[U64]) -> None:
    for i in range(1, len(keys)):
        key, at = keys[unsigned(i)], i
        while at > 0 and keys[unsigned(at - 1)] > key:
            keys[unsigned(at)] = keys[unsigned(at - 1)]
            at -= 1
        keys[unsigned(at)] = key


@inlined
def radix_sort(room: Out[U64], size: int, buckets: Out[U32], low: int, high: int) -> int:
    """Sort `room[:size]` by the bits from `low` to `high`. Return where they start: 0 or `size`."""
    keys, spare = room[:size], room[size : 2 * size]
    if size <= _FEW:
        _insertion_sort(keys)
        return 0
    passes = -(-(high - low) // min(bit_length(len(keys)) - 1, _DIGIT_BITS))
    bits = -(-(high - low) // passes)
    mask = unsigned((1 << bits) - 1)
    for digit in range(passes):
        shift, start = unsigned(low + digit * bits), np.uint32(0)
        for bucket in range(mask + unsigned(1)):
            buckets[bucket] = 0
        for i in range(unsigned(len(keys))):
            buckets[(keys[i] >> shift) & mask] += 1
        for bucket in range(mask + unsigned(1)):
            buckets[bucket], start = start, np.uint32(start + buckets[bucket])
        for i in range(unsigned(len(keys))):
            key = keys[i]
            at = buckets[(key >> shift) & mask]
            buckets[(key >> shift) & mask] = at + 1
            spare[at] = key
        keys, spare = spare, keys
    return passes % 2 * size


def alphabetical(vocabulary: Vocabulary) -> U32:
    """The ids, in the order in which Python sorts their words."""
    words, size = vocabulary.batch(), len(vocabulary)
    ids, keys = np.arange(size, dtype=np.uint32), np.empty(2 * size, np.uint64)
    waiting, buckets = np.empty(2 * size, np.uint32), np.empty(BUCKETS, np.uint32)
    _sort_words(words.data, words.offsets, ids, keys, buckets, waiting)
    return ids


@inlined
def _next_bytes(text: U8, start: int, end: int, step: int) -> Bits:
    """`step` bytes, the first on top, and then three bits for how many of them the word has."""
    key, size = unsigned(0), min(end - start, step)
    for i in range(step):
        key = key << unsigned(8) | unsigned(text[unsigned(start + i)] * (i < size))
    return key << unsigned(3) | unsigned(size)


@kernel
def _sort_words(
    text: U8,
    offsets: I64,
    ids: Out[U32],
    keys: Out[U64],
    buckets: Out[U32],
    waiting: Out[U32],  # a stack of ranges of `ids`, each with the bytes that its words share
) -> None:
    """The order of UTF-8 bytes is that of code points."""
    low = bit_length(len(ids))
    step, id_bits = (61 - low) // 8, unsigned(low)
    waiting[0], waiting[1], waiting[2], top = 0, len(ids), 0, 3
    while top:
        top -= 3
        first, last, shared = signed(waiting[top]), signed(waiting[top + 1]), waiting[top + 2]
        for i in range(first, last):
            prefetch(offsets, ids[min(i + 16, last - 1)])
            prefetch(text, offsets[ids[min(i + 8, last - 1)]])
            following = _next_bytes(text, offsets[ids[i]] + shared, offsets[ids[i] + 1] - 1, step)
            keys[i - first] = following << id_bits | unsigned(ids[i])
        at = radix_sort(keys, last - first, buckets, low, low + 8 * step + 3)
        ordered, run = keys[at : at + last - first], 0
        for i in range(len(ordered)):
            ids[first + i] = ordered[i] & unsigned((1 << low) - 1)
            if i + 1 == len(ordered) or ordered[i + 1] >> id_bits != ordered[i] >> id_bits:
                if i > run:
                    waiting[top], waiting[top + 1] = first + run, first + i + 1
                    waiting[top + 2], top = shared + step, top + 3
                run = i + 1
