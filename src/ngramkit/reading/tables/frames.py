"""Parquet files, and data frames of pandas, Polars and Arrow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from ngramkit.errors import InputError, first_line
from ngramkit.reading.columns import as_series, is_table, values_of
from ngramkit.reading.findings import Findings
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.table import (
    ROWS_PER_FRAME,
    SAMPLE_ROWS,
    TEXT_FIELDS,
    Table,
    as_text,
    sample_of,
)


class Frame(Table):
    def __init__(
        self, name: str, frame: pl.LazyFrame, fault: Callable[[Exception], InputError]
    ) -> None:
        self.name, self._frame, self._fault = name, frame, fault
        with self._faults():
            found = text_cells(frame.collect_schema())
            self.names = [name for name, _ in found] or ["text"]
            self._cells = [cells for _, cells in found] or [pl.lit(None, pl.String)]
            head = self._select(list(range(len(self.names)))).head(SAMPLE_ROWS)
            self.sample = sample_of(head.collect())

    @classmethod
    def of_parquet(cls, source: Source) -> "Frame":
        return cls(source.name, pl.scan_parquet(source.as_file(), glob=False), source.damaged)

    @classmethod
    def of_object(cls, table: Any) -> "Frame":
        def fault(error: Exception) -> InputError:
            return InputError(f"cannot read the table: {first_line(error)}")

        if any(getattr(getattr(table, "index", None), "names", ())):  # pandas' set_index
            table = table.reset_index(allow_duplicates=True)
        if not is_table(table):
            table = {getattr(table, "name", None) or "text": table}
        try:
            if hasattr(table, "items"):
                table = [_series(column).alias(str(name)) for name, column in table.items()]
            frame = table if isinstance(table, pl.LazyFrame) else pl.DataFrame(table).lazy()
        except (pl.exceptions.PolarsError, UnicodeDecodeError) as error:
            raise fault(error) from error
        return cls("the table", frame, fault)

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        with self._faults():
            yield from self._select(columns).collect_batches(chunk_size=ROWS_PER_FRAME)

    def _select(self, columns: list[int]) -> pl.LazyFrame:
        return self._frame.select(self._cells[at].alias(str(at)) for at in columns)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise self._fault(error) from error


def text_cells(schema: pl.Schema) -> list[tuple[str, pl.Expr]]:
    """Each name under which there may be text, and its cells as strings."""
    return [
        pair
        for name, kind in schema.items()
        for pair in _as_text(name, pl.selectors.by_name(name).as_expr(), kind)
    ]


def _as_text(name: str, cells: pl.Expr, kind: Any) -> Iterator[tuple[str, pl.Expr]]:
    """The column as strings, or a column for each field of a struct."""
    if isinstance(kind, pl.Struct):
        for field in kind.fields:
            yield from _as_text(f"{name}.{field.name}", cells.struct[field.name], field.dtype)
    elif isinstance(kind, pl.List):
        inner = dict(_as_text("", pl.element(), kind.inner))
        text = next(
            (inner[key] for key in ("", *(f".{f}" for f in TEXT_FIELDS)) if key in inner), None
        )
        if text is not None:
            yield name, cells.list.eval(text).list.join(" ")
    elif kind == pl.Binary:  # Text from Spark or Hive, or else a picture
        yield name, cells.cast(pl.String, strict=False)
    elif not kind.is_nested() and kind not in (pl.Duration, pl.Object):
        yield name, (cells.fill_nan(None) if kind.is_float() else cells).cast(pl.String)


def _series(column: Any) -> pl.Series:
    if (series := as_series(column)) is not None:
        return series
    if isinstance(kind := getattr(column, "dtype", None), np.dtype) and kind.kind in "biuf":
        return pl.Series(np.asarray(column))
    values = [column] if isinstance(column, str) else values_of(column)
    return pl.Series(list(map(as_text, values)), dtype=pl.String)
