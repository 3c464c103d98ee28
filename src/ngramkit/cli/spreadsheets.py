"""Results for spreadsheets, in which no text may run as a formula."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import polars as pl

from ngramkit.errors import InputError

# A lone sign and a plain number are harmless.
_FORMULA, _HARMLESS = r"^ *[=+\-@\t\r]", r"^[+\-@]$|^[+\-][0-9.,]+$"
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767
_WIDEST_COLUMN = 60


def separated(parts: Iterable[pl.DataFrame], separator: str) -> Iterator[str]:
    for number, part in enumerate(parts):
        names = _inert(pl.Series(part.columns))
        cells = (_inert(column) if column.dtype == pl.String else column for column in part)
        inert = pl.DataFrame(
            [column.alias(name) for column, name in zip(cells, names, strict=True)]
        )
        yield inert.write_csv(include_header=number == 0, separator=separator)


def _inert(text: pl.Series) -> pl.Series:
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return ("'" + text).zip_with(risky, text) if risky.any() else text


def write_workbook(parts: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    from xlsxwriter import Workbook

    frame = _within_excels_limits(parts)
    with Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet("ngramkit"), book.add_format({"bold": True})
        for at, column in enumerate(frame):
            numeric = column.dtype.is_numeric()
            # Each kind by name: the library's own guess would make formulas and links of text.
            write = sheet.write_number if numeric else sheet.write_string
            sheet.write_string(0, at, column.name, bold)
            for row, value in enumerate(column if numeric else column.cast(str), 1):
                if value is not None:
                    write(row, at, value)
            longest = max(
                [len(column.name), *column.cast(str).str.len_chars().drop_nulls().top_k(1)]
            )
            sheet.set_column(at, at, min(longest + 4, 14 if numeric else _WIDEST_COLUMN))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(frame), frame.width - 1)


def _within_excels_limits(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    kept, rows = [], 0
    for part in parts:
        kept.append(part)
        if (rows := rows + len(part)) > _EXCEL_ROWS:
            raise InputError(f"Excel holds {_EXCEL_ROWS:,} rows; list fewer, or write .csv")
        texts = (column for column in part if column.dtype == pl.String)
        if any((column.str.len_chars() > _EXCEL_CHARACTERS).any() for column in texts):
            raise InputError(f"an Excel cell holds {_EXCEL_CHARACTERS:,} characters; write .csv")
    return pl.concat(kept)
