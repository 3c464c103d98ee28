"""Columns of pandas, Polars, Arrow and NumPy. Text that is in Arrow's layout stays bytes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import BATCH_BYTES, MAX_TEXT_BYTES, PADDING, TOO_LONG, Batch
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.forking import may_use_polars

if TYPE_CHECKING:
    import polars as pl

_ROWS_AT_ONCE = 1 << 18


def is_table(value: object) -> bool:
    return isinstance(value, Mapping) or hasattr(type(value), "columns")


def values_of(column: Iterable[Any]) -> Iterable[Any]:
    """The Python values of an iterable or a column."""
    if is_table(column):
        raise TypeError("expected one column, not a table: pass table['name'], or read(table)")
    if isinstance(column, np.ndarray) and column.shape[1:] == (1,):
        column = column.ravel()
    if isinstance(column, np.ndarray) and column.dtype.kind == "M":
        column = column.astype(str)  # `tolist` would give nanoseconds.
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            values: list[Any] = getattr(column, method)()
            return values
    return column


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_series(column: Any) -> "pl.Series | None":
    """The column in Polars, unless it is made of Python objects."""
    if is_table(column):
        return None
    if hasattr(column, "iloc"):
        if getattr(column.dtype, "storage", None) != "pyarrow":
            return None
        column = column.array.__arrow_array__()
    if not hasattr(column, "__arrow_c_stream__") and not hasattr(column, "__arrow_c_array__"):
        return None
    import polars as pl

    return pl.Series(column)


def text_column(column: object) -> "pl.Series | None":
    """`as_series`, if the column holds strings or lists of them."""
    if not may_use_polars() or (series := as_series(column)) is None:
        return None
    import polars as pl

    if series.dtype == pl.List(pl.String):
        has_gaps = (series.list.drop_nulls().list.len() != series.list.len()).any()
        return None if has_gaps else series
    return series if series.dtype in (pl.String, pl.Categorical, pl.Enum) else None


def distinct(column: "pl.Series") -> tuple[list[str | None], U32]:
    """A column's strings in order of first appearance, and each entry's place among them."""
    import polars as pl

    strings = column.cast(str)
    found = strings.unique(maintain_order=True)
    places = strings.cast(pl.Enum(found.drop_nulls())).to_physical().cast(pl.UInt32)
    for gap in found.is_null().arg_true():
        places = (places + (places >= gap)).fill_null(gap)
    return found.to_list(), places.to_numpy()


def plain_name(name: str) -> str:
    """A name without its case, spaces and punctuation: `impr` for ` Impr. `."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


def matching_names(wanted: str, names: Sequence[str]) -> list[int]:
    """The places of the names that are most like `wanted`, if any are that name at all."""
    for form in (str.strip, lambda name: "".join(name.casefold().split()), plain_name):
        if found := [at for at, name in enumerate(names) if name and form(name) == form(wanted)]:
            return found
    return []


def column_batches(column: "pl.Series", size: int = BATCH_BYTES) -> Iterator[Batch]:
    """Batches of about `size` bytes. Nulls become empty texts."""
    import polars as pl

    for first in range(0, len(column), _ROWS_AT_ONCE):
        strings, counts = column.slice(first, _ROWS_AT_ONCE), None
        if strings.dtype.is_nested():
            counts = strings.list.len().fill_null(0).to_numpy().astype(np.int64)
            strings = strings.filter(counts > 0).explode().drop_nulls()
        strings = strings.cast(str).fill_null("").rechunk()
        offsets = _starts(strings.str.len_bytes().to_numpy() + 1)
        text_starts = np.arange(len(offsets)) if counts is None else _starts(counts)
        cuts = offsets[text_starts].searchsorted(np.arange(size, offsets[-1], size))
        for start, stop in pairwise(sorted({0, *cuts.tolist(), len(text_starts) - 1})):
            own = slice(text_starts[start], text_starts[stop])
            if offsets[own.stop] - offsets[own.start] > MAX_TEXT_BYTES + size:
                raise InputError(f"a text {TOO_LONG}")
            padded = strings[own].extend_constant(PADDING.decode(), 1)
            data = np.frombuffer(padded.str.join("\n").cast(pl.Binary).item(), np.uint8)
            ends = offsets[own.start : own.stop + 1] - offsets[own.start]
            yield Batch(data, ends, None if counts is None else counts[start:stop])


def _starts(sizes: I64) -> I64:
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
