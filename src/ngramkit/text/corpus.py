"""Texts as one array of token ids. This is where strings become numbers, once."""

from dataclasses import dataclass

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import PADDING, Batch
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import I64, U32, Out
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import PerThread, map_ordered, run_all, slices
from ngramkit.text.tokenizer import Scan, Tokenizer, checked
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, UNK, Vocabulary, Words

MAX_TOKENS = (1 << 32) - 1  # Positions are 32-bit.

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
    """One batch, in the ids of its thread's vocabulary, where it added `new_words`."""

    tokens: U32
    text_ends: I64
    vocabulary: Vocabulary
    new_words: Batch
    first_new: int
    from_token_lists: bool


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
    seen = PerThread(Vocabulary)

    def encode_batch(batch: Batch) -> _Piece:
        from_lists = batch.token_counts is not None
        scan = (for_lists if from_lists else for_strings).scan(batch)
        vocabulary, first_new = seen.value, len(seen.value)
        ids = vocabulary.add(scan.words, scan.space.ids)
        laid_out = arrange(scan, ids, markers, markers)
        return _Piece(*laid_out, vocabulary, vocabulary.batch(first_new), first_new, from_lists)

    # A word's first batch is also the first in which that batch's thread meets it, so adding each
    # piece's new words in turn gives the same ids for any number of threads.
    vocabulary = Vocabulary()
    pieces: list[_Piece] = []
    new_ids: dict[Vocabulary, list[U32]] = {}
    size = 0
    with progress("tokenizing", None, " tokens") as advance:
        for piece in map_ordered(encode_batch, batches(texts), threads):
            words = piece.new_words
            ids = add_spelled(vocabulary, words, for_strings, piece.from_token_lists)
            reserved = np.arange(len(RESERVED), dtype=np.uint32)
            new_ids.setdefault(piece.vocabulary, [reserved]).append(ids)
            pieces.append(piece)
            size += len(piece.tokens)
            advance(len(piece.tokens))
            if size > MAX_TOKENS:
                raise InputError("the texts hold over 4 billion tokens, the limit; use fewer")

    tokens = np.empty(size, np.uint32)
    starts = np.cumsum([0, *(len(piece.tokens) for piece in pieces)])
    renumbering = {own: np.concatenate(ids) for own, ids in new_ids.items()}

    def renumber(number: int) -> None:
        piece = pieces[number]
        gather(renumbering[piece.vocabulary], piece.tokens, tokens[starts[number] :])

    run_all(renumber, range(len(pieces)), threads)
    text_ends = [piece.text_ends + start for piece, start in zip(pieces, starts, strict=False)]
    from_lists = any(piece.from_token_lists for piece in pieces)
    return Corpus(
        tokens,
        np.concatenate([np.empty(0, np.int64), *text_ends]),
        vocabulary,
        for_lists if from_lists else for_strings,
    )


def add_spelled(vocabulary: Vocabulary, words: Batch, tokenizer: Tokenizer, given: bool) -> U32:
    return vocabulary.add(Words.of(words if given else spelled(words, tokenizer)))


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


def known_ids(batch: Batch, scan: Scan, tokenizer: Tokenizer, vocabulary: Vocabulary) -> U32:
    """The ids of a scanned batch's tokens in a fixed vocabulary, and UNK for other words."""
    if batch.token_counts is not None or not tokenizer.respells:
        return vocabulary.find(scan.words, UNK, scan.space.ids)
    own = Vocabulary()
    ids = own.add(scan.words, scan.space.ids)
    gather(vocabulary.find(Words.of(spelled(own.batch(), tokenizer))), ids, ids)
    return ids


def arrange(scan: Scan, ids: U32, bos: bool, eos: bool) -> tuple[U32, I64]:
    """A scanned batch as a corpus's `tokens` and `text_ends`."""
    sentences = len(scan.sentence_ends)
    tokens = np.empty(len(ids) + sentences * (1 + bos + eos), np.uint32)
    offsets = np.zeros(sentences + 1, np.uint32)
    size = lay_out(ids, scan.sentence_ends, bos, eos, tokens, offsets)
    return tokens[:size], offsets[scan.text_ends].astype(np.int64)


@kernel
def lay_out(
    ids: U32, sentence_ends: U32, bos: bool, eos: bool, tokens: Out[U32], offsets: Out[U32]
) -> int:
    """Write the sentences with their markers, and where each ends. Return the size."""
    at = start = np.int64(0)
    for sentence in range(len(sentence_ends)):
        end = stop = np.int64(sentence_ends[sentence])
        if bos:
            start += start < end and ids[start] == BOS
            tokens[at] = BOS
            at += 1
        if eos:
            stop -= start < end and ids[end - 1] == EOS
        # A marker that is written in the middle of a sentence is no boundary, and no known word.
        stray_bos, stray_eos = UNK if bos else BOS, UNK if eos else EOS
        for i in range(stop - start):
            token = ids[np.uint64(start + i)]
            token = stray_bos if token == BOS else stray_eos if token == EOS else token
            tokens[np.uint64(at + i)] = token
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
