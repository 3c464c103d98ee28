"""JSON and JSON Lines. A record is a row, and `user.name` is the column of a nested value."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import utf8_blocks, whole_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.table import ROWS_PER_FRAME, SAMPLE_ROWS, Table, sample_of


class JsonLines(Table):
    def __init__(self, source: Source, request: Request) -> None:
        self.name, self._source, self._encoding = source.name, source, request.encoding
        blocks = self._blocks(Findings())
        parsed = (record for line, block in blocks for record in self._records(line, block))
        records = list(islice(parsed, SAMPLE_ROWS))
        self.names = _names(records)
        self.sample = sample_of(_frame(records, self.names, range(len(self.names))))
        self._is_flat = [_is_flat(records, name) for name in self.names]

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        names = {self.names[at]: str(at) for at in columns}
        for line, block in self._blocks(findings):
            frame = None
            if all(self._is_flat[at] for at in columns):
                with suppress(pl.exceptions.PolarsError):
                    frame = pl.read_ndjson(block, schema=dict.fromkeys(names, pl.String))
            # Python's parser also reads NaN, and tells the line of a fault.
            if frame is None or len(frame) != block.count(b"\n"):
                yield _frame(list(self._records(line, block)), self.names, columns)
            else:
                yield frame.rename(names)

    def _blocks(self, findings: Findings) -> Iterator[tuple[int, bytes]]:
        line, blocks = 1, utf8_blocks(self._source, self._encoding, findings.guessed)
        for block in whole_lines(blocks, self._source):
            yield line, block
            line += block.count(b"\n")

    def _records(self, first: int, block: bytes) -> Iterator[Any]:
        for number, line in enumerate(block.split(b"\n")[:-1], first):
            yield _load(line, self.name, number) if line.strip() else None


class Json(Table):
    """One value that holds the records. It is read whole."""

    def __init__(self, source: Source, request: Request) -> None:
        self._found = Findings()
        text = b"".join(utf8_blocks(source, request.encoding, self._found.guessed))
        self._records = _records_in(_load(text, source.name, 1)) if text.strip() else []
        self.name, self.names = source.name, _names(self._records[:SAMPLE_ROWS])
        everything = range(len(self.names))
        self.sample = sample_of(_frame(self._records[:SAMPLE_ROWS], self.names, everything))

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        findings.encodings |= self._found.encodings
        for start in range(0, len(self._records), ROWS_PER_FRAME):
            yield _frame(self._records[start : start + ROWS_PER_FRAME], self.names, columns)


def has_a_value_a_line(source: Source, request: Request) -> bool:
    """JSON Lines is often named .json, and the other way round."""
    blocks = whole_lines(utf8_blocks(source, request.encoding, Findings().guessed), source)
    lines = (line for block in blocks for line in block.split(b"\n") if line.strip())
    first = list(islice(lines, 2))
    with suppress(ValueError, RecursionError):
        return len(first) > 1 and json.loads(first[0]) is not None
    return False


def _load(text: bytes, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.decode(), strict=False)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{name}, {place}: not valid JSON ({error.msg}); correct it") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} nests too deeply or has too long a number; correct it") from None


def _records_in(value: Any) -> list[Any]:
    """A list of records, also within an object; or pandas' and Polars' objects of columns."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    inner = list(value.values())
    if inner and all(isinstance(one, dict) for one in inner):
        if all(key.isdecimal() for one in inner for key in one):
            return [{name: one.get(row) for name, one in value.items()} for row in inner[0]]
        if len(inner) > 1 and all(one.keys() & inner[0].keys() for one in inner):
            return inner
    lists = [one for one in inner if isinstance(one, list)]
    nested = [_records_in(one) for one in inner if isinstance(one, dict)]
    tables = [one for one in lists if one and isinstance(one[0], dict)]
    if tables := tables + [one for one in nested if len(one) > 1]:
        return max(tables, key=len)
    if len(lists) == len(inner) > 0 and len(set(map(len, lists))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    return [value]


def _cells(record: Any, prefix: str = "") -> dict[str, Any]:
    if isinstance(record, list) and not prefix:
        record = {f"#{number}": value for number, value in enumerate(record, 1)}
    if not isinstance(record, dict):
        return {} if record is None else {"text": record}
    cells: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        cells |= _cells(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return cells


def _names(records: list[Any]) -> list[str]:
    """Keys that differ only in case or outer spaces are one column."""
    names: dict[str, str] = {}
    for name in dict.fromkeys(name for record in records for name in _cells(record)):
        names.setdefault(_folded(name), name)
    return list(names.values()) or ["text"]


def _folded(key: str) -> str:
    return key.strip().casefold()


def _is_flat(records: list[Any], name: str) -> bool:
    """Whether every record has a plain value under exactly this key."""
    return all(
        isinstance(record, dict) and not isinstance(record.get(name, []), list | dict)
        for record in records
    )


def _frame(records: list[Any], names: list[str], columns: Iterable[int]) -> pl.DataFrame:
    rows = [{_folded(key): value for key, value in _cells(record).items()} for record in records]
    keys = {str(at): _folded(names[at]) for at in columns}
    return pl.DataFrame(
        pl.Series(name, [_text(row.get(key)) for row in rows], pl.String)
        for name, key in keys.items()
    )


def _text(value: Any) -> str | None:
    if isinstance(value, str):  # Exports cut texts in the middle of an emoji's two halves.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return " ".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        return _text(value.get("text") or value.get("content"))
    return None if value is None or value != value else json.dumps(value)
