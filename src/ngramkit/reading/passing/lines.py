"""Lines of text, and JSON Lines."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.batch import PADDING, Batch, copy_bytes
from ngramkit.reading.columns import column_batches
from ngramkit.reading.decoding import remark_on_guess
from ngramkit.reading.lines import (
    JOINED_BYTES,
    count_lines,
    joined_blocks,
    line_batches,
    utf8_blocks,
    whole_lines,
)
from ngramkit.reading.parts import Request
from ngramkit.reading.passing.files import CorpusFiles
from ngramkit.reading.sources import Held
from ngramkit.reading.tables.records import JsonLines
from ngramkit.reading.tables.rows import joined_text
from ngramkit.runtime.arrays import F64, I64, U8, Flags, Out
from ngramkit.runtime.jit import inlined, kernel

_SPACE, _NEWLINE, _COMMA, _OPENING, _CLOSING = b" \n,{}"


def _finite(values: F64) -> pl.Series:
    """JSON has no infinity, so a text of probability 0 gets the largest number there is."""
    return pl.Series(np.minimum(values, sys.float_info.max), nan_to_null=True)


def _numerals(values: F64, before: str, after: str, missing: str) -> Batch:
    """Each value between two strings."""
    numerals = _finite(values).cast(pl.String).fill_null(missing).str.join(f"{after}\n{before}")
    return Batch.of_lines(f"{before}{numerals.item()}{after}\n".encode() + PADDING)


class PassingLines(CorpusFiles):
    """The value stands before the line, with a tab."""

    def blocks(self) -> Iterator[Batch]:
        for source in self.sources:
            yield from line_batches(source, self.request.encoding)

    def texts(self, block: Batch) -> Iterable[Batch]:
        return [block]

    def written(self, block: Batch, kept: Flags, values: F64) -> bytes | memoryview:
        added = _numerals(values[kept], "", "\t", "") if self.field else None
        starts, ends = block.offsets[:-1][kept], block.offsets[1:][kept] - 1
        return _spliced(block, starts, starts, ends, added, False)


class LinesAsRecords(PassingLines):
    def written(self, block: Batch, kept: Flags, values: F64) -> bytes:
        columns = {"text": pl.Series(block.strings()).str.strip_suffix("\r")}
        if self.field:
            columns[self.field.beside(columns, "the output").name] = _finite(values)
        return pl.DataFrame(columns).filter(kept).write_ndjson().encode()


@dataclass(frozen=True)
class _Records:
    table: JsonLines
    columns: list[int]
    first_line: int
    text: bytes

    @cached_property
    def lines(self) -> Batch:
        return Batch.of_lines(self.text + PADDING)

    @cached_property
    def ends(self) -> I64:
        """Of each line without the white space at its end. A blank one ends where it starts."""
        ends = np.empty(len(self.lines), np.int64)
        _trim_lines(self.lines.data, self.lines.offsets, ends)
        return ends

    @cached_property
    def filled(self) -> Flags:
        return self.ends > self.lines.offsets[:-1]


class PassingRecords(CorpusFiles):
    """The value is written into the record's own bytes, before its last brace."""

    def blocks(self) -> Iterator[_Records]:
        for source in self.sources:
            parts = utf8_blocks(source, self.request.encoding, remark_on_guess)
            line, table = 1, None
            for text in joined_blocks(whole_lines(parts, source)):
                if table is None and text.strip():
                    start = Held(source.path, source.name, b"\n" * (line - 1) + text)
                    table = JsonLines(start, Request())
                    columns = self._choose(table)
                if table is not None:
                    yield _Records(table, columns, line, text)
                line += count_lines(text)

    def texts(self, block: _Records) -> Iterable[Batch]:
        frame = block.table.frame_of(block.first_line, block.text, block.columns)
        texts = frame.select(joined_text(block.columns)) if block.columns[1:] else frame
        column = texts.to_series()
        return column_batches(
            column if block.filled.all() else column.filter(block.filled), JOINED_BYTES
        )

    def written(self, block: _Records, kept: Flags, values: F64) -> memoryview:
        lines, numbers = block.lines, np.flatnonzero(block.filled)
        if len(others := numbers[lines.data[block.ends[numbers] - 1] != _CLOSING]):
            place = f"{block.table.name}, line {block.first_line + others[0]}"
            raise InputError(f"{place} is no JSON object; each record must be one")
        starts, ends, added = lines.offsets[numbers[kept]], block.ends[numbers[kept]], None
        if self.field:
            key = json.dumps(self.field.name, ensure_ascii=False)
            if key.encode() in block.text and self._has_own_field(block):
                raise self.field.clash(block.table.name)
            added = _numerals(values[kept], f"{key}:", "", "null")
        return _spliced(lines, starts, ends - 1, ends, added, True)

    def _has_own_field(self, block: _Records) -> bool:
        """At the top level of a record."""
        assert self.field
        records = filter(bytes.strip, block.text.split(b"\n"))
        return any(
            self.field.name in json.loads(one, strict=False, parse_int=str) for one in records
        )


def _spliced(
    lines: Batch, starts: I64, places: I64, ends: I64, added: Batch | None, as_member: bool
) -> memoryview:
    """Lines from `starts` to `ends`, each with a string `added` at its place."""
    nothing = Batch(lines.data, np.zeros(0, np.int64))
    data, offsets = (added or nothing).data, (added or nothing).offsets
    out = np.empty((ends - starts + 2).sum() + offsets[-1:].sum() + len(PADDING), np.uint8)
    return out.data[: _splice(lines.data, starts, places, ends, data, offsets, as_member, out)]


@inlined
def _trimmed(text: U8, start: int, end: int) -> int:
    while end > start and text[end - 1] <= _SPACE:
        end -= 1
    return end


@kernel
def _trim_lines(text: U8, offsets: I64, ends: Out[I64]) -> None:
    for line in range(len(ends)):
        ends[line] = _trimmed(text, offsets[line], offsets[line + 1])


@kernel
def _splice(
    text: U8,
    starts: I64,
    places: I64,
    ends: I64,
    added: U8,
    offsets: I64,
    as_member: bool,  # of a JSON object, which needs a comma unless it is empty
    out: Out[U8],
) -> int:
    at = 0
    for line in range(len(starts)):
        at = copy_bytes(text, starts[line], places[line], out, at)
        if len(offsets):
            out[at] = _COMMA
            if as_member:
                at += text[_trimmed(text, starts[line], places[line]) - 1] != _OPENING
            at = copy_bytes(added, offsets[line], offsets[line + 1] - 1, out, at)
        at = copy_bytes(text, places[line], ends[line], out, at)
        out[at] = _NEWLINE
        at += 1
    return at
