"""The back-off scorer.

A token's score is that of the longest known n-gram that ends in it, plus the back-off weights of
all longer known contexts. The scorer takes a few hundred tokens through one order at a time, so
that their cache misses overlap.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.index import ABSENT, NgramIndex, block_of, prefetch_search, search
from ngramkit.lm.tables import BACKOFF, LOG_PROB
from ngramkit.reading.batch import LAST_LINE_END, PADDING, Batch
from ngramkit.runtime.addresses import Addresses, array_at, table_at
from ngramkit.runtime.arrays import F32, F64, I64, U8, U32, I64x2, Out, Table
from ngramkit.runtime.intrinsics import as_array, as_float, prefetch
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.threads import PerThread
from ngramkit.text.corpus import arrange, known_ids, lay_out
from ngramkit.text.scanner import Planes, Spans, list_spans, mark_spaces
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, STOP, UNK, Vocabulary, WordTable, find_words
from ngramkit.text.workspace import Workspace

_BLOCK = 256  # tokens
_POSITION, _FIRST, _SIZE, _WEIGHT = range(4)  # a pending lookup: where, in which block, or else
_PADDING_BYTES = len(PADDING)
SHORT_TEXT = 1 << 13  # bytes


@dataclass(frozen=True)
class Scored:
    """A batch as a corpus lays it out, with each token's score. `<s>` and STOP have 0."""

    tokens: U32
    text_ends: I64
    log_probs: F32

    def by_text(self) -> F64:
        sums = np.empty(len(self.text_ends))
        _sum_texts(self.log_probs, self.text_ends, sums)
        return sums


class Scorer:
    def __init__(self, index: NgramIndex, vocabulary: Vocabulary, tokenizer: Tokenizer) -> None:
        self._vocabulary, self._tokenizer = vocabulary, tokenizer
        self._levels = Addresses(index.levels)
        self._for_short = PerThread(
            lambda: Addresses([*_short_buffers.value, *vocabulary.table, *index.levels])
        )

    def score_tokens(self, tokens: U32) -> F32:
        log_probs, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
        _score(self._levels.table, tokens, log_probs, matched, np.empty((_BLOCK, 4), np.uint32))
        return log_probs

    def score_batch(self, batch: Batch, bos: bool, eos: bool) -> Scored:
        scan = self._tokenizer.scan(batch)
        ids = known_ids(batch, scan, self._tokenizer, self._vocabulary)
        tokens, text_ends = arrange(scan, ids, bos, eos)
        return Scored(tokens, text_ends, self.score_tokens(tokens))

    def score_short(self, pretokenized: bytes, bos: bool, eos: bool) -> float:
        """The score of up to SHORT_TEXT bytes. It takes the batch's steps in one kernel call."""
        return _score_short(pretokenized + LAST_LINE_END, self._for_short.value.table, bos, eos)


@kernel
def _score(
    levels: I64x2, tokens: U32, log_probs: Out[F32], matched: Out[U8], pending: Out[Table]
) -> None:
    """Give each token its log probability and the length of the n-gram that matched."""
    order = len(levels)
    # A block holds the n-grams that start in it. Going backwards, every token meets its n-grams
    # from short to long, also those from an earlier block.
    for stop in range(len(tokens), 0, -_BLOCK):
        start = max(stop - _BLOCK, 0)
        level = table_at(levels, 0)
        for at in range(start, stop):
            prefetch(level, tokens[at])
        waiting = np.int64(0)
        for n in range(1, order + 1):
            deeper = table_at(levels, min(n, order - 1))
            lookups, waiting = stop - start if n == 1 else waiting, np.int64(0)
            for i in range(lookups):
                if n == 1:
                    at = stop - 1 - i
                    slot = np.int64(tokens[at])
                else:
                    at, size = np.int64(pending[i, _POSITION]), np.int64(pending[i, _SIZE])
                    slot = search(level, pending[i, _FIRST], size, tokens[at])
                    if slot == ABSENT:
                        log_probs[at] += as_float(pending[i, _WEIGHT])
                        continue
                log_probs[at], matched[at] = as_float(level[slot, LOG_PROB]), n
                if n < order and tokens[at] != STOP and tokens[at + 1] != STOP:
                    if matched[at + 1] < n:  # Its suffix is unknown, so the n-gram is too.
                        log_probs[at + 1] += as_float(level[slot, BACKOFF])
                        continue
                    first, size = block_of(level, slot)
                    prefetch_search(deeper, first, size, tokens[at + 1])
                    pending[waiting, _POSITION], pending[waiting, _FIRST] = at + 1, first
                    pending[waiting, _SIZE], pending[waiting, _WEIGHT] = size, level[slot, BACKOFF]
                    waiting += 1
            level = deeper
    for at in range(len(tokens)):
        log_probs[at] = 0 if tokens[at] == STOP or tokens[at] == BOS else log_probs[at]


@inlined
def _sum(log_probs: F32, start: int, end: int) -> float:
    total = 0.0
    for at in range(np.uint64(start), np.uint64(end)):
        total += log_probs[at]
    return total


@kernel
def _sum_texts(log_probs: F32, text_ends: I64, sums: Out[F64]) -> None:
    for text in range(len(text_ends)):
        sums[text] = _sum(log_probs, text_ends[text - 1] if text else 0, text_ends[text])


def _buffers_for_short_texts() -> list[NDArray[Any]]:
    space, room = Workspace(SHORT_TEXT), 3 * SHORT_TEXT + 3  # A newline is three tokens.
    per_token = [np.empty(room, dtype) for dtype in (np.uint32, np.float32, np.uint8)]
    pending = np.empty((_BLOCK, 4), np.uint32)
    return [*space.planes, *space.spans, space.ids, *per_token, pending, np.zeros(2, np.int64)]


_short_buffers = PerThread(_buffers_for_short_texts)


@kernel
def _score_short(padded: bytes, arrays: I64x2, bos: bool, eos: bool) -> float:
    """`arrays` has the thread's buffers, the vocabulary's table, and the levels."""
    u32, u64 = np.uint32, np.uint64
    planes = Planes(array_at(arrays, 0, u64), array_at(arrays, 1, u64), array_at(arrays, 2, u64))
    starts, ends = array_at(arrays, 3, u32), array_at(arrays, 4, u32)
    spans = Spans(starts, ends, array_at(arrays, 5, u32), array_at(arrays, 6, u32))
    ids, tokens = array_at(arrays, 7, u32), array_at(arrays, 8, u32)
    log_probs, matched = array_at(arrays, 9, np.float32), array_at(arrays, 10, np.uint8)
    pending, offsets = table_at(arrays, 11), array_at(arrays, 12, np.int64)
    slots, keys = array_at(arrays, 13, u32), array_at(arrays, 14, u64)
    table = WordTable(slots, keys, array_at(arrays, 15, np.uint8), array_at(arrays, 16, np.int64))

    text = as_array(padded)
    offsets[1] = len(text) - _PADDING_BYTES
    mark_spaces(text, offsets[1], True, planes)
    words, sentences = list_spans(planes, offsets, True, True, spans)
    find_words(table, len(keys) // 2, text, starts[:words], ends, UNK, ids, ids[:0])
    size = lay_out(ids, spans.sentence_ends[:sentences], bos, eos, tokens, starts)
    _score(arrays[17:], tokens[:size], log_probs, matched, pending)
    return _sum(log_probs, 0, size)
