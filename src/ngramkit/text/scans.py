"""A batch's tokens as spans of bytes, with the ends of their sentences and texts."""

from dataclasses import dataclass

import numpy as np

from ngramkit.reading.batch import PADDING, PADDING_BYTES, Batch
from ngramkit.runtime.arrays import U32
from ngramkit.text.characters import character_kinds
from ngramkit.text.scanner import join_spans, list_spans, mark_spaces, mark_words
from ngramkit.text.sentences import listed_words
from ngramkit.text.vocabulary import Words
from ngramkit.text.workspace import Workspace, workspace


@dataclass(frozen=True)
class Scan:
    """Valid until the thread scans its next batch."""

    words: Words
    sentence_ends: U32  # in tokens
    text_ends: U32  # in sentences
    space: Workspace
    to_respell: bool = False  # whether `Tokenizer.spell` may change the words

    def joined(self) -> memoryview:
        """Spaces between the tokens, and a sentence a line."""
        _, starts, ends = self.words
        size = int((ends - starts).sum()) + len(starts) + len(self.sentence_ends)
        out = np.empty(size + PADDING_BYTES, np.uint8)
        return out.data[: join_spans(*self.words, self.sentence_ends, out)]

    def sentences(self) -> list[list[str]]:
        tokens, ends = self.words.strings(), self.sentence_ends.tolist()
        return [tokens[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def scan_words(batch: Batch, punctuation: bool, split_sentences: bool) -> Scan:
    space, tables = workspace(batch.size), (character_kinds(), listed_words())
    mark_words(batch.data, batch.size, *tables, punctuation, split_sentences, space.planes)
    return Scan(*finish_scan(batch, split_sentences, False, space), space, True)


def scan_spaces(batch: Batch, split_sentences: bool, to_respell: bool) -> Scan:
    space = workspace(batch.size)
    mark_spaces(batch.data, batch.size, True, space.planes)
    return Scan(*finish_scan(batch, split_sentences, True, space), space, to_respell)


def finish_scan(
    batch: Batch, split_sentences: bool, keep_empty: bool, space: Workspace
) -> tuple[Words, U32, U32]:
    """The tokens, `sentence_ends` and `text_ends` that are marked in the workspace's planes."""
    spans = space.spans
    tokens, sentences = list_spans(space.planes, batch.offsets, split_sentences, keep_empty, spans)
    words = Words(batch.data, spans.starts[:tokens], spans.ends[:tokens])
    return words, spans.sentence_ends[:sentences], spans.text_ends[: len(batch)]


def given_tokens(batch: Batch, keep_empty: bool) -> Scan:
    """Each token list is a sentence. Empty strings are not tokens."""
    assert batch.token_counts is not None
    text, starts, ends = Words.of(batch)
    real = ends > starts
    list_ends = np.concatenate(([0], np.cumsum(real)))[np.cumsum(batch.token_counts)]
    kept = (np.diff(list_ends, prepend=0) > 0) | keep_empty
    words, text_ends = Words(text, starts[real], ends[real]), np.cumsum(kept, dtype=np.uint32)
    return Scan(words, list_ends[kept].astype(np.uint32), text_ends, workspace(batch.size))


def sentences_as_tokens(scan: Scan) -> Scan:
    """Each sentence becomes one token, and so each text one sentence."""
    lines = Batch.of_lines(b"".join([scan.joined(), PADDING]))
    per_text = np.diff(scan.text_ends, prepend=0).astype(np.int64)
    return given_tokens(Batch(lines.data, lines.offsets, per_text), False)
