"""From a corpus back to tokens."""

import gc
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ngramkit.reading.batch import PADDING, PADDING_BYTES
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.threads import TASK_SIZE, map_ordered
from ngramkit.text.corpus import Corpus
from ngramkit.text.scanner import join_spans
from ngramkit.text.vocabulary import STOP, Vocabulary


def as_lists(corpus: Corpus, words: list[str]) -> list[list[str]]:
    """A list of tokens for each text. Equal tokens are one string."""
    strings, lists, was_on = np.array(words, object), [], gc.isenabled()
    gc.disable()  # It would walk through all lists again and again, and find no cycle.
    try:
        for tokens, ends in map(without_stops, corpus.parts(TASK_SIZE)):
            flat = strings.take(tokens).tolist()
            lists += [flat[start:end] for start, end in pairwise([0, *ends.tolist()])]
    finally:
        if was_on:
            gc.enable()
    return lists


def as_lines(
    corpus: Corpus, vocabularies: Sequence[Vocabulary], threads: int | None
) -> Iterator[memoryview]:
    """Spaces between the tokens, and a text a line. The ids go through the vocabularies in turn."""
    batches = [vocabulary.batch() for vocabulary in vocabularies]
    text = np.concatenate(
        [*(own.data[: own.size] for own in batches), np.frombuffer(PADDING, np.uint8)]
    )
    sizes = np.concatenate([np.diff(own.offsets) for own in batches]).astype(np.uint32)
    starts = np.cumsum(sizes, dtype=np.uint32) - sizes
    spans = np.column_stack([starts, starts + sizes - 1])

    def write(part: tuple[U32, I64]) -> memoryview:
        tokens, ends = without_stops(part)
        first, last = spans.take(tokens, axis=0).T.copy()
        out = np.empty(
            int((last - first).sum()) + len(tokens) + len(ends) + PADDING_BYTES, np.uint8
        )
        return out.data[: join_spans(text, first, last, ends.astype(np.uint32), out)]

    return map_ordered(write, corpus.parts(TASK_SIZE), threads)


def without_stops(part: tuple[U32, I64]) -> tuple[U32, I64]:
    tokens, ends = part
    is_stop = tokens == STOP
    return tokens[~is_stop], ends - np.flatnonzero(is_stop).searchsorted(ends)
