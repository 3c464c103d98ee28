"""Excel and OpenDocument workbooks. A sheet is read whole, as its format demands."""

from collections.abc import Iterator

import fastexcel
import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.columns import plain_name
from ngramkit.reading.findings import Findings
from ngramkit.reading.parts import Column, Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.layout import find_layout
from ngramkit.reading.tables.names import TEXT_NAMES
from ngramkit.reading.tables.table import Table, sample_of


class Sheet(Table):
    def __init__(self, source: Source, request: Request) -> None:
        try:
            book = fastexcel.read_excel(b"".join(source.blocks()))
            names = book.sheet_names
            wanted = names if request.sheet is None else [_named(source, names, request.sheet)]
            loaded = (
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                for name in wanted
            )
            sheet = max(
                loaded, key=lambda one: (one.visible == "visible", _names_text(one), one.height)
            )
            cells = _cells(sheet)
        except fastexcel.FastExcelError as error:
            raise InputError(
                f"{source.name} is damaged, has a password or is no workbook; save it as CSV"
            ) from error
        self._layout = layout = find_layout(sample_of(cells), request)
        self._cells = cells.slice(layout.start)
        self.name, self.first_row = source.name, layout.start + 1
        self.names, self.sample = layout.names, layout.sample
        if len(wanted) > 1:
            self.notes = [f"sheet {sheet.name!r} of {len(names)} (--sheet picks another)"]

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        findings.left_out["title row"] += self._layout.titles
        yield self._cells


def _names_text(sheet: fastexcel.ExcelSheet) -> bool:
    """Whether it has a column such as `Search term`, above some rows."""
    top = sample_of(_cells(sheet).head(min(max(sheet.height - 1, 0), 10)))
    return any(plain_name(cell) in TEXT_NAMES[0] for row in top for cell in row)


def _named(source: Source, names: list[str], wanted: Column) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    named = {key: name for name in names for key in (plain_name(name), name)}
    found = (numbered if isinstance(wanted, int) else numbered | named).get
    if name := found(str(wanted)) or found(plain_name(str(wanted))):
        return name
    listed = ", ".join(map(repr, names))
    raise InputError(f"{source.name} has no sheet {wanted!r}; its sheets are {listed}")


def _cells(sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    """With the empty columns at the left, so that numbers are those in the spreadsheet."""
    if not sheet.width:
        return pl.DataFrame(schema={"0": pl.String})
    first, frame = sheet.selected_columns[0].absolute_index, pl.DataFrame(sheet)
    empty = (pl.lit(None, pl.String).alias(str(at)) for at in range(first))
    return frame.select(*empty, *(pl.nth(at).alias(str(first + at)) for at in range(frame.width)))
