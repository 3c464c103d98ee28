"""Put rows together as one SciPy matrix, in little more memory than the result takes."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ngramkit.features.rows import Rows
from ngramkit.features.weighting import Weighting
from ngramkit.runtime.threads import run_all


def sparse_matrix(
    parts: list[Rows],
    width: int,
    kind: Any,
    dtype: DTypeLike,
    binary: bool,
    weighting: Weighting | None,
    threads: int | None,
) -> Any:
    """`kind` is `csr_matrix` or `csr_array`. The parts are used up."""
    entries = [0, *accumulate(len(rows.columns) for rows in parts)]
    texts = [0, *accumulate(len(rows.lengths) for rows in parts)]
    index_type = np.int32 if max(entries[-1], texts[-1], width) < 1 << 31 else np.int64
    data, indices = np.empty(entries[-1], dtype), np.empty(entries[-1], index_type)
    indptr = np.zeros(texts[-1] + 1, index_type)

    def from_the_last() -> Iterator[tuple[int, Rows]]:  # A heap can shrink only at its end.
        while parts:
            yield len(parts) - 1, parts.pop()

    def fill(task: tuple[int, Rows]) -> None:
        number, rows = task
        own = slice(entries[number], entries[number + 1])
        indptr[texts[number] + 1 : texts[number + 1] + 1] = rows.starts[1:] + own.start
        indices[own] = rows.columns
        in_place = weighting is None or data.dtype == np.float64
        values = data[own] if in_place else np.empty(len(rows.columns))
        values[:] = 1 if binary else rows.counts
        if weighting is not None:
            weighting.apply(rows, values)
        if not in_place:
            data[own] = values

    run_all(fill, from_the_last(), threads)
    if texts[-1] > 1:
        matrix = kind((data, indices, indptr), shape=(texts[-1], width))
    else:  # The constructor's checks take longer than all the rest for one short text.
        matrix = kind.__new__(kind)
        vars(matrix).update(vars(_empty(kind, texts[-1], width, data.dtype)))
        matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    return matrix


@cache
def _empty(kind: type, height: int, width: int, dtype: DTypeLike) -> Any:
    return kind((height, width), dtype=dtype)
