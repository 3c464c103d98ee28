"""From counts to weights: TF-IDF and BM25."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngramkit.features.learning import Census
from ngramkit.features.rows import Rows
from ngramkit.runtime.arrays import F32, F64, I64, U32, Out, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel

_LOOKAHEAD = unsigned(32)
_NO_SINGLES, _NO_DOUBLES = np.empty(0, np.float32), np.empty(0)


class Weighting(NamedTuple):
    idf: F64 | F32  # or empty
    norm: int = 0  # 1 or 2 scale a row to length 1.
    sublinear: bool = False
    # BM25 turns a count c into c / (c + damping + damping_per_token × the text's length).
    damping: float = -1.0
    damping_per_token: float = 0.0

    def apply(self, rows: Rows, values: Out[F64]) -> None:
        """`values` has the counts, and gets the weights."""
        idf: Any = self.idf
        doubles, singles = (idf, _NO_SINGLES) if idf.itemsize == 8 else (_NO_DOUBLES, idf)
        _weigh(rows.columns, rows.starts, rows.lengths, doubles, singles, *self[1:], values)


def plain_idf(census: Census, smooth: bool = True, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """1 + ln(texts / documents). Smoothing adds one text that holds everything."""
    idf = np.add(census.documents, smooth, dtype=dtype)
    np.log(np.divide(census.texts + smooth, idf, out=idf, dtype=dtype), out=idf)
    idf += 1
    return idf


def bm25_idf(census: Census) -> F64:
    """Lucene's, which is never negative."""
    return np.log1p((census.texts - census.documents + 0.5) / (census.documents + 0.5))


@kernel
def _weigh(
    columns: U32,
    starts: I64,
    lengths: I64,
    idf: F64,
    single_idf: F32,
    norm: int,
    sublinear: bool,
    damping: float,
    damping_per_token: float,
    values: Out[F64],
) -> None:
    last = unsigned(len(columns) - 1)
    for row in range(len(lengths)):
        first, end, total = unsigned(starts[row]), unsigned(starts[row + 1]), 0.0
        for i in range(first, end):
            value = values[i]
            if sublinear and value > 1:
                value = 1 + math.log(value)
            if damping >= 0:
                value /= value + damping + damping_per_token * lengths[row]
            if len(idf):
                prefetch(idf, columns[min(i + _LOOKAHEAD, last)])
                value *= idf[columns[i]]
            elif len(single_idf):
                value *= single_idf[columns[i]]
            values[i] = value
            total += value * value if norm == 2 else abs(value)
        if norm and total:
            total = math.sqrt(total) if norm == 2 else total
            for i in range(first, end):
                values[i] /= total
