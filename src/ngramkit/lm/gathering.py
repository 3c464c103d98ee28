"""The n-grams that a model is trained on, with sentence markers: from texts, or from counts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.counter import count_corpus, extend, unigram_index
from ngramkit.counting.counts import NgramCounts
from ngramkit.counting.grouping import tally
from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.counting.measures import values_to_sum
from ngramkit.counting.tallying import Notes, Tallier, Tallying
from ngramkit.errors import InputError, warn
from ngramkit.lm.estimation import narrowed
from ngramkit.lm.in_memory import InMemory
from ngramkit.lm.recipe import Recipe
from ngramkit.lm.tables import widths
from ngramkit.lm.unigrams import chosen_words
from ngramkit.resources.job import Job
from ngramkit.resources.memory import written_size
from ngramkit.runtime.arrays import F64, I64, U32, Table
from ngramkit.text.corpus import Corpus
from ngramkit.text.vocabulary import BOS, EOS, STOP, UNK

_BYTES_PER_COUNT = 120
_Listed = tuple[Table, I64]  # n-grams as rows of tokens, and their counts


def from_corpus(
    corpus: Corpus, weights: Iterable[float] | None, recipe: Recipe, threads: int | None
) -> InMemory:
    notes = weights_as_notes(weights, corpus.texts, recipe.order)
    if notes or recipe.changes_tokens:
        texts = corpus.tokens, corpus.text_ends, notes and notes.values[:, 0]
        found = word_frequencies(*texts, len(corpus.vocabulary))
        vocabulary, new_ids = chosen_words(corpus.vocabulary, found, recipe, corpus.tokenizer)
        tokens = rewritten(*texts, new_ids, recipe.skip_symbols)
        corpus = replace(corpus, tokens=tokens, vocabulary=vocabulary)
    tallier = notes and Tallier(corpus.text_ends, notes)
    index, counts = count_corpus(corpus, widths(recipe.order), threads, tallier)
    for n, rows in tallier.result().items() if tallier else ():
        counts[n - 1][rows.slots] = narrowed(rows.sums[:, 0])
    return InMemory(index, counts, corpus.vocabulary, corpus.tokenizer, recipe, threads)


def weights_as_notes(weights: Iterable[float] | None, texts: int, order: int) -> Notes | None:
    """A text of weight 3 counts as three copies of it."""
    if weights is None:
        return None
    values = values_to_sum({"weights": weights}, texts, missing=1)[1]
    if not ((values >= 0) & (values == values.round())).all():
        raise InputError("weights are counts: whole numbers of 0 or more; scale and round them")
    return Notes(Tallying(range(1, order + 1), each_time=True), np.zeros(texts, np.uint32), values)


def word_frequencies(tokens: U32, text_ends: I64, weights: F64 | None, words: int) -> NDArray[Any]:
    if weights is None:
        return tally(tokens, words)
    return np.bincount(tokens, np.repeat(weights, np.diff(text_ends, prepend=0)), words)


def rewritten(
    tokens: U32, text_ends: I64, weights: F64 | None, new_ids: U32, skip_symbols: bool
) -> U32:
    """With the model's ids, and without the texts of weight 0."""
    tokens = new_ids[tokens]
    if weights is not None:
        tokens[np.repeat(weights == 0, np.diff(text_ends, prepend=0))] = STOP
    return tokens[tokens != UNK] if skip_symbols else tokens  # Stray markers are <unk> by now.


def remark_on_size(source: NgramCounts, job: Job) -> None:
    slots = sum(map(len, source.index.levels))
    if job.on_ray:
        raise InputError("Ray trains on texts, not on counts; pass the texts")
    if not job.fits(0, needed := slots * _BYTES_PER_COUNT):
        warn(
            f"counts are trained on in memory, which takes about {written_size(needed)}; "
            "to stay within the budget, train on their texts"
        )


def from_counts(source: NgramCounts, recipe: Recipe, threads: int | None) -> InMemory:
    """Counts hold no markers, but they imply them: whatever follows nothing, follows <s>."""
    index, totals, seen = source.tables()
    if source.orders[0] > 1 or source.orders[-1] < recipe.order or source.tokenizer.trim:
        raise InputError(f"this model needs untrimmed counts of n=(1, {recipe.order}); count those")
    if totals[1][[BOS, EOS]].any():
        raise InputError("the counts hold <s> or </s>; train on their texts")
    vocabulary, new_ids = chosen_words(seen, totals[1], recipe, source.tokenizer)
    marked = unigram_index(len(vocabulary), widths(recipe.order)[0])
    counts = []
    for n, parts in enumerate(_with_markers(index, totals, recipe.order, threads), 1):
        rows, amounts = (np.concatenate(columns) for columns in zip(*parts, strict=True))
        slots = (rows := new_ids[rows])[:, 0]
        parents = marked.find(rows[:, : max(n - 1, 1)])
        if (amounts < 0).any() or (parents == ABSENT).any() or not rows.all():
            raise InputError("the counts of the orders do not agree; count the texts again")
        if n > 1:
            extend(marked, parents, rows[:, -1].copy(), widths(recipe.order)[n - 1], threads)
            slots = marked.children(n, parents, rows[:, -1])
        counts.append(narrowed(np.bincount(slots, amounts, marked.slots(n))))
    return InMemory(marked, counts, vocabulary, source.tokenizer, recipe, threads)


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
