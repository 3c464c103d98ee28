"""The back-off scorer.

A token's score is that of the longest known n-gram that ends in it, plus the back-off weights of
all longer known contexts. The scorer takes a block of tokens through one order at a time, so that
their cache misses overlap.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.index import ABSENT, NgramIndex, block_of, prefetch_search, search
from ngramkit.lm.tables import BACKOFF, LOG_PROB
from ngramkit.reading.batch import Batch
from ngramkit.runtime.addresses import Addresses, array_at, table_at
from ngramkit.runtime.arrays import (
    F32,
    F64,
    I64,
    U8,
    U32,
    Bits,
    I64x2,
    Out,
    Table,
    signed,
    unsigned,
)
from ngramkit.runtime.intrinsics import as_array, as_float, prefetch
from ngramkit.runtime.jit import entry_point, inlined, kernel
from ngramkit.runtime.threads import PerThread
from ngramkit.text.corpus import arrange, lay_out
from ngramkit.text.numbering import KnownWords, WordIds
from ngramkit.text.scanner import list_spans, mark_spaces
from ngramkit.text.short import (
    SCANNING_ARRAYS,
    SHORT_TEXT,
    scanning_arrays,
    with_scanning_arrays,
    word_table_at,
)
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, STOP, UNK, Vocabulary, find_words

_BLOCK = 128  # tokens
_POSITION, _FIRST, _SIZE = range(3)  # a pending lookup: of which token, and in which block


@dataclass(frozen=True)
class Scored:
    """A batch as a corpus lays it out, with each token's score."""

    tokens: U32
    text_ends: I64
    log_probs: F32

    def by_text(self) -> F64:
        sums = np.empty(len(self.text_ends))
        _sum_texts(self.tokens, self.log_probs, self.text_ends, sums)
        return sums

    def perplexities(self) -> F64:
        means = np.empty(len(self.text_ends))
        _mean_by_text(self.tokens, self.log_probs, self.text_ends, means)
        with np.errstate(over="ignore"):
            return 10**-means

    def census(self) -> tuple[int, int, int]:
        """The number of words, of unknown ones among them, and of sentence ends."""
        unknown, ends = (int(np.count_nonzero(self.tokens == token)) for token in (UNK, EOS))
        return int(np.count_nonzero(self.tokens > EOS)) + unknown, unknown, ends


class TokenScorer(Protocol):
    order: int
    ids: int  # Token ids are below this.

    def score_tokens(self, tokens: U32) -> tuple[F32, U8]:
        """Each token's log10 probability, and the order that matched. The last token is STOP."""


class Scorer:
    def __init__(
        self, index: NgramIndex, vocabulary: Vocabulary, unseen_context: float = 0
    ) -> None:
        """`unseen_context` is the log10 back-off weight of each context that the index lacks."""
        self.order, self.ids, self._levels = index.order, len(vocabulary), Addresses(index.levels)
        self._unseen_context = unseen_context
        self.short = PerThread(lambda: _short_scorer(index, vocabulary, unseen_context))

    def score_tokens(self, tokens: U32) -> tuple[F32, U8]:
        log_probs, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
        pending = np.empty((_BLOCK, 3), np.uint32)
        _score(self._levels.table, self._unseen_context, tokens, log_probs, matched, pending)
        return log_probs, matched


def for_batches(
    scorer: TokenScorer, words: WordIds, tokenizer: Tokenizer, bos: bool, eos: bool
) -> Callable[[Batch], Scored]:
    """A function for threads to score the batches of one stream with."""
    known = KnownWords(tokenizer, words)

    def score(batch: Batch) -> Scored:
        scan = tokenizer.scan(batch)
        tokens, text_ends = arrange(scan, known.look_up(scan), bos, eos)
        return Scored(tokens, text_ends, scorer.score_tokens(tokens)[0])

    return score


@inlined
def _record(
    level: Table,
    slot: int,
    n: int,
    at: Bits,
    deeper: Table,
    tokens: U32,
    log_probs: Out[F32],
    matched: Out[U8],
    pending: Out[Table],
    waiting: int,
) -> int:
    """Note the n-gram that ends at `at`, and queue the lookup of the one that goes on from it."""
    row, after, entry = unsigned(slot), at + unsigned(1), unsigned(waiting)
    log_probs[at], matched[at] = as_float(level[row, LOG_PROB]), n * (tokens[at] != STOP)
    # Back off now; if the longer n-gram is found, its own probability replaces the sum.
    log_probs[after] += as_float(level[row, BACKOFF])
    first, size = block_of(level, slot)
    worthwhile = matched[after] == n  # An n-gram is known only if its suffix is.
    size *= worthwhile
    prefetch_search(deeper, first * worthwhile, size, tokens[after])
    pending[entry, _POSITION], pending[entry, _FIRST], pending[entry, _SIZE] = after, first, size
    return waiting + signed(size > 0)


