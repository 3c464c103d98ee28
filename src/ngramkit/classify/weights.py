"""Each feature's weight for a class, eight classes or splits at a time.

A lane's score for a text is its bias plus, for each kind, sum(weight) / sqrt(sum(square)) over the
features that the text holds. The table has each feature's eight weights and eight squares.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from ngramkit.classify import svm
from ngramkit.classify.incidence import Incidence
from ngramkit.classify.svm import ROW
from ngramkit.runtime import lanes
from ngramkit.runtime.arrays import F32, F64, I64, Flags, Out, signed, unsigned
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.lanes import LANES

_COST = 0.4
_FLOOR = 0.2  # under |r|, since a feature that tells nothing alone may do so beside others
# Added to a feature's counts on either side: a little to each, and more by the side's share. Equal
# amounts would make every rare feature look like a sign of a small class.
_ADDED, _ADDED_BY_SHARE = 0.05, 0.3
_BAYES_SMOOTHING = 0.25

# Given the texts, the sizes of the kinds, an order, and by text and lane whether it is trained on
# and whether it is in the class: the table and the biases.
Method = Callable[[Incidence, Sequence[int], I64, Flags, Flags, int], tuple[F32, F32]]


def linear(
    held: Incidence, sizes: Sequence[int], order: I64, used: Flags, inside: Flags, seed: int
) -> tuple[F32, F32]:
    """An SVM on features of size idf × sqrt(|r| + floor), with both sides weighing the same.

    r is naive Bayes's log-count ratio, as in Wang and Manning (2012).
    """
    table, texts, members = (
        _counted(held, sizes, used, inside),
        used.sum(axis=0),
        inside.sum(axis=0),
    )
    counts = np.arange(held.texts + 1, dtype=np.float32)[:, None]
    squared_idf = np.square(1 + np.log((1 + texts) / (1 + counts))) * (counts > 0)
    for own, (within, everywhere, known) in _with_totals(table, sizes):
        share = within / everywhere
        added_in, added_out = (_ADDED + _ADDED_BY_SHARE * side for side in (share, 1 - share))
        odds = (within + added_in * known) / (everywhere - within + added_out * known)
        logs_in, logs_out = np.log((counts + added_in) / odds), np.log(counts + added_out)
        _to_squares(own, *(np.float32(one).ravel() for one in (logs_in, logs_out, squared_idf)))
    sides = np.where(inside, np.maximum(members, 1), -np.maximum(texts - members, 1))
    costs = (_COST * texts / (2 * sides) * used).astype(np.float32)
    return table, svm.solve(held, order, costs, table, seed)


def bayes(
    held: Incidence, sizes: Sequence[int], order: I64, used: Flags, inside: Flags, seed: int
) -> tuple[F32, F32]:
    """Multinomial naive Bayes on presence: log P(feature | class) - log P(feature)."""
    table, added = _counted(held, sizes, used, inside), _BAYES_SMOOTHING
    logs = np.log(np.arange(held.texts + 1, dtype=np.float32) + np.float32(added))
    for own, (within, everywhere, known) in _with_totals(table, sizes):
        ratios = np.log((everywhere + added * known) / (within + added * known))
        _to_log_ratios(own, logs, ratios.astype(np.float32))
    return table, np.zeros(LANES, np.float32)


def _counted(held: Incidence, sizes: Sequence[int], used: Flags, inside: Flags) -> F32:
    """For each feature and lane, its texts in the class; and then all its texts."""
    room = np.zeros((sum(sizes) + 2) * ROW, np.float32)
    table = room[-room.ctypes.data % 64 // 4 :][: (sum(sizes) + 1) * ROW]  # on cache lines
    held.spread(np.arange(held.texts), np.hstack([inside, used]).astype(np.float32), table)
    return table


def _with_totals(table: F32, sizes: Sequence[int]) -> list[tuple[F32, F64]]:
    """Each kind's rows, with the sums of both counts and the number of features, by lane."""
    kinds = [table[ROW * first : ROW * last] for first, last in pairwise([0, *accumulate(sizes)])]
    totals = np.zeros((len(kinds), 3 * LANES))
    for own, out in zip(kinds, totals, strict=True):
        _add_up(own, out)
    return [
        (own, np.maximum(out, 1).reshape(3, LANES)) for own, out in zip(kinds, totals, strict=True)
    ]


@kernel
def _add_up(table: F32, totals: Out[F64]) -> None:
    for at in range(0, len(table), ROW):
        for lane in range(LANES):
            everywhere = table[unsigned(at + LANES + lane)]
            totals[lane] += table[unsigned(at + lane)]
            totals[LANES + lane] += everywhere
            totals[ROW + lane] += everywhere > 0


@kernel
def _to_squares(table: Out[F32], logs_in: F32, logs_out: F32, squared_idf: F32) -> None:
    """The three tables go by count and lane."""
    for at in range(0, len(table), ROW):
        for lane in range(LANES):
            within = signed(table[unsigned(at + lane)]) * LANES
            everywhere = signed(table[unsigned(at + LANES + lane)]) * LANES
            ratio = (
                logs_in[unsigned(within + lane)] - logs_out[unsigned(everywhere - within + lane)]
            )
            square = squared_idf[unsigned(everywhere + lane)] * (abs(ratio) + np.float32(_FLOOR))
            table[unsigned(at + LANES + lane)] = square
        lanes.store(table, at, lanes.zeros())


@kernel
def _to_log_ratios(table: Out[F32], logs: F32, by_lane: F32) -> None:
    for at in range(0, len(table), ROW):
        for lane in range(LANES):
            weight, square = unsigned(at + lane), unsigned(at + LANES + lane)
            ratio = logs[np.uint32(table[weight])] - logs[np.uint32(table[square])] + by_lane[lane]
            table[square] = table[square] > 0
            table[weight] = ratio * table[square]
