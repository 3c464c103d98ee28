"""From counts and a smoother's rules to probabilities and back-off weights, an order at a time.

These functions take the arrays of a whole index, or those of one shard.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.index import block_of, families
from ngramkit.errors import InputError
from ngramkit.lm.normalising import fill_back_off_weights
from ngramkit.lm.smoothers import Rule
from ngramkit.lm.tables import log10
from ngramkit.lm.unigrams import Unigrams
from ngramkit.runtime.arrays import F32, F64, U32, Flags, Out, Table, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import run_all
from ngramkit.text.vocabulary import BOS, STOP

_LOOKAHEAD = unsigned(32)


class Level(NamedTuple):
    """The n-grams of one order above the first. All but `contexts` is by slot."""

    contexts: Table  # the level above, for its blocks
    opening: slice  # the contexts that begin with <s>
    counts: U32
    kept: Flags  # whether it survives pruning
    suffixes: U32  # where `lower` has the probability of the n-gram without its first token
    lower: F32


def narrowed(counts: NDArray[Any]) -> U32:
    if counts.dtype != np.uint32 and counts.max(initial=0) >= 1 << 32:
        raise InputError("a count is over 4 billion, the limit; use smaller weights or less text")
    return counts.astype(np.uint32, copy=False)


def below(contexts: Table, chosen: slice) -> slice:
    """The slots of the children of some contexts."""
    return slice(int(contexts[chosen.start, -1]), int(contexts[chosen.stop, -1]))


def counts_of_counts(counts: NDArray[Any], most: int) -> list[int]:
    return [int(np.count_nonzero(counts == count)) for count in range(1, most + 1)]


def estimate_unigrams(unigrams: Unigrams, counts: U32, rule: Rule, log_probs: F32) -> F32:
    """Fill in the logarithms, and return the probabilities."""
    kept, suffixes = unigrams.kept, np.zeros(len(counts), np.uint32)
    unseen = kept & (counts == 0)
    unseen[[STOP, BOS]] = False
    if rule.weight is None and not unseen.any():  # What is left needs somewhere to go.
        rule = Rule(rule.discounts, rule.share, rule.extra, rule.per_word)
    uniform, everything = np.full(1, 1 / unigrams.words, np.float32), np.array([[0], [len(counts)]])
    probs, left = np.empty(len(counts), np.float32), np.empty(1, np.float32)
    _apply(rule, everything.astype(np.uint32), counts, kept, suffixes, uniform, probs, left)
    if rule.backs_off:  # A fixed weight counts as a fraction of one occurrence.
        probs[unseen] = rule.weight / counts.sum() if rule.weight else left[0] / unseen.sum()
    log_probs[:] = log10(probs)
    log_probs[[STOP, BOS]] = 0  # They are given, never predicted.
    probs[STOP] = 0  # the suffix of an empty slot
    return probs


def estimate_order(
    level: Level, rule: Rule, log_probs: F32, backoffs: F32, threads: int | None
) -> F32:
    """Fill in the logarithms. Return the probabilities, which take the counts' memory."""
    all_contexts, opening, counts, kept, suffixes, lower = level
    probs = counts.view(np.float32)

    def estimate_family(parents: slice) -> None:
        opens = opening.start <= parents.start < opening.stop
        own = rule.at_start if rule.at_start and opens else rule
        contexts = all_contexts[parents.start : parents.stop + 1]
        weights = np.empty(len(contexts) - 1, np.float32)
        _apply(own, contexts, counts, kept, suffixes, lower, probs, weights)
        if own.weight is not None:
            weights[:] = own.weight
        elif own.backs_off:
            fill_back_off_weights(contexts, suffixes, lower, probs, weights)
        children = below(all_contexts, parents)
        log_probs[children], backoffs[parents] = log10(probs[children]), log10(weights)

    cuts = {opening.start, opening.stop} if rule.at_start else set()
    bounds = sorted({0, *cuts, *(family.stop for family in families(all_contexts))})
    run_all(estimate_family, [slice(start, stop) for start, stop in pairwise(bounds)], threads)
    return probs


def _apply(
    rule: Rule,
    contexts: Table,
    counts: U32,
    kept: Flags,
    suffixes: U32,
    lower: F32,
    probs: F32,
    weights: F32,
) -> None:
    discounts, spare = np.array([0, *rule.discounts], float), rule.backs_off and not rule.weight
    settings = discounts, rule.share, rule.extra, rule.per_word, not rule.backs_off, spare
    _discount(contexts, counts, kept, suffixes, lower, *settings, probs, weights)


@kernel
def _discount(
    contexts: Table,
    counts: U32,
    kept: Flags,
    suffixes: U32,
    lower: F32,
    discounts: F64,
    share: float,
    extra: float,
    per_word: float,
    interpolates: bool,
    spares_some: bool,
    probs: Out[F32],
    weights: Out[F32],  # what is left of each context, the pruned n-grams' part included
) -> None:
    last_slot, last_lower = unsigned(len(suffixes) - 1), unsigned(len(lower) - 1)
    last_discount = np.uint32(len(discounts) - 1)
    for context in range(len(weights)):
        first, size = block_of(contexts, context)
        total = left = words = 0.0
        for slot in range(unsigned(first), unsigned(first + size)):
            prefetch(lower, suffixes[min(slot + _LOOKAHEAD, last_slot)])
            count = counts[slot]
            total, words = total + count, words + (count > 0)
            left += discounts[min(count, last_discount)] + share * count if kept[slot] else count
        added = extra + per_word * words + (spares_some & (left < 1e-9))
        weights[context] = weight = (left + added) / (total + added) if total else 1.0
        scale, weight = 1 / (total + added), weight * interpolates
        for slot in range(unsigned(first), unsigned(first + size)):
            count = counts[slot]
            own = (count - share * count - discounts[min(count, last_discount)]) * scale
            shorter = lower[min(suffixes[slot], last_lower)] * (suffixes[slot] <= last_lower)
            probs[slot] = own * kept[slot] + weight * shorter
