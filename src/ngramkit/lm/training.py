"""From a corpus to a model's index: count, smooth, prune."""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from ngramkit.counting.counter import count_corpus
from ngramkit.counting.index import MAX_ORDER, NgramIndex
from ngramkit.counting.rebuild import Selection, rebuild
from ngramkit.errors import InputError
from ngramkit.lm import kneser_ney
from ngramkit.lm.tables import backoffs, log_probs, widths
from ngramkit.reading.texts import Texts
from ngramkit.runtime.arrays import Flags
from ngramkit.text.corpus import encode
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, UNK, Vocabulary

SMOOTHINGS = ("kneser-ney",)


def train(
    texts: Texts,
    order: int,
    smoothing: str,
    prune: int | Sequence[int],
    tokenizer: Tokenizer | None,
    threads: int | None,
) -> tuple[NgramIndex, Vocabulary, Tokenizer, dict[str, Any]]:
    """Return the parts of a `LanguageModel`."""
    if not isinstance(order, Integral) or not 1 <= order <= MAX_ORDER:
        raise InputError(f"the order must be a whole number from 1 to {MAX_ORDER}, not {order!r}")
    if smoothing not in SMOOTHINGS:
        raise InputError(f"unknown smoothing {smoothing!r}; choose from {', '.join(SMOOTHINGS)}")
    thresholds = _thresholds(prune, order)

    corpus = encode(texts, tokenizer, markers=True, threads=threads)
    vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
    index, counts = count_corpus(corpus, widths(order), threads)
    del corpus
    sentences = int(counts[0][BOS])
    tokens = int(counts[0].sum(dtype=np.int64)) - 2 * sentences
    if tokens == 0:
        raise InputError("there are no words to train on; check that the input is not empty")

    kept = [count > threshold for count, threshold in zip(counts, thresholds, strict=True)]
    kept[0][[UNK, BOS, EOS]] = True
    discounts = kneser_ney.estimate(index, counts, kept, threads)
    if any(thresholds):
        index, vocabulary = _pruned(index, vocabulary, kept, threads)
    training = {
        "smoothing": smoothing,
        "corpus_sentences": sentences,
        "corpus_tokens": tokens,
        "prune": thresholds,
        "discounts": [list(three) for three in discounts],
    }
    return index, vocabulary, tokenizer, training


def _thresholds(prune: int | Sequence[int], order: int) -> list[int]:
    given = list(prune) if isinstance(prune, Sequence | np.ndarray) else [prune]
    if not all(isinstance(count, Integral) and count >= 0 for count in given):
        raise InputError(f"prune takes counts of 0 or more, such as (0, 0, 1), not {prune!r}")
    if len(given) > order:
        raise InputError(f"prune has {len(given)} counts for {order} orders; give one an order")
    if any(lower > higher for lower, higher in pairwise(given)):
        raise InputError(
            "the prune counts must not fall as the order rises, since an n-gram needs its parts"
        )
    given = given or [0]
    return [int(count) for count in given + given[-1:] * (order - len(given))]


def _pruned(
    index: NgramIndex, vocabulary: Vocabulary, kept: list[Flags], threads: int | None
) -> tuple[NgramIndex, Vocabulary]:
    slots = [np.flatnonzero(flags).astype(np.uint32) for flags in kept]
    vocabulary, new_ids = vocabulary.subset(slots[0])
    selection = Selection(index, new_ids, slots)
    smaller, moves = rebuild([selection], len(vocabulary), widths(index.order), threads)
    for n, (old, (moved,)) in enumerate(zip(slots, moves, strict=True), 1):
        for column in (log_probs, backoffs) if n < index.order else (log_probs,):
            column(smaller, n)[moved[old]] = column(index, n)[old]
    return smaller, vocabulary
