"""Put rows together as one SciPy matrix, in little more memory than the result takes."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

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
    if len(parts) == 1 and len(parts[0].lengths) == 1 and width < 1 << 31:
        # The constructor's checks take longer than all the rest for one short text.
        matrix, rows = kind.__new__(kind), parts.pop()
        vars(matrix).update(_empty_row(kind, width))
        matrix.data = _values(rows, binary, weighting).astype(dtype)
        matrix.indices, matrix.indptr = rows.columns.view(np.int32), rows.starts.astype(np.int32)
        return matrix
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
        indices[own], data[own] = rows.columns, _values(rows, binary, weighting)

    run_all(fill, from_the_last(), threads)
    return kind((data, indices, indptr), shape=(texts[-1], width))


def _values(rows: Rows, binary: bool, weighting: Weighting | None) -> NDArray[Any]:
    values = np.ones_like(rows.counts) if binary else rows.counts
    if weighting is not None:
        weighting.apply(rows, values := values.astype(float))
    return values


@lru_cache
def _empty_row(kind: Any, width: int) -> dict[str, Any]:
    return dict(vars(kind((1, width))))
