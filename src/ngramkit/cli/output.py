"""Results as a readable table, CSV or JSON, on standard output or in a file."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from ngramkit.cli.terminal import printable
from ngramkit.errors import InputError

if TYPE_CHECKING:
    import polars as pl

FORMATS = ("table", "csv", "tsv", "json", "jsonl")

_ROWS_PER_WRITE = 1 << 16
_WIDEST_PADDING = 48  # One long text must not push all other rows apart.
_NUMBER_WIDTH = 10  # room for later batches' numbers
# A spreadsheet would run these as formulas. A lone sign and a plain number are harmless.
_FORMULA, _HARMLESS = r"^[=+\-@\t\r]", r"^[+\-@]$|^[+\-][0-9.,]+$"


def table_format(format_: str | None, output: str | None) -> str:
    from ngramkit.storage.atomic import content_suffix

    suffix = content_suffix(output or "")[1:]
    if format_ or suffix in ("", "txt"):
        return format_ or "table"
    if suffix not in FORMATS:
        raise InputError(
            f"cannot write a .{suffix} file; end the name in .txt, .csv, .tsv, .json or .jsonl"
        )
    return suffix


@contextmanager
def destination(output: str | None) -> Iterator[BinaryIO]:
    from ngramkit.storage.atomic import replacing_compressed

    if output is None or output == "-":
        yield sys.stdout.buffer
    else:
        with replacing_compressed(output) as stream:
            yield stream


def write_frames(frames: Iterable["pl.DataFrame"], format_: str, output: str | None) -> None:
    """Write frames with the same columns as one table. There is at least one, perhaps empty."""
    parts = (
        frame.slice(start, _ROWS_PER_WRITE)
        for frame in frames
        for start in range(0, len(frame) or 1, _ROWS_PER_WRITE)
    )
    render = {"table": _table, "json": _json, "jsonl": _json_lines}.get(format_)
    with destination(output) as stream:
        for text in render(parts) if render else _separated(parts, format_):
            stream.write(text.encode())
            if output is None:
                stream.flush()


def write_record(record: Mapping[str, Any], format_: str, output: str | None) -> None:
    """Write named figures: a line each in a table, one object in JSON, one row in CSV."""
    if format_ in ("csv", "tsv"):
        import polars as pl

        flat = {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in record.items()}
        write_frames([pl.DataFrame([flat])], format_, output)
        return
    if format_ == "table":
        width = max(map(len, record))
        text = "\n".join(printable(f"{k:{width}}  {_readable(v)}") for k, v in record.items())
    else:  # JSON has no infinity.
        finite = {k: None if v in (math.inf, -math.inf) else v for k, v in record.items()}
        text = json.dumps(finite)
    with destination(output) as stream:
        stream.write(f"{text}\n".encode())


def _readable(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={inner}" for name, inner in value.items())
    if isinstance(value, list):
        return (" | " if value and isinstance(value[0], list) else "  ").join(map(_readable, value))
    if isinstance(value, float):
        return f"{value:,.4f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _table(parts: Iterable["pl.DataFrame"]) -> Iterator[str]:
    import polars as pl

    widths: dict[str, int] = {}
    for part in parts:
        first, cells = not widths, []
        for column in part:
            numeric, last = column.dtype.is_numeric(), column.name == part.columns[-1]
            text = _cells(column)
            text = pl.Series([column.name]).append(text) if first else text
            if numeric or not last:
                shown = _display_widths(text)
                widest = max(shown.clip(upper_bound=_WIDEST_PADDING).to_list(), default=0)
                least = _NUMBER_WIDTH if column.dtype.is_float() else 0
                widths[column.name] = width = max(widths.get(column.name, least), widest)
                length = pl.lit((width - shown).clip(0) + text.str.len_chars())
                cells.append(
                    pl.lit(text).str.pad_start(length)
                    if numeric
                    else pl.lit(text).str.pad_end(length)
                )
            else:
                cells.append(pl.lit(text))
        yield pl.select((pl.concat_str(cells, separator="  ") + "\n").str.join()).item()


def _cells(column: "pl.Series") -> "pl.Series":
    import polars as pl

    if column.dtype.is_float():
        return pl.Series([f"{value:.4f}" for value in column], dtype=pl.String)
    text = column.cast(str)
    unusual = text.str.contains(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]").arg_true()
    return (
        text.scatter(unusual, [printable(cell) for cell in text.gather(unusual)])
        if len(unusual)
        else text
    )


def _display_widths(text: "pl.Series") -> "pl.Series":
    widths = text.str.len_chars().cast(int)
    beyond_ascii = (text.str.len_bytes() != widths).arg_true()
    if len(beyond_ascii):
        from wcwidth import wcswidth

        widths.scatter(beyond_ascii, [wcswidth(cell) for cell in text.gather(beyond_ascii)])
    return widths


def _separated(parts: Iterable["pl.DataFrame"], format_: str) -> Iterator[str]:
    import polars as pl

    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    inert = pl.when(risky).then(text.str.replace("^", "'")).otherwise(text)
    for number, part in enumerate(parts):
        separator = "," if format_ == "csv" else "\t"
        yield part.with_columns(inert).write_csv(include_header=number == 0, separator=separator)


def _json_lines(parts: Iterable["pl.DataFrame"]) -> Iterator[str]:
    return (part.write_ndjson() for part in parts)


def _json(parts: Iterable["pl.DataFrame"]) -> Iterator[str]:
    opening = "[\n"
    for lines in filter(None, _json_lines(parts)):
        yield opening + lines[:-1].replace("\n", ",\n")
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"
