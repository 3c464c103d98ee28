"""JSON and JSON Lines. A record is a row, and `user.name` is the column of a nested value."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import count_lines, utf8_blocks, whole_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.json_shapes import find_records
from ngramkit.reading.tables.layout import find_layout
from ngramkit.reading.tables.table import ROWS_PER_FRAME, SAMPLE_ROWS, Table, as_text, sample_of

_MOST_COLUMNS = 500  # Beyond these, keys are data: names of users, say.


class JsonLines(Table):
    def __init__(self, source: Source, request: Request) -> None:
        self.name, self._source, self._encoding = source.name, source, request.encoding
        blocks = self._blocks(Findings())
        parsed = (record for line, block in blocks for record in self._records(line, block))
        records = list(islice(parsed, SAMPLE_ROWS))
        self.names = _names(records)
        self.sample = sample_of(_frame(records, self.names, range(len(self.names))))
        self._flat = _flat_keys(records)

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        return (self.frame_of(line, block, columns) for line, block in self._blocks(findings))

    def frame_of(self, first_line: int, block: bytes, columns: list[int]) -> pl.DataFrame:
        """A row for each line of the block."""
        names = {self.names[at]: str(at) for at in columns}
        if self._flat.issuperset(names):
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_ndjson(block, schema=dict.fromkeys(names, pl.String))
                if len(frame) == count_lines(block) and not _has_empty_row(frame):
                    return frame.rename(names)
        # Python's route also takes NaN and keys in another case, and tells a fault's line.
        return _frame(list(self._records(first_line, block)), self.names, columns)

    def _blocks(self, findings: Findings) -> Iterator[tuple[int, bytes]]:
        line, blocks = 1, utf8_blocks(self._source, self._encoding, findings.guessed)
        for block in whole_lines(blocks, self._source):
            yield line, block
            line += count_lines(block)

    def _records(self, first: int, block: bytes) -> Iterator[Any]:
        for number, line in enumerate(block.split(b"\n")[:-1], first):
            yield _load(line, self.name, number) if line.strip() else None


class Json(Table):
    """One value that holds the records. It is read whole."""

    def __init__(self, source: Source, request: Request) -> None:
        self.name, self._found = source.name, Findings()
        text = b"".join(utf8_blocks(source, request.encoding, self._found.guessed))
        records, others = find_records(_load(text, source.name, 1) if text.strip() else [])
        self._found.left_out["record in another list"] = others
        self.notes = [f"records from {records.path!r}"] if records.path else []
        self._records, head = records.rows, records.rows[:SAMPLE_ROWS]
        self._keys = self.names = _names(head)
        self.sample = sample_of(_frame(head, self._keys, range(len(self._keys))))
        if head and all(isinstance(row, list) for row in head):  # a grid, as in a spreadsheet
            layout = find_layout(self.sample, request)
            self.names, self.sample, self.first_row = layout.names, layout.sample, layout.start + 1
            self._found.left_out["title row"] = layout.titles

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        findings.encodings |= self._found.encodings
        findings.left_out.update(self._found.left_out)
        for start in range(self.first_row - 1, len(self._records), ROWS_PER_FRAME):
            yield _frame(self._records[start : start + ROWS_PER_FRAME], self._keys, columns)


def has_a_value_a_line(source: Source, request: Request, named_so: bool) -> bool:
    """JSON Lines is often named .json, and the other way round."""
    blocks = whole_lines(utf8_blocks(source, request.encoding, Findings().guessed), source)
    lines = (line for block in blocks for line in block.split(b"\n") if line.strip())
    first = list(islice(lines, 2))
    if len(first) < 2:
        return named_so and not b"".join(first).lstrip().startswith(b"[")
    with suppress(ValueError, RecursionError):
        return json.loads(first[0]) is not None
    return False


def _has_empty_row(frame: pl.DataFrame) -> bool:
    return bool(frame.select(pl.all_horizontal(pl.all().is_null()).any()).item())


def _load(text: bytes, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.decode(), strict=False)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{name}, {place}: not valid JSON ({error.msg}); correct it") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} nests too deeply or has too long a number; correct it") from None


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
    return list(names.values())[:_MOST_COLUMNS] or ["text"]


def _folded(key: str) -> str:
    return key.strip().casefold()


def _flat_keys(records: list[Any]) -> set[str]:
    """Those at the top level that hold plain values, and have no other spelling."""
    if not all(isinstance(record, dict | None) for record in records):
        return set()
    pairs = [pair for record in records for pair in (record or {}).items()]
    keys = {key for key, _ in pairs}
    spellings = Counter(map(_folded, keys))
    nested = {key for key, value in pairs if isinstance(value, list | dict)}
    return {key for key in keys - nested if spellings[_folded(key)] == 1}


def _frame(records: list[Any], names: list[str], columns: Iterable[int]) -> pl.DataFrame:
    found = [_Record(record) for record in records]
    cells = {str(at): [as_text(record[names[at]]) for record in found] for at in columns}
    return pl.DataFrame(cells, dict.fromkeys(cells, pl.String))


class _Record:
    """Most values stand under the very key, so a record is flattened only when one does not."""

    __slots__ = ("_flattened", "_value")

    def __init__(self, value: Any) -> None:
        self._value, self._flattened = value, dict[str, Any]()

    def __getitem__(self, name: str) -> Any:
        if isinstance(self._value, dict) and name in self._value:
            return self._value[name]
        if not self._flattened:
            self._flattened = {_folded(key): cell for key, cell in _cells(self._value).items()}
        return self._flattened.get(_folded(name))
