"""A table's rows as texts, labels and numbers."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.columns import column_batches, distinct
from ngramkit.reading.findings import Findings
from ngramkit.reading.parts import BY_FILE, BY_FOLDER, EVIDENT, Column, OwnLabels, Part, Request
from ngramkit.reading.tables import numbers
from ngramkit.reading.tables.choosing import Columns
from ngramkit.reading.tables.leaving_out import RowFilter
from ngramkit.reading.tables.table import Table
from ngramkit.runtime.forking import require_polars
from ngramkit.runtime.threads import read_ahead


def text_columns(columns: Columns, request: Request, label: int | None) -> list[int]:
    if request.text:
        return [columns.find(column) for column in request.text]
    if (found := columns.text(label)) is None:
        raise columns.fault(
            "has no evident column of text; name one with --text (in Python, text=)"
        )
    return [found]


def joined_text(places: Iterable[int]) -> pl.Expr:
    texts = [pl.col(str(at)) for at in places]
    return pl.concat_str(texts, separator="\n", ignore_nulls=True) if texts[1:] else texts[0]


class Rows(Part):
    def __init__(self, table: Table, request: Request) -> None:
        self._table, self._request = table, request
        self._columns = columns = Columns(table.name, table.names, table.sample)
        label = None
        if request.label is not None:
            named = request.label not in (EVIDENT, BY_FILE, BY_FOLDER)
            label = columns.find(request.label) if named else columns.look_up(request.label)
        self._texts = text_columns(columns, request, label)
        asked_for = label is not None
        if label is None and request.label in (None, EVIDENT):
            label = columns.label(self._texts)
        self._label = label
        if label is not None:
            sure, varied = asked_for or columns.surely_labels(label), columns.varies(label)
            self.own_labels = OwnLabels(columns.describe(label), sure, varied)
        self._filter = RowFilter(table, self._texts[0], label)
        self.choices = [*table.notes, self._describe_text()]
        if not any(table.names):
            self.choices.insert(0, "no header")

    def _describe_text(self) -> str:
        columns = self._columns
        chosen = f"text from {' and '.join(map(columns.describe, self._texts))}"
        others = [] if self._request.text else columns.other_text(self._texts)
        return f"{chosen}, not {' or '.join(map(columns.describe, others))}" if others else chosen

    def without_labels(self) -> InputError:
        return self._columns.fault(
            "has no evident column of labels; name one with --label (in Python, label=)"
        )

    def batches(self, findings: Findings) -> Iterator[Batch]:
        groups = self._groups_of_batches(findings)
        for batches in read_ahead(groups) if pl.thread_pool_size() > 1 else groups:
            yield from batches

    def _groups_of_batches(self, findings: Findings) -> Iterator[list[Batch]]:
        findings.read["row"] += 0
        for frame in self._kept([], findings):
            findings.read["row"] += len(frame)
            if self._label is None or self.own_labels is None:
                findings.labels.repeat(self.label, len(frame))
            else:
                findings.labels.add(*distinct(frame[str(self._label)]))
            yield list(column_batches(frame["text"]))

    def numbers(self, wanted: Sequence[Column]) -> pl.DataFrame:
        cells = self.cells(wanted)
        return pl.DataFrame([self._parse(cells, int(at)) for at in cells.columns[1:]])

    def cells(self, wanted: Sequence[Column]) -> pl.DataFrame:
        """Each text's row in its file, and these columns as they are written."""
        places = list(dict.fromkeys(map(self._columns.find, wanted)))
        schema = {"row": pl.UInt64, **{str(at): pl.String for at in places}}
        kept = (frame.select(*schema) for frame in self._kept(places, Findings()))
        return pl.concat([pl.DataFrame(schema=schema), *kept])

    def column_name(self, column: Column) -> str | None:
        if (at := self._columns.look_up(column)) is None:
            return None
        name = self._table.names[at].strip()
        return name if name and self._table.names.count(name) <= 1 else f"column {at + 1}"

    def _parse(self, cells: pl.DataFrame, at: int) -> pl.Series:
        def place(index: int) -> str:
            return f"{self._table.name}, row {cells['row'][index]}, {self._columns.describe(at)}"

        def shown_beside() -> str | None:
            everything = [cell for row in self._table.sample for cell in row]
            return numbers.shown_mark(pl.Series(everything, dtype=pl.String))

        marks = self._request.decimal, shown_beside, self._table.decimal
        parsed = numbers.parse(cells[str(at)], *marks, place)
        return parsed.alias(str(self.column_name(at + 1)))

    def _kept(self, more: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        """The rows that hold a text, with the columns `row` and `text` added."""
        require_polars("reading a table")
        label = [] if self._label is None else [self._label]
        needed = sorted({*self._texts, *label, *self._filter.columns, *more})
        text = joined_text(self._texts)
        first, last = self._table.first_row, len(self._table.names) - 1
        for frame in self._table.frames(needed, findings):
            rows = pl.int_range(first, first + len(frame), dtype=pl.UInt64, eager=True)
            first += len(frame)
            # A row has too many cells if its text has separators and no quotes around it.
            beyond = [name for name in frame.columns if int(name) > last]
            if beyond:
                overflow = pl.concat_str(beyond, ignore_nulls=True)
                overflow = pl.when(overflow.str.contains(r"[^\s,;|]")).then(overflow)
                frame = frame.with_columns(overflow=overflow).drop(beyond)
            if beyond and last in self._texts:
                whole = pl.concat_str(str(last), "overflow", ignore_nulls=True)
                frame = frame.with_columns(whole.alias(str(last))).drop("overflow")
            frame = frame.with_columns(row=rows, text=text)
            if len(dropped := self._filter.dropped(frame)):
                findings.left_out.update(dropped["reason"].to_list())
                frame = frame.filter(~pl.col("row").is_in(dropped["row"].implode()))
            if "overflow" in frame.columns and len(too_long := frame.drop_nulls("overflow")):
                raise InputError(
                    f"{self._table.name}, row {too_long['row'][0]} has more than the table's "
                    f"{last + 1} cells; put quotes around each text that holds the separator"
                )
            yield frame


def numbers_of(parts: Sequence[Part], columns: Sequence[Column], name: str) -> pl.DataFrame:
    tables = [part for part in parts if isinstance(part, Rows)]
    if len(tables) < len(parts) or not tables:
        raise InputError(f"{name} has no columns of numbers; those need a table")
    first, *others = (table.numbers(columns) for table in tables)
    renamed = (
        frame.rename(dict(zip(frame.columns, first.columns, strict=True))) for frame in others
    )
    return pl.concat([first, *renamed], how="vertical_relaxed")


def cells_of(parts: Sequence[Part], columns: Sequence[Column], name: str) -> pl.DataFrame:
    tables = [part for part in parts if isinstance(part, Rows)]
    if len(tables) < len(parts) or not tables:
        if columns:
            raise InputError(f"{name} has no columns to keep; those need a table")
        return pl.DataFrame()
    frames = [table.cells(columns) for table in tables]
    names = ["row", *(str(tables[0].column_name(int(at) + 1)) for at in frames[0].columns[1:])]
    names[1:] = [f"{own} (kept)" if own == "row" else own for own in names[1:]]
    return pl.concat(frame.rename(dict(zip(frame.columns, names, strict=True))) for frame in frames)
