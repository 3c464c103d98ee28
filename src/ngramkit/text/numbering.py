"""Tokens to ids. Each written form of a word is brought to its standard form only once."""

from typing import Protocol

import numpy as np

from ngramkit.reading.batch import PADDING, Batch
from ngramkit.runtime.arrays import U32, Out, unsigned
from ngramkit.runtime.growing import GrowingArray
from ngramkit.runtime.intrinsics import lowest_bit
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import PerThread
from ngramkit.text.scans import Scan
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, UNK, Vocabulary, Words, find_words

_MAX_REMEMBERED = 1 << 18  # written forms a thread, so that streams take constant memory
_GAP = (1 << 32) - 1


class WordIds(Protocol):
    """A vocabulary that is only looked up in."""

    def __len__(self) -> int: ...

    def find(self, words: Words, missing: int = UNK, out: U32 | None = None) -> U32: ...

    def id(self, word: str, missing: int = UNK) -> int: ...


class Numbering:
    """Gives words their ids. Any thread may `look_up` a batch, and one thread `add`s, in order.

    So the ids follow first appearance, for any number of threads.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._written = self.vocabulary = Vocabulary()
        self._standard_ids = GrowingArray()
        self._standard_ids.extend(len(RESERVED))[:] = _GAP, UNK, BOS, EOS
        self._ready = self._standard_ids.array  # the part that other threads may read

    def look_up(self, scan: Scan) -> tuple[U32, Words]:
        """The ids, with gaps for the words that are new, and those words."""
        (text, starts, ends), ready = scan.words, self._ready
        ids, gaps = scan.space.ids[: len(starts)], scan.space.gaps
        missing = STOP if scan.to_respell else _GAP
        gaps = gaps[: find_words(self._written.table, len(ready), *scan.words, missing, ids, gaps)]
        if scan.to_respell:
            renumber(ids, ready)
        return ids, Words(text, starts.take(gaps), ends.take(gaps))

    def add(self, words: Words, respell: bool) -> U32:
        first = len(self._written)
        ids = self._written.add(words)
        standard_ids = self._standard_ids.extend(len(self._written) - first)
        if respell and len(standard_ids):
            if self.vocabulary is self._written:
                self.vocabulary = Vocabulary()
            fresh = _spelled(self._written.batch(first), self._tokenizer)
            self.vocabulary.add(Words.of(fresh), standard_ids)
        else:
            standard_ids[:] = np.arange(first, len(self._written))
        self._ready = self._standard_ids.array
        return self._ready.take(ids)


class KnownWords:
    """Gives words their ids in a fixed vocabulary, or `missing`. Threads may share it."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: WordIds, missing: int = UNK) -> None:
        self._tokenizer, self._vocabulary, self._missing = tokenizer, vocabulary, missing
        self._seen = PerThread(lambda: (Vocabulary(), GrowingArray()))  # written forms, and ids

    def look_up(self, scan: Scan) -> U32:
        if not scan.to_respell:
            return self._vocabulary.find(scan.words, self._missing, scan.space.ids)
        written, known = self._seen.value
        ids = written.add(scan.words, scan.space.ids)
        fresh = _spelled(written.batch(known.size), self._tokenizer)
        self._vocabulary.find(Words.of(fresh), self._missing, known.extend(len(fresh)))
        renumber(ids, known.array)
        if len(written) > _MAX_REMEMBERED:
            del self._seen.value
        return ids


def _spelled(words: Batch, tokenizer: Tokenizer) -> Batch:
    return Batch.of_lines(tokenizer.spell_all(words).encode() + PADDING)


@kernel
def renumber(ids: Out[U32], new_ids: U32) -> None:
    """`ids[:] = new_ids[ids]`, without NumPy's conversion of the indices to 64 bits."""
    for i in range(len(ids)):
        ids[i] = new_ids[ids[i]]


@kernel
def fill_gaps(tokens: U32, fillers: U32, out: Out[U32]) -> None:
    """Copy the tokens, with the next filler in each gap that `Numbering.look_up` left."""
    used = 0
    for start in range(0, len(tokens), 64):
        gaps = unsigned(0)
        for i in range(unsigned(min(64, len(tokens) - start))):
            out[unsigned(start) + i] = token = tokens[unsigned(start) + i]
            gaps |= unsigned(token == _GAP) << i
        while gaps:
            out[start + lowest_bit(gaps)] = fillers[used]
            gaps, used = gaps & (gaps - unsigned(1)), used + 1
