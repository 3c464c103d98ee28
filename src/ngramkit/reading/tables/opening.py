"""Which reader a table gets."""

from typing import Any

from ngramkit.errors import InputError
from ngramkit.reading.parts import Format, Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.delimited import Delimited
from ngramkit.reading.tables.frames import Frame
from ngramkit.reading.tables.records import Json, JsonLines, has_a_value_a_line
from ngramkit.reading.tables.rows import Rows
from ngramkit.reading.tables.table import Table
from ngramkit.reading.tables.workbooks import Sheet


def open_table(source: Source, format_: Format, request: Request) -> Rows:
    table: Table
    if request.sheet is not None and format_ != "excel":
        raise InputError(f"{source.name} is no workbook; leave out --sheet")
    if format_ == "parquet":
        table = Frame.of_parquet(source)
    elif format_ == "excel":
        table = Sheet(source, request)
    elif format_ in ("json", "jsonl"):
        in_lines = has_a_value_a_line(source, request, format_ == "jsonl")
        table = (JsonLines if in_lines else Json)(source, request)
    else:
        table = Delimited(source, request)
    return Rows(table, request)


def open_frame(frame: Any, request: Request) -> Rows:
    return Rows(Frame.of_object(frame), request)
