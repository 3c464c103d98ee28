"""Weights that make held-out text most likely, by expectation-maximisation."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ngramkit.errors import InputError
from ngramkit.lm.unigrams import Unigrams
from ngramkit.reading.texts import Texts
from ngramkit.runtime.arrays import F64, I64, U32
from ngramkit.text.corpus import encode
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, STOP, Vocabulary

_MOST_TOKENS, _MOST_ROUNDS, _CLOSE_ENOUGH = 1 << 20, 500, 1e-5
_LEAST_SHARE = 1e-4  # Text that lacks unseen words must not make them impossible.


class Frequencies(Protocol):
    def frequencies(self, tokens: U32) -> Iterator[tuple[I64, I64]]:
        """For n = 2, 3, ...: the count of the n-gram that ends at each token, and its context's."""


def held_out_tokens(
    texts: Texts, vocabulary: Vocabulary, tokenizer: Tokenizer, threads: int | None
) -> U32:
    """The first million tokens, with markers, as ids in the vocabulary."""
    corpus = encode(texts, tokenizer, markers=True, threads=threads)
    if not (corpus.tokens == EOS).any():
        raise InputError("there is no held-out text; check that it is not empty")
    ids = vocabulary.find(corpus.vocabulary.words())
    ids[STOP] = STOP
    return np.append(ids[corpus.tokens[:_MOST_TOKENS]], np.uint32(STOP))


def is_predicted(tokens: U32) -> np.ndarray:
    return np.asarray((tokens != STOP) & (tokens != BOS))


def fit_mixture(probs: F64) -> list[float]:
    """A weight for each row of `probs`, which has a column for each token."""
    probs = probs[:, probs.any(axis=0)]
    weights = np.full(len(probs), 1 / len(probs))
    for _ in range(_MOST_ROUNDS if probs.size else 0):
        weights, before = weights * (probs @ (1 / (weights @ probs))) / probs.shape[1], weights
        if np.abs(weights - before).max() < _CLOSE_ENOUGH:
            break
    weights = np.maximum(weights, _LEAST_SHARE)
    return [*(weights / weights.sum()).tolist()]


def fit_lambdas(
    ngrams: Frequencies, unigrams: Unigrams, texts: Texts, threads: int | None
) -> list[float]:
    """For the smoother `interpolated`: from the top order down to the uniform distribution."""
    tokens = held_out_tokens(texts, unigrams.vocabulary, unigrams.tokenizer, threads)
    frequencies, seen = _relative_frequencies(ngrams, unigrams, tokens)
    uniform = np.full(frequencies.shape[1], 1 / (len(unigrams.vocabulary) - 2))
    # Each order takes a share of what the longer ones leave, where its context has been seen.
    shares = np.full(len(frequencies), 0.5)
    for _ in range(_MOST_ROUNDS):
        probs = [uniform]
        for share, own, where in zip(shares, frequencies, seen, strict=True):
            probs.append(probs[-1] + share * where * (own - probs[-1]))
        reach, before = 1 / probs[-1], shares.copy()
        for n in range(len(shares) - 1, -1, -1):
            reached = (reach * seen[n]) @ probs[n + 1]
            shares[n] = before[n] * (reach @ frequencies[n]) / reached if reached else 0
            reach = reach * (1 - before[n] * seen[n])
        shares = np.minimum(shares, 1 - _LEAST_SHARE)
        if np.abs(shares - before).max() < 10 * _CLOSE_ENOUGH:
            break
    left = np.cumprod([1, *(1 - shares[::-1])])
    return [*(left * [*shares[::-1], 1]).tolist()]


def _relative_frequencies(ngrams: Frequencies, unigrams: Unigrams, tokens: U32) -> tuple[F64, F64]:
    """For each order and predicted token: c / C, and 1 if the context has been seen."""
    counts = unigrams.counts
    frequencies, seen = [counts[tokens] / counts.sum(dtype=np.int64)], [np.ones(len(tokens))]
    for own, total in ngrams.frequencies(tokens):
        frequencies.append(own / np.maximum(total, 1))
        seen.append(np.sign(total))
    predicted = is_predicted(tokens)
    return np.array(frequencies)[:, predicted], np.array(seen)[:, predicted]
