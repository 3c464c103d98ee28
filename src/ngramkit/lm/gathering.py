"""The n-grams that a model is trained on, with sentence markers: from texts, or from counts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.counter import count_corpus, extend, unigram_index
from ngramkit.counting.counts import NgramCounts
from ngramkit.counting.grouping import tally
from ngramkit.counting.index import NgramIndex
from ngramkit.counting.measures import values_to_sum
from ngramkit.counting.tallying import Tallier
from ngramkit.errors import InputError
from ngramkit.lm.recipe import Recipe
from ngramkit.lm.tables import widths
from ngramkit.runtime.arrays import F64, I64, U32, Table
from ngramkit.text.corpus import Corpus
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, Vocabulary

_Listed = tuple[Table, I64]  # n-grams as rows of tokens, and their counts


@dataclass(frozen=True)
class Gathered:
    index: NgramIndex
    counts: list[U32]
    vocabulary: Vocabulary
    tokenizer: Tokenizer


def from_corpus(
    corpus: Corpus, weights: Iterable[float] | None, recipe: Recipe, threads: int | None
) -> Gathered:
    """A text of weight 3 counts as three copies of it."""
    per_text = None if weights is None else _checked_weights(weights, len(corpus.text_ends))
    if per_text is not None or _limits_words(recipe):
        words, tokens = len(corpus.vocabulary), corpus.tokens
        frequencies: NDArray[Any] = tally(tokens, words)
        if per_text is not None:
            per_token = np.repeat(per_text, np.diff(corpus.text_ends, prepend=0))
            frequencies = np.bincount(tokens, per_token, words)
            tokens = np.where(per_token > 0, tokens, np.uint32(STOP))
        vocabulary, new_ids = _chosen_words(
            corpus.vocabulary, frequencies, recipe, corpus.tokenizer
        )
        corpus = replace(corpus, tokens=new_ids[tokens], vocabulary=vocabulary)
    tallier, orders = None, range(1, recipe.order + 1)
    if per_text is not None:
        one_label = np.zeros(len(per_text), np.uint32)
        tallier = Tallier(corpus, orders, one_label, per_text[:, None], False, each_time=True)
    index, counts = count_corpus(corpus, widths(recipe.order), threads, tallier)
    for n, rows in tallier.result().items() if tallier else ():
        counts[n - 1][rows.slots] = _narrowed(rows.sums[:, 0])
    return Gathered(index, counts, corpus.vocabulary, corpus.tokenizer)


def _checked_weights(weights: Iterable[float], texts: int) -> F64:
    values = values_to_sum({"weights": weights}, texts)[1][:, 0]
    if not ((values >= 0) & (values == values.round())).all():
        raise InputError("weights are counts: whole numbers of 0 or more; scale and round them")
    return values


def _narrowed(counts: NDArray[Any]) -> U32:
    if counts.max(initial=0) >= 1 << 32:
        raise InputError("a count is over 4 billion, the limit; use smaller weights or less text")
    return counts.astype(np.uint32)


def _limits_words(recipe: Recipe) -> bool:
    return recipe.min_count > 1 or recipe.max_words is not None or recipe.vocabulary is not None


def _chosen_words(
    seen: Vocabulary, frequencies: NDArray[Any], recipe: Recipe, tokenizer: Tokenizer
) -> tuple[Vocabulary, U32]:
    """The model's vocabulary, and each seen word's id in it, which is UNK for those left out."""
    if recipe.vocabulary is not None:
        is_seen, listed = partial(seen.id, missing=STOP), list[str]()
        for word in recipe.vocabulary:
            if tokenizer.cleans:
                listed += tokenizer.split_ngram(word, is_seen)
            else:
                listed.append(word if is_seen(word) else tokenizer.spell(word))
        vocabulary = Vocabulary(listed)
        new_ids = vocabulary.find(seen.words())
        new_ids[STOP] = STOP
        return vocabulary, new_ids
    ids = np.flatnonzero(frequencies >= recipe.min_count)
    ids = ids[ids >= len(RESERVED)]
    best = np.argsort(-frequencies[ids].astype(float), kind="stable")[: recipe.max_words]
    return seen.subset(np.sort(ids[best]).astype(np.uint32))


def from_counts(source: NgramCounts, recipe: Recipe, threads: int | None) -> Gathered:
    """Counts hold no markers, but they imply them: whatever follows nothing, follows <s>."""
    index, totals, seen = source.tables()
    if source.orders[0] > 1 or source.orders[-1] < recipe.order or source.tokenizer.trim:
        raise InputError(f"this model needs untrimmed counts of n=(1, {recipe.order}); count those")
    if totals[1][[BOS, EOS]].any():
        raise InputError("the counts hold <s> or </s>; train on their texts")
    vocabulary, new_ids = _chosen_words(seen, totals[1], recipe, source.tokenizer)
    marked = unigram_index(len(vocabulary), widths(recipe.order)[0])
    counts = []
    for n, parts in enumerate(_with_markers(index, totals, recipe.order, threads), 1):
        rows, amounts = (np.concatenate(columns) for columns in zip(*parts, strict=True))
        slots = (rows := new_ids[rows])[:, 0]
        if n > 1:
            parents = marked.find(rows[:, :-1])
            extend(marked, parents, rows[:, -1].copy(), widths(recipe.order)[n - 1], threads)
            slots = marked.children(n, parents, rows[:, -1])
        counts.append(_narrowed(np.bincount(slots, amounts, marked.slots(n))))
    return Gathered(marked, counts, vocabulary, source.tokenizer)


def _with_markers(
    index: NgramIndex, totals: dict[int, I64], order: int, threads: int | None
) -> list[list[_Listed]]:
    """For each order, its plain n-grams and those with <s>, </s> or both."""
    if index.order == 1:
        raise InputError("unigram counts do not show how many sentences end; count n=(1, 2)")
    top = min(max(order, 2), index.order)
    # Of each n-gram's occurrences: those that open a sentence, close one, and are a whole one
    opening, closing, whole = {}, {}, {}
    for n, suffixes in zip(range(1, top), index.suffixes(threads), strict=False):
        opening[n] = totals[n] - np.bincount(suffixes, totals[n + 1], len(totals[n]) + 1)[:-1]
        closing[n] = totals[n] - index.summed_by_parent(n, totals[n + 1])
    for n in range(1, top - 1):
        whole[n] = opening[n] - index.summed_by_parent(n, opening[n + 1])

    sentences = np.full(2, opening[1].sum())
    listed: list[list[_Listed]] = [[] for _ in range(order)]
    listed[0].append((np.array([[BOS], [EOS]], np.uint32), sentences))
    kinds = ((totals, 0, 0), (opening, 1, 0), (closing, 0, 1), (whole, 1, 1))
    for amounts, before, after in kinds:
        for n in range(1, order + 1 - before - after):
            slots = np.flatnonzero(amounts[n]).astype(np.uint32)
            rows = np.pad(
                index.rows(n, slots), ((0, 0), (before, after)), constant_values=(BOS, EOS)
            )
            listed[n - 1 + before + after].append((rows, amounts[n][slots]))
    return listed
