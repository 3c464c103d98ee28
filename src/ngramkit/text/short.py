"""One short text, taken through the batch's kernels in a single call.

Each call into Numba costs about as much as scanning a sentence, so this is several times as fast.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.reading.batch import LAST_LINE_END, PADDING_BYTES
from ngramkit.runtime.addresses import Addresses, array_at
from ngramkit.runtime.arrays import I64, I64x2
from ngramkit.runtime.intrinsics import as_array
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.threads import PerThread
from ngramkit.text.characters import character_kinds
from ngramkit.text.scanner import Planes, Spans, join_spans, list_spans, mark_words
from ngramkit.text.sentences import listed_words
from ngramkit.text.vocabulary import WordTable
from ngramkit.text.workspace import Workspace

SHORT_TEXT = 1 << 13  # bytes
SCANNING_ARRAYS = 8

_space = PerThread(lambda: Workspace(SHORT_TEXT))


def with_scanning_arrays(more: Iterable[NDArray[Any]]) -> Addresses:
    """This thread's arrays for `scanning_arrays`, and then `more`."""
    return Addresses([*_space.value.planes, *_space.value.spans, np.zeros(2, np.int64), *more])


@inlined
def scanning_arrays(arrays: I64x2, padded_size: int) -> tuple[Planes, Spans, I64]:
    """Room for a scan, and the offsets of a batch of one text."""
    u32, u64 = np.uint32, np.uint64
    planes = Planes(array_at(arrays, 0, u64), array_at(arrays, 1, u64), array_at(arrays, 2, u64))
    starts, ends = array_at(arrays, 3, u32), array_at(arrays, 4, u32)
    spans = Spans(starts, ends, array_at(arrays, 5, u32), array_at(arrays, 6, u32))
    offsets = array_at(arrays, 7, np.int64)
    offsets[1] = padded_size - PADDING_BYTES
    return planes, spans, offsets


@inlined
def word_table_at(arrays: I64x2, first: int) -> WordTable:
    slots, keys = array_at(arrays, first, np.uint32), array_at(arrays, first + 1, np.uint64)
    data, offsets = array_at(arrays, first + 2, np.uint8), array_at(arrays, first + 3, np.int64)
    return WordTable(slots, keys, data, offsets)


def _for_splitting() -> tuple[Addresses, memoryview]:
    joined = np.empty(2 * (SHORT_TEXT + PADDING_BYTES), np.uint8)
    return with_scanning_arrays([joined, character_kinds(), *listed_words()]), joined.data


_splitting = PerThread(_for_splitting)


def split_words(text: bytes, punctuation: bool, split_sentences: bool) -> str:
    """The tokens of up to SHORT_TEXT bytes, as `join_spans` writes them."""
    arrays, joined = _splitting.value
    size = _split_words(text + LAST_LINE_END, arrays.table, punctuation, split_sentences)
    return str(joined[:size], "utf-8")


@kernel
def _split_words(padded: bytes, arrays: I64x2, punctuation: bool, split_sentences: bool) -> int:
    text = as_array(padded)
    planes, spans, offsets = scanning_arrays(arrays, len(text))
    joined = array_at(arrays, SCANNING_ARRAYS, np.uint8)
    kinds = array_at(arrays, SCANNING_ARRAYS + 1, np.uint8)
    listed = word_table_at(arrays, SCANNING_ARRAYS + 2)
    mark_words(text, offsets[1], kinds, listed, punctuation, split_sentences, planes)
    _, sentences = list_spans(planes, offsets, split_sentences, False, spans)
    return join_spans(text, spans.starts, spans.ends, spans.sentence_ends[:sentences], joined)
