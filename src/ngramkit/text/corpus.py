"""Texts as one array of token ids. This is where strings become numbers, once."""

from dataclasses import dataclass

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import PADDING, Batch
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import I64, U32, Out, signed, unsigned
from ngramkit.runtime.growing import GrowingArray
from ngramkit.runtime.intrinsics import lowest_bit
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import PerThread, map_ordered, slices
from ngramkit.text.tokenizer import Scan, Tokenizer, checked
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, UNK, Vocabulary, Words, find_words
from ngramkit.text.workspace import Workspace

MAX_TOKENS = (1 << 32) - 1  # Positions are 32-bit.

_MAX_REMEMBERED = 1 << 18  # written forms a thread, so that streams take constant memory
_GAP = (1 << 32) - 1
_WORDS_PER_SPELLING = 2048  # Python lowercases pure ASCII much faster, so take few at a time.


@dataclass(frozen=True)
class Corpus:
    """Each sentence is its tokens and a STOP or, with markers, `<s>`, its tokens, `</s>`, STOP.

    Text i is `tokens[text_ends[i - 1] : text_ends[i]]`.
    """

    tokens: U32
    text_ends: I64
    vocabulary: Vocabulary
    tokenizer: Tokenizer


@dataclass(frozen=True)
class _Piece:
    """One batch as a corpus, with _GAP for each of the `new_words`."""

    tokens: U32
    text_ends: I64
    new_words: Words
    from_lists: bool


class _Numbering:
    """Gives words their ids. Any thread may `look_up` a batch, and one thread `add`s, in order.

    So the ids are the same for any number of threads. Words are looked up as they are written,
    and each written form is brought to its standard form only once.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._written = self.vocabulary = Vocabulary()
        self._standard_ids = GrowingArray()
        self._standard_ids.extend(len(RESERVED))[:] = _GAP, UNK, BOS, EOS
        self._ready = self._standard_ids.array  # the part that other threads may read

    def look_up(self, words: Words, space: Workspace) -> tuple[U32, Words]:
        """The ids, and the words for their gaps."""
        ready, ids = self._ready, space.ids[: len(words.starts)]
        gaps = space.gaps[
            : find_words(self._written.table, len(ready), *words, STOP, ids, space.gaps)
        ]
        gather(ready, ids, ids)
        return ids, Words(words.text, words.starts.take(gaps), words.ends.take(gaps))

    def add(self, words: Words, respell: bool) -> U32:
        first = len(self._written)
        ids = self._written.add(words)
        standard_ids = self._standard_ids.extend(len(self._written) - first)
        if respell and len(standard_ids):
            if self.vocabulary is self._written:
                self.vocabulary = Vocabulary()
            fresh = spelled(self._written.batch(first), self._tokenizer)
            self.vocabulary.add(Words.of(fresh), standard_ids)
        else:
            standard_ids[:] = np.arange(first, len(self._written))
        self._ready = self._standard_ids.array
        return self._ready.take(ids)


def encode(
    texts: Texts,
    tokenizer: Tokenizer | None = None,
    *,
    markers: bool = False,
    threads: int | None = None,
) -> Corpus:
    """Tokenize the texts and number their words in order of first appearance.

    Without a tokenizer, token lists count as pretokenized, and strings get the default one. That
    keeps punctuation where there are `markers`, since they are for a language model.
    """
    for_strings = checked(tokenizer) or Tokenizer(punctuation=markers)
    for_lists = tokenizer or Tokenizer.pretokenized()
    numbering = _Numbering(for_strings)

    def look_up(batch: Batch) -> _Piece:
        from_lists = batch.token_counts is not None
        scan = (for_lists if from_lists else for_strings).scan(batch)
        ids, new_words = numbering.look_up(scan.words, scan.space)
        return _Piece(*arrange(scan, ids, markers, markers), new_words, from_lists)

    tokens, text_ends, from_lists = GrowingArray(), [np.empty(0, np.int64)], False
    for piece in map_ordered(look_up, batches(texts), threads):
        if tokens.size + len(piece.tokens) > MAX_TOKENS:
            raise InputError("the texts hold over 4 billion tokens, the limit; use fewer")
        from_lists |= piece.from_lists
        text_ends.append(piece.text_ends + tokens.size)
        new_ids = numbering.add(piece.new_words, for_strings.respells and not from_lists)
        _fill_gaps(piece.tokens, new_ids, tokens.extend(len(piece.tokens)))
    used = for_lists if from_lists else for_strings
    return Corpus(tokens.array, np.concatenate(text_ends), numbering.vocabulary, used)


def spelled(words: Batch, tokenizer: Tokenizer) -> Batch:
    """Distinct words in their standard form. Work per word, not per token, belongs here."""
    if not tokenizer.respells:
        return words
    text = words.data.data
    parts = (
        tokenizer.spell(str(text[words.offsets[part.start] : words.offsets[part.stop]], "utf-8"))
        for part in slices(len(words), _WORDS_PER_SPELLING)
    )
    return Batch.of_lines(b"".join([*(part.encode() for part in parts), PADDING]))


class Encoder:
    """Turns batches into the ids of a fixed vocabulary, with UNK for other words. Thread-safe."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary) -> None:
        self._tokenizer, self._vocabulary = tokenizer, vocabulary
        self._seen = PerThread(lambda: (Vocabulary(), GrowingArray()))  # written forms, and ids

    def encode(self, batch: Batch, bos: bool, eos: bool) -> tuple[U32, I64]:
        """The batch as a corpus's `tokens` and `text_ends`."""
        scan = self._tokenizer.scan(batch)
        if batch.token_counts is not None or not self._tokenizer.respells:
            return arrange(scan, self._vocabulary.find(scan.words, UNK, scan.space.ids), bos, eos)
        written, known = self._seen.value
        ids = written.add(scan.words, scan.space.ids)
        fresh = spelled(written.batch(known.size), self._tokenizer)
        self._vocabulary.find(Words.of(fresh), UNK, known.extend(len(fresh)))
        gather(known.array, ids, ids)
        if len(written) > _MAX_REMEMBERED:
            del self._seen.value
        return arrange(scan, ids, bos, eos)


