"""The exact nearest neighbours of unit vectors, from a small part of an inverted index.

N-grams go from the rarest to the commonest, and a vector's tail at one is its length from there on.
What two vectors share from an n-gram on is at most the product of their tails. Let the bar be the
similarity that a target must reach to be among the best so far. Each n-gram's list of targets is in
the order of their tails, and is read only while that product is at least bar - lead. A target whose
partial sum reaches the lead is compared in full. Any other has less than the lead from what was
read, and less than bar - lead from what was not, so it cannot reach the bar.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ngramkit.counting.grouping import group_positions
from ngramkit.matching.vectors import Vectors
from ngramkit.runtime.arrays import F32, F64, I64, U8, U32, Out, signed, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import PerThread, map_ordered, slices

NONE = -1
ALMOST = 0.9999  # the most for texts that are not equal

_LEAST_LEAD, _LEAD_SHARE = 0.15, 0.4
_ROUNDING = 1e-4
_STEPS = 255  # in which tails are kept
_ENTRIES_PER_CALL = 1 << 13


class Postings(NamedTuple):
    """N-gram c is in the targets from `starts[c]` to `starts[c + 1]`, the longest tail first."""

    starts: Out[I64]
    targets: Out[U32]  # places in `texts`
    weights: Out[F32]
    shortfalls: Out[U8]  # 1 - tail, rounded down to _STEPS
    texts: Out[I64]


class Scratch(NamedTuple):
    query: Out[F32]  # by column; 0 between queries
    sums: Out[F32]  # by target; 0 between queries, and -inf once it is compared in full
    touched: Out[U32]
    waiting: Out[U32]
    best: Out[I64]  # the targets found, in order unless all are wanted
    similarities: Out[F32]


def rounded(similarities: F32) -> F64:
    return similarities.astype(float).round(6)


class Searcher:
    def __init__(self, vectors: Vectors, width: int, targets: I64, threads: int | None) -> None:
        """`targets` are the numbers of some of the vectors. Of equals, the earlier comes first."""
        self.vectors, self._threads = vectors, threads
        self.postings = _postings(vectors, width, targets, threads)
        self.scratch = PerThread(partial(_scratch, width, len(targets) + 1))

    def steps(self, queries: I64) -> list[slice]:
        texts = len(self.vectors.starts) - 1
        return slices(
            len(queries), 1 + _ENTRIES_PER_CALL * texts // (len(self.vectors.columns) + 1)
        )

    def nearest(self, queries: I64, k: int, least: float) -> tuple[I64, F32]:
        """For each query, the k best targets from `least` on, or NONE; and their similarities."""
        k = max(min(k, len(self.postings.texts)), 1)
        best, similarities = (
            np.full((len(queries), k), NONE),
            np.zeros((len(queries), k), np.float32),
        )

        def search(part: slice) -> int:
            out = best[part].reshape(-1), similarities[part].reshape(-1)
            _nearest(self.vectors, self.postings, self.scratch.value, queries[part], k, least, *out)
            return len(queries[part])

        with progress("matching", len(queries), " texts") as advance:
            for done in map_ordered(search, self.steps(queries), self._threads):
                advance(done)
        return best, similarities


def _postings(vectors: Vectors, width: int, targets: I64, threads: int | None) -> Postings:
    size, counts = int(np.diff(vectors.starts)[targets].sum()), np.zeros(width + 1, np.int64)
    (owners, shortfalls), shifts = np.empty((2, size), np.uint32), np.empty(len(targets), np.int64)
    _list_entries(vectors, targets, owners, shortfalls, shifts, counts[1:])
    lists = np.empty(size, np.uint32), np.empty(size, np.float32), np.empty(size, np.uint8)
    postings = Postings(np.cumsum(counts), *lists, targets.copy())
    order = group_positions(shortfalls, _STEPS + 1, threads)[0].array
    _fill(vectors, order, owners, shortfalls, shifts, postings.starts.copy(), postings)
    return postings


def _scratch(width: int, room: int) -> Scratch:
    (sums, similarities), (touched, waiting) = (
        np.zeros((2, room), np.float32),
        np.empty((2, room), np.uint32),
    )
    query, best = np.zeros(width, np.float32), np.empty(room, np.int64)
    return Scratch(query, sums, touched, waiting, best, similarities)


@kernel
def _list_entries(
    vectors: Vectors,
    targets: I64,
    owners: Out[U32],
    shortfalls: Out[U32],
    shifts: Out[I64],
    counts: Out[I64],
) -> None:
    """The targets' entries one after another. A target's shift leads back to those of `vectors`."""
    listed = signed(0)
    for target in range(len(targets)):
        first, last = vectors.starts[targets[target]], vectors.starts[targets[target] + 1]
        shifts[target], square = first - listed, 0.0
        for entry in range(last - 1, first - 1, -1):
            square += vectors.weights[entry] ** 2
            owners[listed + entry - first] = target
            shortfalls[listed + entry - first] = signed(max(1 - square**0.5, 0) * _STEPS)
            counts[vectors.columns[entry]] += 1
        listed += last - first


@kernel
def _fill(
    vectors: Vectors,
    order: U32,
    owners: U32,
    shortfalls: U32,
    shifts: I64,
    cursors: Out[I64],
    postings: Postings,
) -> None:
    for i in range(len(order)):
        ahead = order[min(i + 16, len(order) - 1)]
        prefetch(owners, ahead)
        prefetch(shortfalls, ahead)
        ahead = order[min(i + 8, len(order) - 1)]
        prefetch(vectors.columns, ahead + shifts[owners[ahead]])
        prefetch(vectors.weights, ahead + shifts[owners[ahead]])
        target = owners[order[i]]
        entry = unsigned(order[i] + shifts[target])
        at = unsigned(cursors[vectors.columns[entry]])
        cursors[vectors.columns[entry]] += 1
        postings.targets[at], postings.weights[at] = target, vectors.weights[entry]
        postings.shortfalls[at] = shortfalls[order[i]]


@inlined
def _end_of_tails(shortfalls: U8, first: int, last: int, least_tail: float) -> int:
    most = (1 - least_tail) * _STEPS
    while first < last:
        middle = (first + last) >> 1
        is_read = shortfalls[unsigned(middle)] <= most
        first, last = middle + 1 if is_read else first, last if is_read else middle
    return first


@inlined
def _compare(
    vectors: Vectors,
    texts: I64,
    scratch: Scratch,
    query: int,
    target: int,
    k: int,
    found: int,
    least: float,
) -> int:
    """Put the target among the best, if it belongs there. Return how many there are."""
    total, text = np.float32(0), texts[target]
    for entry in range(unsigned(vectors.starts[text]), unsigned(vectors.starts[text + 1])):
        total += vectors.weights[entry] * scratch.query[vectors.columns[entry]]
    similarity = np.float32(1 if text == query else min(float(total), ALMOST))
    if similarity < np.float32(least):
        return found
    at, best, similarities = found, scratch.best, scratch.similarities
    while k and at and (similarity, -target) > (similarities[at - 1], -best[at - 1]):
        best[at], similarities[at] = best[at - 1], similarities[at - 1]
        at -= 1
    best[at], similarities[at] = target, similarity
    return min(found + 1, k) if k else found + 1


@inlined
def search(
    vectors: Vectors, postings: Postings, scratch: Scratch, query: int, k: int, least: float
) -> int:
    """Find the k best targets from `least` on, or with k = 0 all. Return how many there are."""
    first, last, sums = vectors.starts[query], vectors.starts[query + 1], scratch.sums
    for entry in range(first, last):
        scratch.query[vectors.columns[entry]] = vectors.weights[entry]
    found = touched = signed(0)
    bar, square = least, 1 + _ROUNDING
    for entry in range(first, last):
        lead = np.float32(max(_LEAST_LEAD, _LEAD_SHARE * bar))
        least_tail = (bar - lead - _ROUNDING) / square**0.5
        if least_tail > 1:
            break
        column, weight, waiting = vectors.columns[entry], vectors.weights[entry], signed(0)
        start, end = postings.starts[column], postings.starts[column + 1]
        for at in range(
            unsigned(start), unsigned(_end_of_tails(postings.shortfalls, start, end, least_tail))
        ):
            target = postings.targets[at]
            before = sums[target]
            scratch.touched[unsigned(touched)] = scratch.waiting[unsigned(waiting)] = target
            sums[target] = after = before + weight * postings.weights[at]
            touched, waiting = touched + (before == 0), waiting + (after >= lead)
        for i in range(waiting):
            prefetch(vectors.starts, postings.texts[scratch.waiting[min(i + 4, waiting - 1)]])
            ahead = vectors.starts[postings.texts[scratch.waiting[min(i + 2, waiting - 1)]]]
            prefetch(vectors.columns, ahead)
            prefetch(vectors.weights, ahead)
            sums[scratch.waiting[i]] = -np.inf
            found = _compare(
                vectors, postings.texts, scratch, query, scratch.waiting[i], k, found, least
            )
        bar, square = scratch.similarities[k - 1] if 0 < k == found else least, square - weight**2
    is_complete = bar <= _LEAST_LEAD + _ROUNDING  # Then all was read, and the sums are whole.
    for i in range(touched):
        target = scratch.touched[unsigned(i)]
        if is_complete and sums[target] >= bar - _ROUNDING:
            found = _compare(vectors, postings.texts, scratch, query, target, k, found, least)
            bar = scratch.similarities[k - 1] if 0 < k == found else least
        sums[target] = 0
    for entry in range(first, last):
        scratch.query[vectors.columns[entry]] = 0
    return found


@kernel
def _nearest(
    vectors: Vectors,
    postings: Postings,
    scratch: Scratch,
    queries: I64,
    k: int,
    least: float,
    best: Out[I64],
    similarities: Out[F32],
) -> None:
    for row in range(len(queries)):
        for i in range(search(vectors, postings, scratch, queries[row], k, least)):
            best[row * k + i] = postings.texts[scratch.best[i]]
            similarities[row * k + i] = scratch.similarities[i]
