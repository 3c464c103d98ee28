"""Texts as one array of token ids. This is where strings become numbers, once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import I64, U32, Out, signed, unsigned
from ngramkit.runtime.growing import GrowingArray
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import map_ordered
from ngramkit.text.numbering import Numbering, fill_gaps
from ngramkit.text.scans import Scan
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or
from ngramkit.text.vocabulary import BOS, EOS, STOP, UNK, Vocabulary, Words

MAX_TOKENS = (1 << 32) - 1  # Positions are 32-bit.


@dataclass(frozen=True)
class Corpus:
    """Each sentence is its tokens and a STOP or, with markers, `<s>`, its tokens, `</s>`, STOP.

    Text i is `tokens[text_ends[i - 1] : text_ends[i]]`.
    """

    tokens: U32
    text_ends: I64
    vocabulary: Vocabulary
    tokenizer: Tokenizer

    @property
    def texts(self) -> int:
        return len(self.text_ends)

    def parts(self, size: int) -> Iterator[tuple[U32, I64]]:
        """Whole texts of about `size` tokens in all: a view of those, and their `text_ends`."""
        ends = self.text_ends
        cuts = ends.searchsorted(np.arange(size, len(self.tokens), size)).tolist()
        for first, last in pairwise(sorted({0, *cuts, len(ends)})):
            start = ends[first - 1] if first else 0
            yield self.tokens[start : ends[last - 1]], ends[first:last] - start


@dataclass(frozen=True)
class _Piece:
    """One batch as a corpus, with a gap for each of the `new_words`."""

    tokens: U32
    text_ends: I64
    new_words: Words
    batch: Batch
    to_respell: bool


# It is told the number of tokens and texts so far, and the vocabulary's bytes. It may ask for them
# as a corpus, and returns whether it has taken them.
Spill = Callable[[int, int, Callable[[], Corpus]], bool]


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
    return encode_batches(batches(texts), tokenizer, markers, threads)


def encode_batches(
    parts: Iterable[Batch],
    tokenizer: Tokenizer | None,
    markers: bool,
    threads: int | None,
    spill: Spill | None = None,
) -> Corpus:
    for_strings = tokenizer_or(Tokenizer(punctuation=markers), tokenizer)
    for_lists = tokenizer or Tokenizer.pretokenized()
    used = for_strings

    def scan(batch: Batch) -> Scan:
        nonlocal used
        if batch.token_counts is None:
            return for_strings.scan(batch)
        used = for_lists
        return for_lists.scan(batch)

    return replace(encode_with(scan, for_strings, parts, markers, threads, spill), tokenizer=used)


def encode_with(
    scanner: Callable[[Batch], Scan],
    tokenizer: Tokenizer,
    parts: Iterable[Batch],
    markers: bool,
    threads: int | None,
    spill: Spill | None = None,
) -> Corpus:
    """`encode`, for any way to find tokens. The tokenizer spells those that need it."""
    numbering = Numbering(tokenizer)

    def look_up(batch: Batch) -> _Piece:
        scan = scanner(batch)
        ids, new_words = numbering.look_up(scan)
        return _Piece(*arrange(scan, ids, markers, markers), new_words, batch, scan.to_respell)

    def so_far() -> Corpus:
        return Corpus(tokens.array, np.concatenate(text_ends), numbering.vocabulary, tokenizer)

    tokens, text_ends, texts = GrowingArray(), [np.empty(0, np.int64)], 0
    for piece in map_ordered(look_up, parts, threads):
        if tokens.size + len(piece.tokens) > MAX_TOKENS:
            raise InputError("the texts hold over 4 billion tokens, the limit; use fewer")
        new_ids = numbering.add(piece.new_words, piece.to_respell)
        if (new_ids <= EOS).any():  # <S> has become the marker <s>, which changes the layout.
            piece = look_up(piece.batch)
        text_ends.append(piece.text_ends + tokens.size)
        fill_gaps(piece.tokens, new_ids, tokens.extend(len(piece.tokens)))
        texts += len(piece.text_ends)
        if spill and spill(max(tokens.size, texts), numbering.vocabulary.nbytes, so_far):
            tokens.size, text_ends, texts = 0, text_ends[:1], 0
    return so_far()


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
