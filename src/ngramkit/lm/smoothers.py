"""The smoothers. Each gives one `Rule` an order, which `estimation` turns into probabilities.

Below, c is the count of word w after context h, C the sum of those counts, T the number of distinct
words after h, V the size of the vocabulary, and p' the probability after h without its first
token. Unigrams have 1/V for p'. Section numbers are those of Chen and Goodman, "An Empirical Study
of Smoothing Techniques for Language Modeling" (1998).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ngramkit.errors import warn

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

_KATZ_RELIABLE = 5  # Larger counts are not discounted.


@dataclass(frozen=True)
class Rule:
    """An n-gram's own probability is (c - discount - share × c) / (C + extra + per_word × T).

    What is left goes to all words in proportion to p', or with `backs_off` to the unseen ones.
    """

    discounts: Sequence[float] = (0,)  # for counts of 1, 2 and so on; the last repeats
    share: float = 0
    extra: float = 0
    per_word: float = 0
    backs_off: bool = False
    weight: float | None = None  # of p' for unseen words, if they do not get what is left
    at_start: "Rule | None" = None  # for the n-grams that begin with <s>


class Statistics(Protocol):
    """What smoothers need to know of the n-grams, wherever those are."""

    def count_left_extensions(self) -> None:
        """Below the top order, an n-gram's count becomes that of the distinct tokens before it.

        Nothing comes before <s>, so the n-grams that start with it keep their own.
        """

    def counts_of_counts(self, most: int) -> list[list[int]]:
        """For each order, how many n-grams have a count of 1, 2 and so on."""


@dataclass
class Counted:
    """The n-grams to be smoothed."""

    ngrams: Statistics
    order: int
    words: int  # V: with <unk> and </s>, without <s>
    quiet: bool  # about discounts that cannot be estimated
    facts: dict[str, Any] = field(default_factory=dict)  # for `info`


def mle(counted: Counted) -> list[Rule]:
    """The relative frequency: p = c / C."""
    return [Rule()] * counted.order


def add_k(counted: Counted, k: float = 1.0) -> list[Rule]:
    """Lidstone's, and at k = 1 Laplace's (2.1): p = (c + k) / (C + k V).

    That is c / (C + k V) and the rest times 1/V, so the shorter contexts are made uniform.
    """
    counted.facts["k"] = k
    whole_context = Rule(extra=k * counted.words)
    return [Rule(share=1, at_start=whole_context)] * (counted.order - 1) + [whole_context]


def interpolated(counted: Counted, lambdas: Sequence[float] | None = None) -> list[Rule]:
    """Jelinek and Mercer's (2.3): p = λ c / C + the same for each shorter context + λ / V.

    The weights go from the top order down to the uniform distribution. Those of unseen contexts
    are shared out among the rest.
    """
    if lambdas is None:  # Each order takes half of what is left.
        halves = [0.5**step for step in range(1, counted.order)]
        lambdas = [*halves, *(share * (1 - sum(halves)) for share in (0.9, 0.1))]
    counted.facts["lambdas"] = [float(weight) for weight in lambdas]
    up_to = np.cumsum(lambdas[::-1])
    return [Rule(share=share) for share in up_to[:-1] / up_to[1:]]


def witten_bell(counted: Counted) -> list[Rule]:
    """Witten and Bell's (2.5): p = (c + T p') / (C + T)."""
    return [Rule(per_word=1)] * counted.order


def absolute(counted: Counted, discount: float = 0.75) -> list[Rule]:
    """Ney, Essen and Kneser's (2.6): p = (max(c - D, 0) + D T p') / C."""
    counted.facts["discount"] = discount
    return [Rule(discounts=(discount,))] * counted.order


def katz(counted: Counted) -> list[Rule]:
    """Katz's back-off (2.4): p = d(c) c / C for a seen word, and in proportion to p' for others.

    With n(r) n-grams of count r, d(r) = ((r + 1) n(r + 1) / (r n(r)) - a) / (1 - a), where
    a = 6 n(6) / n(1). Where that leaves a context nothing, its C is raised by one.
    """

    def good_turing(n: list[int]) -> Sequence[float] | None:
        for top in range(_KATZ_RELIABLE, 0, -1):  # A small text bears only the lowest counts.
            if all(n[: top + 1]) and (a := (top + 1) * n[top] / n[0]) < 1:
                kept = [((r + 1) * n[r] / (r * n[r - 1]) - a) / (1 - a) for r in range(1, top + 1)]
                if min(kept) > 1e-9 and max(kept) <= 1:
                    return [*(r * (1 - d) for r, d in enumerate(kept, 1)), 0]
        return None

    estimated = list(map(good_turing, counted.ngrams.counts_of_counts(_KATZ_RELIABLE + 1)))
    return [Rule(found, backs_off=True) for found in _or_fallback(counted, estimated, (0.5,))]


def stupid_backoff(counted: Counted, alpha: float = 0.4) -> list[Rule]:
    """Brants et al., "Large Language Models in Machine Translation" (2007), equation 5.

    The score is c / C for a seen word, and α times that after the shorter context for others.
    """
    counted.facts["alpha"] = alpha
    return [Rule(backs_off=True, weight=alpha)] * counted.order


def kneser_ney(counted: Counted, fallback: Sequence[float] = FALLBACK_DISCOUNTS) -> list[Rule]:
    """Modified Kneser-Ney (3): `absolute` with discounts for counts of 1, 2, and 3 or more.

    Below the top order, c is the number of distinct tokens seen before the n-gram, as in Heafield
    et al., "Scalable Modified Kneser-Ney Language Model Estimation" (2013).
    """

    def discounts(t: list[int]) -> Sequence[float] | None:
        if not all(t[:3]):
            return None
        y = t[0] / (t[0] + 2 * t[1])
        found = [k - (k + 1) * y * t[k] / t[k - 1] for k in (1, 2, 3)]  # equation 26
        # A discount of exactly 0 would leave some contexts nothing for unseen words.
        return found if min(found) > 1e-9 else None

    counted.ngrams.count_left_extensions()
    estimated = list(map(discounts, counted.ngrams.counts_of_counts(4)))
    return [Rule(found) for found in _or_fallback(counted, estimated, fallback)]


def _or_fallback(
    counted: Counted, estimated: list[Sequence[float] | None], fallback: Sequence[float]
) -> list[Sequence[float]]:
    lacking = [str(n) for n, found in enumerate(estimated, 1) if found is None]
    if lacking and not counted.quiet:
        *first, last = (f"{discount:g}" for discount in fallback)
        warn(
            f"the text is too small or too regular to estimate the discounts of order "
            f"{', '.join(lacking)}; using {', '.join(first)}{' and ' * bool(first)}{last} there"
        )
    discounts = [found or fallback for found in estimated]
    counted.facts["discounts"] = [list(of_order) for of_order in discounts]
    return discounts


SMOOTHERS: dict[str, Callable[..., list[Rule]]] = {
    smoother.__name__.replace("_", "-"): smoother
    for smoother in (
        mle, add_k, interpolated, witten_bell, absolute, katz, stupid_backoff, kneser_ney,
    )
}  # fmt: skip
