"""A back-off model's numbers, as columns of the index."""

import numpy as np

from ngramkit.counting.index import NgramIndex
from ngramkit.runtime.arrays import F32
from ngramkit.text.vocabulary import BOS, STOP

# Both are float32 logarithms to base 10. The top level has no back-off weights.
LOG_PROB, BACKOFF = 1, 2


def widths(order: int) -> list[int]:
    return [4] * (order - 1) + [2]


def log_probs(index: NgramIndex, n: int) -> F32:
    return index.levels[n - 1][:-1, LOG_PROB].view(np.float32)


def backoffs(index: NgramIndex, n: int) -> F32:
    return index.levels[n - 1][:-1, BACKOFF].view(np.float32)


def log10(probs: F32) -> F32:
    with np.errstate(divide="ignore"):
        return np.log10(probs)


def probabilities(index: NgramIndex, n: int) -> F32:
    """By slot, with 0 in the empty ones and where <s> would be predicted."""
    probs: F32 = np.exp(log_probs(index, n) * np.log(10.0)).astype(np.float32)
    probs[(index.tokens(n) == STOP) | (index.tokens(n) == BOS)] = 0
    return probs
