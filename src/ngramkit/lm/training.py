"""From counted n-grams to a model's index: smooth, and prune."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ngramkit.counting.index import NgramIndex
from ngramkit.errors import InputError
from ngramkit.lm.estimation import estimate
from ngramkit.lm.fitting import fit_lambdas
from ngramkit.lm.gathering import Gathered
from ngramkit.lm.pruning import keep_only
from ngramkit.lm.recipe import Recipe
from ngramkit.lm.smoothers import SMOOTHERS, Counted
from ngramkit.reading.texts import Texts
from ngramkit.runtime.arrays import Flags
from ngramkit.runtime.progress import progress
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, STOP, UNK, Vocabulary


class Trained(NamedTuple):
    """The parts of a `LanguageModel`."""

    index: NgramIndex  # type: ignore[assignment]
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    facts: dict[str, Any]


def train(ngrams: Gathered, recipe: Recipe, held_out: Texts | None, threads: int | None) -> Trained:
    index, counts, vocabulary = ngrams.index, ngrams.counts, ngrams.vocabulary
    sentences, counts[0][BOS] = int(counts[0][BOS]), 0
    tokens = int(counts[0].sum(dtype=np.int64)) - sentences
    if tokens == 0:
        raise InputError("there are no words to train on; check that the input is not empty")
    options = dict(recipe.options)
    if held_out is not None:
        options["lambdas"] = fit_lambdas(ngrams, held_out, threads)

    kept = _kept(ngrams, recipe)
    words = max(int(np.count_nonzero(kept[0])) - 1, recipe.least_vocabulary)
    suffixes = [np.zeros(index.slots(1), np.uint32)]
    counted = Counted(index, counts, suffixes, words, threads, recipe.quiet)
    with progress("smoothing", 2 * sum(map(len, counts)), " n-grams") as advance:
        for links in index.suffixes(threads):
            counted.suffixes.append(links)
            advance(len(links))
        rules = SMOOTHERS[recipe.smoothing](counted, **options)
        if not recipe.interpolate_unigrams:
            rules[0] = replace(rules[0], backs_off=True)
        estimate(counted, rules, kept, advance)
    if any(recipe.prune) or recipe.only_words is not None:
        index, vocabulary = keep_only(index, vocabulary, kept, threads)
    facts = {
        "smoothing": recipe.smoothing,
        "corpus_sentences": sentences,
        "corpus_tokens": tokens,
        "prune": recipe.prune,
    }
    return Trained(index, vocabulary, ngrams.tokenizer, facts | counted.facts)


def _kept(ngrams: Gathered, recipe: Recipe) -> list[Flags]:
    """Which slots survive pruning."""
    kept = [count > threshold for count, threshold in zip(ngrams.counts, recipe.prune, strict=True)]
    kept[0] |= ngrams.counts[0] == 0  # the unseen words of a fixed vocabulary
    if recipe.only_words is not None:
        barred = np.ones(len(ngrams.vocabulary), bool)
        barred[[BOS, EOS, *map(ngrams.vocabulary.id, recipe.only_words), UNK]] = False
        for flags, holds_one in zip(kept, ngrams.index.holding(barred, barred), strict=True):
            flags &= ~holds_one
    kept[0][[STOP, UNK, BOS, EOS]] = False, True, True, True
    return kept
