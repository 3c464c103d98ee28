"""Interpolated modified Kneser-Ney estimation.

After Chen and Goodman, "An Empirical Study of Smoothing Techniques for Language Modeling" (1998),
with the adjusted counts of Heafield et al., "Scalable Modified Kneser-Ney Language Model
Estimation" (2013). With a the adjusted count, D its discount and Z the sum of a after context h:

    p(w | h) = (a - D) / Z + g(h) p(w | h without its first token)
    g(h) = (sum of D over the kept n-grams + sum of a over the pruned ones) / Z
"""

from collections.abc import Sequence

import numpy as np

from ngramkit.counting.grouping import tally
from ngramkit.counting.index import NgramIndex, block_of
from ngramkit.errors import warn
from ngramkit.lm.tables import backoffs, log_probs
from ngramkit.runtime.arrays import F32, F64, U32, Flags, Out, Table, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered, run_all
from ngramkit.text.vocabulary import BOS, STOP

Discounts = tuple[float, float, float]  # for adjusted counts of 1, 2, and 3 or more

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

_LOOKAHEAD, _THREE = unsigned(32), np.uint32(3)


def estimate(
    index: NgramIndex, counts: list[U32], kept: Sequence[Flags], threads: int | None
) -> list[Discounts]:
    """Fill in the index's probabilities and back-off weights. Return each order's discounts.

    `kept` tells which slots survive pruning. The raw `counts` are used up.
    """
    with progress("smoothing", 2 * sum(map(len, counts)), " n-grams") as advance:
        suffixes = [np.zeros(index.slots(1), np.uint32)]
        for links in index.suffixes(threads):
            suffixes.append(links)
            advance(len(links))
        discounts = _adjust_and_discount(index, counts, suffixes, threads)

        # Unigrams back off to the uniform distribution over all words but <s>.
        lower = np.array([1 / (np.count_nonzero(kept[0]) - 1)], np.float32)
        for n in range(1, index.order + 1):
            inputs = counts.pop(0), kept[n - 1], suffixes.pop(0), np.array([0, *discounts[n - 1]])
            lower = _estimate_order(index, n, *inputs, lower, threads)
            advance(len(lower))
    log_probs(index, 1)[BOS] = 0  # It is given, never predicted.
    return discounts


def _adjust_and_discount(
    index: NgramIndex, counts: list[U32], suffixes: list[U32], threads: int | None
) -> list[Discounts]:
    """Below the top order, replace each count by the number of distinct tokens seen before it."""
    # Nothing comes before <s>, so the n-grams that start with it keep their raw counts.
    opening = [slice(BOS, BOS + 1)]
    for level in index.levels[:-1]:
        opening.append(slice(level[opening[-1].start, -1], level[opening[-1].stop, -1]))

    def adjust(n: int) -> Discounts | None:
        if n < index.order:
            adjusted = tally(suffixes[n], index.slots(n) + 1)[:-1]
            adjusted[opening[n - 1]] = counts[n - 1][opening[n - 1]]
            counts[n - 1] = adjusted
        if n == 1:
            counts[0][[STOP, BOS]] = 0
        return _discounts(counts[n - 1])

    estimated = list(map_ordered(adjust, range(index.order, 0, -1), threads))[::-1]
    if lacking := [str(n) for n, found in enumerate(estimated, 1) if found is None]:
        warn(
            f"the text is too small or too regular to estimate the discounts of order "
            f"{', '.join(lacking)}; using 0.5, 1 and 1.5 there"
        )
    return [found or FALLBACK_DISCOUNTS for found in estimated]


def _discounts(adjusted: U32) -> Discounts | None:
    """Chen and Goodman's equation 26, where it gives usable values."""
    t = {k: int(np.count_nonzero(adjusted == k)) for k in (1, 2, 3, 4)}
    if not (t[1] and t[2] and t[3]):
        return None
    y = t[1] / (t[1] + 2 * t[2])
    one, two, more = (k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3))
    # A discount of exactly 0 would leave some contexts nothing for unseen words.
    return (one, two, more) if min(one, two, more) > 1e-9 else None


def _estimate_order(
    index: NgramIndex,
    n: int,
    adjusted: U32,
    kept: Flags,
    suffixes: U32,
    discounts: F64,
    lower: F32,
    threads: int | None,
) -> F32:
    """Return the probabilities, which take the adjusted counts' memory."""
    probs = adjusted.view(np.float32)
    empty_context = np.array([[0], [len(adjusted)]], np.uint32)
    upper = index.levels[n - 2] if n > 1 else empty_context

    def estimate_family(parents: slice) -> None:
        contexts = upper[parents.start : parents.stop + 1]
        weights = np.empty(len(contexts) - 1, np.float32)
        _interpolate(contexts, adjusted, kept, suffixes, discounts, lower, probs, weights)
        children = slice(contexts[0, -1], contexts[-1, -1])
        log_probs(index, n)[children] = np.log10(probs[children])
        if n > 1:
            backoffs(index, n - 1)[parents] = np.log10(weights)

    run_all(estimate_family, index.families(n) if n > 1 else [slice(0, 1)], threads)
    return probs


@kernel
def _interpolate(
    contexts: Table,
    adjusted: U32,
    kept: Flags,
    suffixes: U32,
    discounts: F64,
    lower: F32,
    probs: Out[F32],
    weights: Out[F32],
) -> None:
    last_slot, last_lower = unsigned(len(suffixes) - 1), unsigned(len(lower) - 1)
    for context in range(len(weights)):
        first, size = block_of(contexts, context)
        total = left_over = 0.0
        for slot in range(unsigned(first), unsigned(first + size)):
            prefetch(lower, suffixes[min(slot + _LOOKAHEAD, last_slot)])
            count = adjusted[slot]
            total += count
            left_over += discounts[min(count, _THREE)] if kept[slot] else count
        weights[context] = weight = left_over / total if size else 1.0
        for slot in range(unsigned(first), unsigned(first + size)):
            count = adjusted[slot]
            own = (count - discounts[min(count, _THREE)]) / total
            probs[slot] = own + weight * lower[min(suffixes[slot], last_lower)]
