"""Results in the format that was asked for, on standard output or in a file."""

import io
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from ngramkit.errors import InputError
from ngramkit.runtime.terminal import printable

if TYPE_CHECKING:
    import polars as pl

    from ngramkit.reading.batch import Batch

_BINARY = ("parquet", "xlsx")
FORMATS = ("table", "text", "csv", "tsv", "json", "jsonl", *_BINARY)

_ROWS_PER_WRITE = 1 << 16
_MOST_ITEMS = 32  # of a list in a table; a tokenizer's stop words are more


def table_format(format_: str | None, output: str | None) -> str:
    from ngramkit.storage.atomic import content_suffix

    suffix = content_suffix(output or "")[1:]
    if format_ in _BINARY and output in (None, "-") and sys.stdout.isatty():
        raise InputError(f"{format_} is not for a terminal; name a file with -o")
    if format_ or suffix in ("", "txt"):
        return format_ or "table"
    if suffix not in FORMATS:
        raise InputError(
            f"cannot write a .{suffix} file; end the name in .txt, .csv, .tsv, "
            ".json, .jsonl, .parquet or .xlsx"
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
    import polars as pl

    from ngramkit import tables
    from ngramkit.cli import spreadsheets

    parts: Iterable[pl.DataFrame] = (
        frame.slice(start, _ROWS_PER_WRITE)
        for frame in frames
        for start in range(0, len(frame) or 1, _ROWS_PER_WRITE)
    )
    renderers: dict[str, Callable[[Iterable[pl.DataFrame]], Iterator[str]]] = {
        "table": tables.aligned,
        "text": tables.plain,
        "csv": lambda parts: spreadsheets.separated(parts, ","),
        "tsv": lambda parts: spreadsheets.separated(parts, "\t"),
        "json": _json,
        "jsonl": _json_lines,
    }
    with destination(output) as stream:
        if format_ in _BINARY:
            whole = io.BytesIO()  # Both libraries jump about in their file.
            if format_ == "xlsx":
                spreadsheets.write_workbook(parts, whole)
            else:
                pl.concat(parts).write_parquet(whole)
            stream.write(whole.getbuffer())
            return
        if stream is sys.stdout.buffer and stream.isatty():
            parts = map(tables.without_control_codes, parts)
        for text in renderers[format_](parts):
            stream.write(text.encode())
            if output is None:
                stream.flush()


def texts_of(batch: "Batch") -> "pl.Series":
    import polars as pl

    return pl.Series("text", batch.strings(), pl.String).str.strip_suffix("\r")


def beside(frame: "pl.DataFrame", cells: "pl.DataFrame", prefix: str = "") -> "pl.DataFrame":
    """The result with cells of its input in front: rows without a text are in neither."""
    names = {name: f"{prefix}{name}" for name in cells.columns}
    names = {old: f"{new} (kept)" if new in frame.columns else new for old, new in names.items()}
    return cells.rename(names).hstack(frame) if names else frame


def each_beside(
    frames: Iterable["pl.DataFrame"], cells: "pl.DataFrame"
) -> Iterator["pl.DataFrame"]:
    """`beside`, for frames with a row for each text in turn."""
    done = 0
    for frame in frames:
        yield beside(frame, cells.slice(done, len(frame)))
        done += len(frame)


def write_text(parts: Iterable[str], output: str | None) -> None:
    with destination(output) as stream:
        on_terminal = output in (None, "-") and stream.isatty()
        for text in parts:
            shown = "\n".join(map(printable, text.split("\n"))) if on_terminal else text
            stream.write(shown.encode())
            if on_terminal:
                stream.flush()


def write_record(record: Mapping[str, Any], format_: str, output: str | None) -> None:
    """Write named figures: a line each in a table, one object in JSON, one row in CSV."""
    if format_ not in ("table", "json", "jsonl"):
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
        return ", ".join(f"{name}={_readable(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        if len(value) > _MOST_ITEMS:
            return f"{len(value):,} items"
        return (" | " if value and isinstance(value[0], list) else "  ").join(map(_readable, value))
    if isinstance(value, float):
        return f"{value:,.4f}"
    return f"{value:,}" if type(value) is int else str(value)


def _json_lines(parts: Iterable["pl.DataFrame"]) -> Iterator[str]:
    return (part.write_ndjson() for part in parts)


def _json(parts: Iterable["pl.DataFrame"]) -> Iterator[str]:
    opening = "[\n"
    for lines in filter(None, _json_lines(parts)):
        yield opening + lines[:-1].replace("\n", ",\n")
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"
