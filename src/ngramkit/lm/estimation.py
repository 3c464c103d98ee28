"""From counts and a smoother's rules to probabilities and back-off weights, order by order."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ngramkit.counting.index import block_of
from ngramkit.lm.normalising import fill_back_off_weights
from ngramkit.lm.smoothers import Counted, Rule
from ngramkit.lm.tables import backoffs, log10, log_probs
from ngramkit.runtime.arrays import F32, F64, U32, Flags, Out, Table, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import run_all
from ngramkit.text.vocabulary import BOS, STOP

_LOOKAHEAD = unsigned(32)


def estimate(
    counted: Counted, rules: Sequence[Rule], kept: Sequence[Flags], advance: Callable[[int], object]
) -> None:
    """Fill in the index. `kept` tells which slots survive pruning. The counts are used up."""
    lower = _estimate_unigrams(counted, rules[0], kept[0])
    for n in range(2, counted.order + 1):
        lower = _estimate_order(counted, n, rules[n - 1], kept[n - 1], lower)
        advance(len(lower))


def _estimate_unigrams(counted: Counted, rule: Rule, kept: Flags) -> F32:
    counts, suffixes = counted.counts.pop(0), counted.suffixes.pop(0)
    unseen = kept & (counts == 0)
    unseen[[STOP, BOS]] = False
    if rule.weight is None and not unseen.any():  # What is left needs somewhere to go.
        rule = Rule(rule.discounts, rule.share, rule.extra, rule.per_word)
    uniform, everything = np.full(1, 1 / counted.words, np.float32), np.array([[0], [len(counts)]])
    probs, left = np.empty(len(counts), np.float32), np.empty(1, np.float32)
    _apply(rule, everything.astype(np.uint32), counts, kept, suffixes, uniform, probs, left)
    if rule.backs_off:  # A fixed weight counts as a fraction of one occurrence.
        probs[unseen] = rule.weight / counts.sum() if rule.weight else left[0] / unseen.sum()
    log_probs(counted.index, 1)[:] = log10(probs)
    log_probs(counted.index, 1)[[STOP, BOS]] = 0  # They are given, never predicted.
    return probs


def _estimate_order(counted: Counted, n: int, rule: Rule, kept: Flags, lower: F32) -> F32:
    """Return the probabilities, which take the counts' memory."""
    index, counts, suffixes = counted.index, counted.counts.pop(0), counted.suffixes.pop(0)
    probs, opening = counts.view(np.float32), counted.opening(n - 1)

    def estimate_family(parents: slice) -> None:
        opens = opening.start <= parents.start < opening.stop
        own = rule.at_start if rule.at_start and opens else rule
        contexts = index.levels[n - 2][parents.start : parents.stop + 1]
        weights = np.empty(len(contexts) - 1, np.float32)
        _apply(own, contexts, counts, kept, suffixes, lower, probs, weights)
        if own.weight is not None:
            weights[:] = own.weight
        elif own.backs_off:
            fill_back_off_weights(contexts, suffixes, lower, probs, weights)
        children = slice(contexts[0, -1], contexts[-1, -1])
        log_probs(index, n)[children] = log10(probs[children])
        backoffs(index, n - 1)[parents] = log10(weights)

    cuts = {opening.start, opening.stop} if rule.at_start else set()
    bounds = sorted({0, *cuts, *(family.stop for family in index.families(n))})
    families = [slice(start, stop) for start, stop in pairwise(bounds)]
    run_all(estimate_family, families, counted.threads)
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
            probs[slot] = own * kept[slot] + weight * lower[min(suffixes[slot], last_lower)]
