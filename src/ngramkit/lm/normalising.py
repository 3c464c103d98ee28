"""Back-off weights with which every context's probabilities sum to 1."""

from collections.abc import Iterable

import numpy as np

from ngramkit.counting.index import NgramIndex, block_of
from ngramkit.lm.tables import backoffs, log10, log_probs, probabilities
from ngramkit.runtime.arrays import F32, U32, Out, Table, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel

_NOTHING = 3e-7  # the rounding error in a sum of probabilities
_LOOKAHEAD = unsigned(32)


def normalise(index: NgramIndex, suffixes: Iterable[U32]) -> None:
    """Set the back-off weights of an index that has its probabilities."""
    lower = probabilities(index, 1)
    if abs((total := lower.sum(dtype=float)) - 1) > 1e-5:  # as in some toolkits' files
        lower /= np.float32(total)
        log_probs(index, 1)[lower > 0] = log10(lower[lower > 0])
    for n, links in enumerate(suffixes, 2):
        probs, weights = probabilities(index, n), np.empty(index.slots(n - 1), np.float32)
        if fill_back_off_weights(index.levels[n - 2], links, lower, probs, weights):
            log_probs(index, n)[:] = log10(probs)
        backoffs(index, n - 1)[:], lower = log10(weights), probs


@kernel
def fill_back_off_weights(
    contexts: Table, suffixes: U32, lower: F32, probs: Out[F32], weights: Out[F32]
) -> bool:
    """(1 - the sum of p) / (1 - the sum of p'), over the words whose p is above 0.

    Where those are all the words there are, or exceed 1, their p is scaled. Return whether any was.
    """
    last_slot, last_lower = unsigned(len(suffixes) - 1), unsigned(len(lower) - 1)
    scaled = False
    for context in range(len(weights)):
        first, size = block_of(contexts, context)
        left = left_below = 1.0
        for slot in range(unsigned(first), unsigned(first + size)):
            prefetch(lower, suffixes[min(slot + _LOOKAHEAD, last_slot)])
            left -= probs[slot]
            left_below -= lower[min(suffixes[slot], last_lower)] * (probs[slot] > 0)
        weights[context] = max(left, _NOTHING) / left_below if left_below > _NOTHING else 1.0
        if left_below <= _NOTHING or left < -10 * _NOTHING:
            scaled = True
            for slot in range(first, first + size):
                probs[slot] /= 1 - left
    return scaled
