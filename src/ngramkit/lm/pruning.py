"""Smaller models.

N-grams are ranked as in Stolcke, "Entropy-based Pruning of Backoff Language Models" (1998): by the
relative entropy between the model and the model without that one n-gram.
"""

import numpy as np

from ngramkit.counting.index import NgramIndex, families
from ngramkit.counting.rebuild import Selection, rebuild
from ngramkit.lm.normalising import normalise
from ngramkit.lm.tables import backoffs, log_probs, probabilities, widths
from ngramkit.runtime.arrays import F32, U32, Flags
from ngramkit.runtime.threads import run_all
from ngramkit.text.vocabulary import BOS, EOS, STOP, Vocabulary

_TINY = 1e-30


def keep_only(
    index: NgramIndex, vocabulary: Vocabulary, kept: list[Flags], threads: int | None
) -> tuple[NgramIndex, Vocabulary]:
    """Copy the flagged n-grams, with their numbers as they are."""
    slots = [np.flatnonzero(flags).astype(np.uint32) for flags in kept]
    vocabulary, new_ids = vocabulary.subset(slots[0])
    selection = Selection(index, new_ids, slots)
    smaller, moves = rebuild([selection], len(vocabulary), widths(index.order), threads)
    for n, (old, (moved,)) in enumerate(zip(slots, moves, strict=True), 1):
        for column in (log_probs, backoffs) if n < index.order else (log_probs,):
            column(smaller, n)[moved[old]] = column(index, n)[old]
    return smaller, vocabulary


def prune_by_entropy(
    index: NgramIndex,
    vocabulary: Vocabulary,
    threshold: float,
    most_longer: int | None,
    threads: int | None,
) -> tuple[NgramIndex, Vocabulary]:
    """Keep the unigrams, and at most `most_longer` others that are worth over `threshold`."""
    worth = _worth(index, threads)
    kept = [values > np.log1p(threshold) for values in worth]
    if most_longer is not None and most_longer < sum(map(np.count_nonzero, kept)):
        everything = np.concatenate(worth)
        least = np.partition(everything, -most_longer - 1)[-most_longer - 1]
        kept = [values > least for values in worth]
        # Ties fill the rest, the shorter first, since the longer ones may need them.
        room = most_longer - sum(map(np.count_nonzero, kept))
        for flags, values in zip(kept, worth, strict=True):
            flags[tied := np.flatnonzero(values == least)[:room]] = True
            room -= len(tied)
    kept.insert(0, index.tokens(1) != STOP)
    index, vocabulary = keep_only(index, vocabulary, kept, threads)
    normalise(index, index.suffixes(threads))
    return index, vocabulary


def _worth(index: NgramIndex, threads: int | None) -> list[F32]:
    """For n = 2, 3, ...: each slot's entropy, or that of a longer n-gram that needs it, if more."""
    suffixes, worth = list(index.suffixes(threads)), []
    lower = probabilities(index, 1)
    chances = lower.copy()  # of each context, by the chain rule
    chances[BOS] = chances[EOS]
    for n, links in enumerate(suffixes, 2):
        index.check_suffixes(n, links)
        probs = probabilities(index, n)
        worth.append(_entropies(index, n, chances, probs, links, lower, threads))
        chances, lower = np.repeat(chances, np.diff(index.levels[n - 2][:, -1])) * probs, probs
    for n in range(index.order, 2, -1):
        slots = index.filled(n)
        for parts in index.parents(n, slots), suffixes[n - 2][slots]:
            np.maximum.at(worth[n - 3], parts, worth[n - 2][slots])
    return worth


def _entropies(
    index: NgramIndex, n: int, chances: F32, probs: F32, links: U32, lower: F32, threads: int | None
) -> F32:
    entropies = np.empty(len(probs), np.float32)

    def measure(parents: slice) -> None:
        bounds = index.levels[n - 2][parents.start : parents.stop + 1, -1]
        own = slice(bounds[0], bounds[-1])
        context = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        p = probs[own].astype(float)
        shorter = lower.take(links[own], mode="clip") * (p > 0).astype(float)
        left, left_below = (
            np.maximum(1 - np.bincount(context, q)[context], _TINY) for q in (p, shorter)
        )
        weight = (left + p) / (left_below + shorter)  # once the n-gram is gone
        lost = p * np.log(np.maximum(p, _TINY) / np.maximum(weight * shorter, _TINY))
        lost += left * np.log(left / left_below / weight)
        entropies[own] = np.where(p > 0, np.maximum(chances[parents][context] * lost, _TINY), -1)

    run_all(measure, families(index.levels[n - 2]), threads)
    return entropies