@kernel
def _score(
    levels: I64x2,
    unseen_context: float,
    tokens: U32,
    log_probs: Out[F32],
    matched: Out[U8],
    pending: Out[Table],
) -> None:
    """Give each token its log probability and the length of the n-gram that matched.

    The tokens end with STOP. What `<s>` and STOP are given means nothing.
    """
    order, unigrams = len(levels), table_at(levels, 0)
    if order == 1 or len(tokens) == 0:
        for i in range(len(tokens)):
            log_probs[i], matched[i] = as_float(unigrams[tokens[i], LOG_PROB]), 1
        return
    state = tokens, log_probs, matched, pending
    matched[-1], log_probs[-1] = 0, 0
    # A block holds the n-grams that start in it. Going backwards, every token meets its n-grams
    # from short to long, also those from an earlier block.
    for stop in range(len(tokens) - 1, 0, -_BLOCK):
        start, waiting = max(stop - _BLOCK, 0), signed(0)
        for i in range(unsigned(start), unsigned(stop)):
            prefetch(unigrams, tokens[i])
        level = table_at(levels, 1)
        for back in range(stop - start):
            at = unsigned(stop - 1 - back)
            waiting = _record(unigrams, tokens[at], 1, at, level, *state, waiting)
        for n in range(2, order + 1):
            deeper = table_at(levels, min(n, order - 1))
            lookups, waiting = waiting, signed(0)
            for i in range(lookups):
                at = unsigned(pending[i, _POSITION])
                slot = search(level, pending[i, _FIRST], pending[i, _SIZE], tokens[at])
                if slot == ABSENT:
                    continue
                if n < order:
                    waiting = _record(level, slot, n, at, deeper, *state, waiting)
                else:
                    log_probs[at], matched[at] = as_float(level[unsigned(slot), LOG_PROB]), n
            level = deeper
    context = 0
    for i in range(1, len(tokens) if unseen_context else 0):
        context = min(context + 1, order - 1) if tokens[i - 1] != STOP else 0
        log_probs[i] += unseen_context * max(context - matched[i - 1], 0)


@inlined
def _sum(tokens: U32, log_probs: F32, start: int, end: int) -> float:
    total = 0.0
    for at in range(unsigned(start), unsigned(end)):
        total += log_probs[at] if (tokens[at] != STOP) & (tokens[at] != BOS) else 0.0
    return total


@kernel
def _sum_texts(tokens: U32, log_probs: F32, text_ends: I64, sums: Out[F64]) -> None:
    for text in range(len(text_ends)):
        sums[text] = _sum(tokens, log_probs, text_ends[text - 1] if text else 0, text_ends[text])


@kernel
def _mean_by_text(tokens: U32, log_probs: F32, text_ends: I64, means: Out[F64]) -> None:
    """Over words and sentence ends, or NaN where there are no words."""
    for text in range(len(text_ends)):
        start, end = text_ends[text - 1] if text else 0, text_ends[text]
        words = ends = 0
        for at in range(unsigned(start), unsigned(end)):
            words += (tokens[at] > EOS) | (tokens[at] == UNK)
            ends += tokens[at] == EOS
        means[text] = _sum(tokens, log_probs, start, end) / (words + ends) if words else np.nan


def _scoring_buffers() -> list[NDArray[Any]]:
    room = 3 * SHORT_TEXT + 3  # A newline is three tokens.
    per_token = [np.empty(room, dtype) for dtype in (np.uint32, np.uint32, np.float32, np.uint8)]
    return [*per_token, np.empty((_BLOCK, 3), np.uint32)]


_short_buffers = PerThread(_scoring_buffers)


def _short_scorer(
    index: NgramIndex, vocabulary: Vocabulary, unseen_context: float
) -> Callable[..., float]:
    """This thread's function from (bos, eos, a short pretokenized text, padded) to its score."""
    arrays = with_scanning_arrays([*_short_buffers.value, *vocabulary.table, *index.levels])
    score = partial(entry_point(_score_short), arrays.table, unseen_context)
    vars(score)["arrays"] = arrays  # to keep them alive
    return score


@kernel
def _score_short(
    arrays: I64x2, unseen_context: float, bos: bool, eos: bool, padded: bytes
) -> float:
    text = as_array(padded)
    planes, spans, offsets = scanning_arrays(arrays, len(text))
    own = arrays[SCANNING_ARRAYS:]
    ids, tokens = array_at(own, 0, np.uint32), array_at(own, 1, np.uint32)
    log_probs, matched = array_at(own, 2, np.float32), array_at(own, 3, np.uint8)
    pending, table, levels = table_at(own, 4), word_table_at(own, 5), own[9:]

    mark_spaces(text, offsets[1], True, planes)
    words, sentences = list_spans(planes, offsets, True, True, spans)
    find_words(table, len(table.offsets), text, spans.starts[:words], spans.ends, UNK, ids, ids[:0])
    size = lay_out(ids, spans.sentence_ends[:sentences], bos, eos, tokens, spans.starts)
    _score(levels, unseen_context, tokens[:size], log_probs, matched, pending)
    return _sum(tokens, log_probs, 0, size)