def arrange(scan: Scan, ids: U32, bos: bool, eos: bool) -> tuple[U32, I64]:
    """A scanned batch as a corpus's `tokens` and `text_ends`."""
    sentences = len(scan.sentence_ends)
    tokens = np.empty(len(ids) + sentences * (1 + bos + eos), np.uint32)
    offsets = np.zeros(sentences + 1, np.uint32)
    size = lay_out(ids, scan.sentence_ends, bos, eos, tokens, offsets)
    return tokens[:size], offsets.take(scan.text_ends).astype(np.int64)


@kernel
def lay_out(
    ids: U32, sentence_ends: U32, bos: bool, eos: bool, tokens: Out[U32], offsets: Out[U32]
) -> int:
    """Write the sentences with their markers, and where each ends. Return the size."""
    at = start = signed(0)
    for sentence in range(len(sentence_ends)):
        end = stop = signed(sentence_ends[sentence])
        if bos:
            start += start < end and ids[start] == BOS
            tokens[at] = BOS
            at += 1
        if eos:
            stop -= start < end and ids[end - 1] == EOS
        # A marker that is written in the middle of a sentence is no boundary, and no known word.
        stray_bos, stray_eos = UNK if bos else BOS, UNK if eos else EOS
        for i in range(stop - start):
            token = ids[unsigned(start + i)]
            token = stray_bos if token == BOS else stray_eos if token == EOS else token
            tokens[unsigned(at + i)] = token
        at += stop - start
        if eos:
            tokens[at] = EOS
            at += 1
        tokens[at] = STOP
        at += 1
        offsets[sentence + 1] = at
        start = end
    return at


@kernel
def gather(values: U32, indices: U32, out: Out[U32]) -> None:
    """`out[i] = values[indices[i]]`, without NumPy's conversion of the indices to 64 bits."""
    for i in range(len(indices)):
        out[i] = values[indices[i]]


@kernel
def _fill_gaps(tokens: U32, fillers: U32, out: Out[U32]) -> None:
    used = 0
    for start in range(0, len(tokens), 64):
        gaps = unsigned(0)
        for i in range(unsigned(min(64, len(tokens) - start))):
            out[unsigned(start) + i] = token = tokens[unsigned(start) + i]
            gaps |= unsigned(token == _GAP) << i
        while gaps:
            out[start + lowest_bit(gaps)] = fillers[used]
            gaps, used = gaps & (gaps - unsigned(1)), used + 1
