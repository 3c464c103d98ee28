"""How strongly two words attract each other (Manning and Schütze, 1999, chapter 5)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ngramkit.runtime.arrays import F64


class Pairs(NamedTuple):
    together: F64
    first: F64  # the counts of either word
    second: F64
    tokens: int
    types: int  # distinct words and pairs
    min_count: int

    @property
    def expected(self) -> F64:
        return self.first * self.second / self.tokens


def pmi(pairs: Pairs) -> F64:
    """Pointwise mutual information, in bits."""
    return np.log2(pairs.together / pairs.expected)


def npmi(pairs: Pairs) -> F64:
    """Bouma (2009): 1 for words that occur only together, and 0 for chance."""
    return np.clip(pmi(pairs) / np.log2(pairs.tokens / pairs.together), -1, 1)


def log_likelihood(pairs: Pairs) -> F64:
    """Dunning's (1993) G² of the two-by-two table."""
    both, first, second, total = pairs[:4]
    cells = (
        (both, first * second),
        (first - both, first * (total - second)),
        (second - both, (total - first) * second),
        (total - first - second + both, (total - first) * (total - second)),
    )
    result = np.zeros(len(both))
    for seen, product in cells:
        filled = (seen > 0) & (product > 0)  # A word beside itself can make the last negative.
        result[filled] += 2 * seen[filled] * np.log(seen[filled] * total / product[filled])
    return result


def t_score(pairs: Pairs) -> F64:
    return (pairs.together - pairs.expected) / np.sqrt(pairs.together)


def gensim(pairs: Pairs) -> F64:
    """After Mikolov and others (2013), scaled as gensim does."""
    return (pairs.together - pairs.min_count) / (pairs.first * pairs.second) * pairs.types


# Each with its default threshold
MEASURES: dict[str, tuple[Callable[[Pairs], F64], float]] = {
    "npmi": (npmi, 0.5),
    "pmi": (pmi, 7.0),
    "log-likelihood": (log_likelihood, 100.0),
    "t-score": (t_score, 2.576),
    "gensim": (gensim, 10.0),
}
