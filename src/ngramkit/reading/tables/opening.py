"""Which reader a table gets."""

from typing import Any

from ngramkit.errors import InputError
from ngramkit.reading.parts import Format, Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.delimited import Delimited
from ngramkit.reading.tables.frames import Frame
from ngramkit.reading.tables.prefixed import Prefixed
from ngramkit.reading.tables.records import Json, JsonLines, has_a_value_a_line
from ngramkit.reading.tables.rows import Rows
from ngramkit.reading.tables.table import Table
from ngramkit.reading.tables.workbooks import Sheet
from ngramkit.runtime.forking import require_polars


def open_table(source: Source, format_: Format, request: Request) -> Rows:
    require_polars("reading a table")
    table: Table
    if request.sheet is not None and format_ != "excel":
        raise InputError(f"{source.name} is no workbook; leave out --sheet")
    if format_ == "parquet":
        table = Frame.of_parquet(source)
    elif format_ == "fasttext":
        table = Prefixed(source, request)
    elif format_ == "excel":
        table = Sheet(source, request)
    elif format_ in ("json", "jsonl"):
        in_lines = has_a_value_a_line(source, request, format_ == "jsonl")
        table = (JsonLines if in_lines else Json)(source, request)
    else:
        table = Delimited(source, request)
    return Rows(table, request)


def open_frame(frame: Any, request: Request) -> Rows:
    require_polars("reading a table")
    return Rows(Frame.of_object(frame), request)
