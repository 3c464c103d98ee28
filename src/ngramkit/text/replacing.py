"""Put each word's cleaned tokens in its place. Python cleans a written form only once."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.errors import InputError
from ngramkit.reading.batch import MAX_TEXT_BYTES, PADDING_BYTES, TOO_LONG, Batch
from ngramkit.runtime.arrays import I64, U8, U32, signed
from ngramkit.runtime.jit import kernel
from ngramkit.text.cleaning import WORD_GAP
from ngramkit.text.scanner import Spans
from ngramkit.text.scans import Scan
from ngramkit.text.vocabulary import STOP, Vocabulary, Words, enlarged, find_words
from ngramkit.text.workspace import workspace

NOTHING, GAP, SENTENCE_END = range(3)  # what comes between the tokens of two words

_MAX_REMEMBERED = 1 << 21  # written forms, so that streams take constant memory


class _Known(NamedTuple):
    """Word w becomes tokens `firsts[w]` to `firsts[w + 1]`, of which empty ones do not count.

    `text` and `offsets` hold the tokens as a Batch does. The word STOP stands for `WORD_GAP`.
    """

    written: Vocabulary
    size: int  # the words that are cleaned
    firsts: I64
    offsets: I64
    text: U8


def _nothing_known() -> _Known:
    gap = Batch.of_strings([WORD_GAP])
    return _Known(Vocabulary(), 1, np.array([0, 1]), gap.offsets, gap.data.copy())


class Replacer:
    """Any number of threads may call it. They read a snapshot, and take turns to add to it."""

    def __init__(self, clean: Callable[[Batch], list[str]], between: int, keep_empty: bool) -> None:
        self._clean, self._between, self._keep_empty = clean, between, keep_empty
        self._known, self._lock = _nothing_known(), threading.Lock()

    def __call__(self, scan: Scan) -> Scan:
        known, ids = self._look_up(scan)
        tokens, size = _measure(ids, known.firsts, known.offsets)
        if size > 3 * MAX_TEXT_BYTES:
            raise InputError(f"a cleaned text {TOO_LONG}")
        sentences = len(scan.sentence_ends) + len(ids) * (self._between == SENTENCE_END)
        if self._between == GAP:
            tokens, size = tokens + len(ids), size + len(ids) * int(known.offsets[1])
        sizes = tokens, tokens, sentences, len(scan.text_ends)
        spans = Spans(*(np.empty(size, np.uint32) for size in sizes))
        old = Spans(scan.words.starts, scan.words.ends, scan.sentence_ends, scan.text_ends)
        tokens, sentences = _replace(
            ids, old, known.firsts, known.offsets, self._between, self._keep_empty, spans
        )
        words = Words(known.text, spans.starts[:tokens], spans.ends[:tokens])
        space = workspace(size + sentences)
        return Scan(words, spans.sentence_ends[:sentences], spans.text_ends, space)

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
            self._known = known if known.size <= _MAX_REMEMBERED else _nothing_known()
        return known, ids

    def _learn(self, known: _Known) -> _Known:
        """Clean the words that were added. Nothing that the older snapshot holds is changed."""
        cleaned = Batch.of_strings(self._clean(known.written.batch(known.size)))
        tokens = Batch.of_lines(cleaned.data.tobytes()).offsets
        used = known.firsts[known.size]
        size = known.offsets[used]
        return _Known(
            known.written,
            len(known.written),
            _appended(known.firsts, known.size, used + tokens.searchsorted(cleaned.offsets)),
            _appended(known.offsets, used, size + tokens),
            _appended(known.text, size, cleaned.data[: cleaned.size + PADDING_BYTES]),
        )


def _appended(array: NDArray[Any], used: int, more: NDArray[Any]) -> NDArray[Any]:
    if used + len(more) > len(array):
        array = enlarged(array, used, 4 * (used + len(more)))
    array[used : used + len(more)] = more
    return array


@kernel
def _measure(ids: U32, firsts: I64, offsets: I64) -> tuple[int, int]:
    """The most tokens that the words become, and their bytes with a separator each."""
    tokens = size = signed(0)
    for i in range(len(ids)):
        first, last = firsts[ids[i]], firsts[ids[i] + 1]
        tokens, size = tokens + last - first, size + offsets[last] - offsets[first]
    return tokens, size


@kernel
def _replace(
    ids: U32, old: Spans, firsts: I64, offsets: I64, between: int, keep_empty: bool, new: Spans
) -> tuple[int, int]:
    """Return the number of tokens and of sentences."""
    word = sentence = tokens = sentences = opened = last_end = signed(0)
    for text in range(len(old.text_ends)):
        while sentence < old.text_ends[text]:
            while word < old.sentence_ends[sentence]:
                first, last = firsts[ids[word]], firsts[ids[word] + 1]
                if between != NOTHING and offsets[last] - offsets[first] > 1:
                    if tokens > opened and between == SENTENCE_END:
                        new.sentence_ends[sentences] = opened = tokens
                        sentences += 1
                    elif tokens > opened and old.starts[word] > last_end:
                        new.starts[tokens], new.ends[tokens] = 0, offsets[1] - 1
                        tokens += 1
                    last_end = signed(old.ends[word])
                for token in range(first, last):
                    start, end = offsets[token], offsets[token + 1] - 1
                    new.starts[tokens], new.ends[tokens] = start, end
                    tokens += end > start
                word += 1
            if tokens > opened or keep_empty:
                new.sentence_ends[sentences] = opened = tokens
                sentences += 1
            sentence += 1
        new.text_ends[text] = sentences
    return tokens, sentences
