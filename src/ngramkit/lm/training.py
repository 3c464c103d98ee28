"""From counted n-grams to a model's index: smooth, and prune."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from ngramkit.counting.index import NgramIndex
from ngramkit.counting.sharding import bytes_per_token
from ngramkit.errors import InputError
from ngramkit.lm.fitting import Frequencies, fit_lambdas
from ngramkit.lm.gathering import from_corpus
from ngramkit.lm.recipe import Recipe
from ngramkit.lm.smoothers import SMOOTHERS, Counted, Rule, Statistics
from ngramkit.lm.unigrams import Unigrams
from ngramkit.reading.texts import Texts
from ngramkit.resources.job import Job
from ngramkit.text.spilling import SpilledCorpus, encode_within
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import Vocabulary

SLOT_BYTES = 22  # a row, a count, a link to the suffix, and whether it is kept


class Ngrams(Statistics, Frequencies, Protocol):
    """Counted n-grams, in memory or in shards."""

    @property
    def unigrams(self) -> Unigrams: ...

    def link(self) -> None:
        """Find each n-gram's suffix."""

    def estimate(self, rules: Sequence[Rule]) -> tuple[NgramIndex, Vocabulary]:
        """The model, pruned if need be. It uses the counts up."""


class Trained(NamedTuple):
    """The parts of a `LanguageModel`."""

    index: NgramIndex  # type: ignore[assignment]
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    facts: dict[str, Any]


def gather(
    job: Job,
    texts: Texts,
    tokenizer: Tokenizer | None,
    weights: Iterable[float] | None,
    recipe: Recipe,
) -> Ngrams:
    tallied = 0 if weights is None else recipe.order
    token_size = bytes_per_token(recipe.order, SLOT_BYTES, tallied, 1)
    corpus = encode_within(job, texts, tokenizer, True, token_size)
    if not isinstance(corpus, SpilledCorpus):
        return from_corpus(corpus, weights, recipe, job.threads)
    from ngramkit.lm.in_shards import from_spilled

    return from_spilled(corpus, weights, recipe, job, token_size)


def train(ngrams: Ngrams, recipe: Recipe, held_out: Texts | None, threads: int | None) -> Trained:
    unigrams, options = ngrams.unigrams, dict(recipe.options)
    if unigrams.tokens == 0:
        raise InputError("there are no words to train on; check that the input is not empty")
    if held_out is not None:
        options["lambdas"] = fit_lambdas(ngrams, unigrams, held_out, threads)
    ngrams.link()
    counted = Counted(ngrams, recipe.order, unigrams.words, recipe.quiet)
    rules = SMOOTHERS[recipe.smoothing](counted, **options)
    if not recipe.interpolate_unigrams:
        rules[0] = replace(rules[0], backs_off=True)
    facts = {
        "smoothing": recipe.smoothing,
        "corpus_sentences": unigrams.sentences,
        "corpus_tokens": unigrams.tokens,
        "prune": recipe.prune,
    }
    return Trained(*ngrams.estimate(rules), unigrams.tokenizer, facts | counted.facts)
