"""Put each word's cleaned tokens in its place. Python cleans a written form only once."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.errors import InputError
from ngramkit.reading.batch import MAX_TEXT_BYTES, PADDING_BYTES, TOO_LONG, Batch
from ngramkit.runtime.arrays import U8, U32, signed, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.text.cleaning import WORD_GAP
from ngramkit.text.scanner import Spans
from ngramkit.text.scans import Scan
from ngramkit.text.vocabulary import STOP, Vocabulary, Words, enlarged, find_words
from ngramkit.text.workspace import workspace

# A word becomes at most ONE token, or SEVERAL. Between the tokens of two words may come a GAP
# token, or a SENTENCE_END.
ONE, SEVERAL, GAP, SENTENCE_END = range(4)

_MAX_REMEMBERED, _MAX_REMEMBERED_BYTES = 1 << 21, 1 << 28  # so that streams take constant memory
_NEWLINE, _LOOKAHEAD = ord("\n"), 16


class _Known(NamedTuple):
    """`text` and `offsets` are laid out as in a Batch, with each word's tokens a line each.

    The word STOP has `WORD_GAP`.
    """

    written: Vocabulary
    size: int  # the words that are cleaned
    offsets: U32
    text: U8


def _nothing_known() -> _Known:
    gap = Batch.of_strings([WORD_GAP])
    return _Known(Vocabulary(), 1, gap.offsets.astype(np.uint32), gap.data.copy())


class Replacer:
    """Any number of threads may call it. They read a snapshot, and take turns to add to it."""

    def __init__(self, clean: Callable[[Batch], list[str]], mode: int, keep_empty: bool) -> None:
        self._clean, self._mode, self._keep_empty = clean, mode, keep_empty
        self._known, self._lock = _nothing_known(), threading.Lock()

    def __call__(self, scan: Scan) -> Scan:
        known, ids = self._look_up(scan)
        tokens = len(ids)
        if self._mode != ONE:  # A token takes two bytes or more.
            tokens += int((known.offsets.take(ids + 1) - known.offsets.take(ids)).sum()) // 2
        if tokens > MAX_TEXT_BYTES:
            raise InputError(f"a cleaned text {TOO_LONG}")
        sentences = len(scan.sentence_ends) + len(ids) * (self._mode == SENTENCE_END)
        sizes = tokens, tokens, sentences, len(scan.text_ends)
        new = Spans(*(np.empty(size, np.uint32) for size in sizes))
        old = Spans(scan.words.starts, scan.words.ends, scan.sentence_ends, scan.text_ends)
        tokens, sentences = _replace(
            ids, old, known.offsets, known.text, self._mode, self._keep_empty, new
        )
        words = Words(known.text, new.starts[:tokens], new.ends[:tokens])
        return Scan(words, new.sentence_ends[:sentences], new.text_ends, workspace(tokens))

    def _look_up(self, scan: Scan) -> tuple[_Known, U32]:
        known, (text, starts, ends) = self._known, scan.words
        ids, gaps = scan.space.ids[: len(starts)], scan.space.gaps
        gaps = gaps[: find_words(known.written.table, known.size, *scan.words, STOP, ids, gaps)]
        if len(gaps) == 0:
            return known, ids
        with self._lock:
            if self._known.written is known.written:
                ids[gaps] = known.written.add(Words(text, starts.take(gaps), ends.take(gaps)))
            else:  # Another thread has started afresh.
                self._known.written.add(scan.words, ids)
            known = self._learn(self._known)
            full = known.size > _MAX_REMEMBERED or known.offsets[known.size] > _MAX_REMEMBERED_BYTES
            self._known = _nothing_known() if full else known
        return known, ids

    def _learn(self, known: _Known) -> _Known:
        """Clean the words that were added. Nothing that the older snapshot holds is changed."""
        cleaned = Batch.of_strings(self._clean(known.written.batch(known.size)))
        used = int(known.offsets[known.size])
        return _Known(
            known.written,
            len(known.written),
            _appended(known.offsets, known.size, used + cleaned.offsets),
            _appended(known.text, used, cleaned.data[: cleaned.size + PADDING_BYTES]),
        )


def _appended(array: NDArray[Any], used: int, more: NDArray[Any]) -> NDArray[Any]:
    if used + len(more) > len(array):
        array = enlarged(array, used, 4 * (used + len(more)))
    array[used : used + len(more)] = more
    return array


@kernel
def _replace(
    ids: U32, old: Spans, offsets: U32, text: U8, mode: int, keep_empty: bool, new: Spans
) -> tuple[int, int]:
    """Return the number of tokens and of sentences."""
    sentence = first_word = tokens = sentences = opened = last_end = signed(0)
    for number in range(len(old.text_ends)):
        while sentence < old.text_ends[number]:
            for word in range(unsigned(first_word), unsigned(old.sentence_ends[sentence])):
                prefetch(offsets, ids[unsigned(min(signed(word) + _LOOKAHEAD, len(ids) - 1))])
                start, end = signed(offsets[ids[word]]), offsets[unsigned(ids[word] + 1)] - 1
                if mode != ONE and end > start:
                    if mode == SENTENCE_END and tokens > opened:
                        new.sentence_ends[sentences] = opened = tokens
                        sentences += 1
                    elif mode == GAP and tokens > opened and old.starts[word] > last_end:
                        new.starts[tokens], new.ends[tokens] = 0, offsets[1] - 1
                        tokens += 1
                    last_end = signed(old.ends[word])
                    for at in range(start, end):
                        if text[unsigned(at)] == _NEWLINE:
                            new.starts[unsigned(tokens)], new.ends[unsigned(tokens)] = start, at
                            tokens, start = tokens + (at > start), at + 1
                new.starts[unsigned(tokens)], new.ends[unsigned(tokens)] = start, end
                tokens += end > start
            if tokens > opened or keep_empty:
                new.sentence_ends[sentences] = opened = tokens
                sentences += 1
            first_word, sentence = signed(old.sentence_ends[sentence]), sentence + 1
        new.text_ends[number] = sentences
    return tokens, sentences
