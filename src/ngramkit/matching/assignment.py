"""One-to-one matching: the most similar pair first, then the best of what is left, and so on."""

import numpy as np

from ngramkit.matching.distinct import EMPTY, copies_of
from ngramkit.matching.search import NONE, Searcher
from ngramkit.matching.vectors import Vectors
from ngramkit.runtime.arrays import F32, I64, Out
from ngramkit.runtime.jit import kernel

_FIRST_CANDIDATES, _MOST_PAIRS = 8, 1 << 23


def assign(
    vectors: Vectors, width: int, left: I64, right: I64, least: float, threads: int | None
) -> tuple[I64, F32]:
    """Each left text's place on the right, or NONE; and the similarity.

    A round takes the pairs among each text's few best. Those left over try the free texts again.
    """
    size = len(vectors.starts) - 1
    (left_places, left_starts), (right_places, right_starts) = (
        copies_of(one, size) for one in (left, right)
    )
    next_left, next_right = left_starts[:-1].copy(), right_starts[:-1].copy()
    next_right[EMPTY] = right_starts[EMPTY + 1]
    places, similarities = np.full(len(left), NONE), np.zeros(len(left), np.float32)
    waiting, k = np.flatnonzero(next_left < left_starts[1:]), _FIRST_CANDIDATES
    while len(waiting) and len(free := np.flatnonzero(next_right < right_starts[1:])):
        best, found = Searcher(vectors, width, free, threads).nearest(waiting, k, least)
        cells = np.argsort(-found, axis=None, kind="stable")[: np.count_nonzero(best != NONE)]
        pairs = waiting[cells // best.shape[1]], best.ravel()[cells], found.ravel()[cells]
        _take(
            *pairs,
            left_places,
            left_starts,
            next_left,
            right_places,
            right_starts,
            next_right,
            places,
            similarities,
        )
        # A list that is not full had all that the text can match.
        waiting = waiting[(next_left[waiting] < left_starts[waiting + 1]) & (best[:, -1] != NONE)]
        k = max(min(4 * k, _MOST_PAIRS // (len(waiting) + 1)), k)
    return places, similarities


@kernel
def _take(
    lefts: I64,
    rights: I64,
    found: F32,
    left_places: I64,
    left_starts: I64,
    next_left: Out[I64],
    right_places: I64,
    right_starts: I64,
    next_right: Out[I64],
    places: Out[I64],
    similarities: Out[F32],
) -> None:
    """For each pair in turn, join as many copies as both have left."""
    for pair in range(len(lefts)):
        left, right = lefts[pair], rights[pair]
        while (
            next_left[left] < left_starts[left + 1] and next_right[right] < right_starts[right + 1]
        ):
            place = left_places[next_left[left]]
            places[place], similarities[place] = right_places[next_right[right]], found[pair]
            next_left[left] += 1
            next_right[right] += 1
