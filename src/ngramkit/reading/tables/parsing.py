"""Whole rows of CSV become frames of strings, by Polars' parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from ngramkit.errors import InputError

_MOST_COLUMNS, _MOST_CELLS = 1 << 14, 1 << 21  # of a table, as in Excel; of a ragged frame


@dataclass(frozen=True)
class Dialect:
    separator: bytes
    quotes: bool = True  # False if they are all text
    spaced: bool = False  # a space follows each separator

    def without_quoted(self, rows: bytes) -> bytes:
        return re.sub(rb'"[^"]*"', b"", rows) if self.quotes else rows

    def lengths(self, rows: bytes) -> list[int]:
        """The number of cells in each row."""
        return [row.count(self.separator) + 1 for row in self.without_quoted(rows).split(b"\n")]

    def parse(self, rows: bytes, width: int) -> Iterator[pl.DataFrame]:
        """Frames of at least `width` columns, and as many more as their longest row needs."""
        try:
            yield self._read(rows, width)
            return
        except pl.exceptions.ComputeError:
            lengths = self.lengths(rows)
        if (longest := max(width, *lengths)) > _MOST_COLUMNS:
            raise InputError(
                f"a row has over {_MOST_COLUMNS:,} cells, the limit; for text, "
                "use --input-format lines"
            )
        if longest * len(lengths) <= _MOST_CELLS:
            yield self._read(rows, longest)
            return
        # One long row must not widen all the others.
        row = rb'(?:[^"\n]*+"[^"]*+")*+[^\n]*+\n' if self.quotes else rb"[^\n]*+\n"
        for some in re.findall(rb"(?:%s){1,%d}+" % (row, _MOST_CELLS // longest - 1), rows):
            yield from self.parse(some, width)

    def _read(self, rows: bytes, width: int) -> pl.DataFrame:
        header = self.separator.join(b"%d" % at for at in range(width))
        return pl.read_csv(
            b"%s\n%s" % (header, rows),
            separator=self.separator.decode(),
            quote_char='"' if self.quotes else None,
            infer_schema=False,
        )
