"""Lines of text, and JSON Lines."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.columns import column_batches
from ngramkit.reading.decoding import remark_on_guess
from ngramkit.reading.lines import count_lines, line_batches, utf8_blocks, whole_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.passing.files import BLOCK_BYTES, CorpusFiles
from ngramkit.reading.sources import Held
from ngramkit.reading.tables.records import JsonLines
from ngramkit.reading.tables.rows import joined_text
from ngramkit.runtime.arrays import F64, Flags


def _lines_of(text: bytes) -> pl.Series:
    return pl.Series([text]).cast(pl.String).str.split("\n").explode()[:-1]


def _as_bytes(lines: pl.Series) -> bytes:
    joined: bytes = lines.extend_constant("", 1).str.join("\n").cast(pl.Binary).item()
    return joined


def _numbers(values: F64, missing: str) -> pl.Series:
    # JSON has no infinity, so a text of probability 0 gets the largest number there is.
    numbers = pl.Series(np.minimum(values, sys.float_info.max), nan_to_null=True)
    return numbers.cast(pl.String).fill_null(missing)


class PassingLines(CorpusFiles):
    """The value stands before the line, with a tab."""

    def blocks(self) -> Iterator[Batch]:
        for source in self.sources:
            yield from line_batches(source, self.request.encoding)

    def texts(self, block: Batch) -> Iterable[Batch]:
        return [block]

    def written(self, block: Batch, kept: Flags, values: F64) -> bytes:
        lines = _lines_of(block.data[: block.size].tobytes()).filter(kept)
        return _as_bytes(_numbers(values[kept], "") + "\t" + lines if self.field else lines)


class LinesAsRecords(PassingLines):
    def written(self, block: Batch, kept: Flags, values: F64) -> bytes:
        lines = _lines_of(block.data[: block.size].tobytes()).str.strip_suffix("\r")
        records = pl.DataFrame({"text": lines})
        if field := self.field and self.field.beside(["text"], "the output"):
            records = records.with_columns(
                _numbers(values, "").cast(float, strict=False).alias(field.name)
            )
        return records.filter(kept).write_ndjson().encode()


@dataclass(frozen=True)
class _Records:
    table: JsonLines
    columns: list[int]
    first_line: int
    text: bytes


class PassingRecords(CorpusFiles):
    """The value is written into the record's own bytes, before its last brace."""

    def blocks(self) -> Iterator[_Records]:
        for source in self.sources:
            parts = utf8_blocks(source, self.request.encoding, remark_on_guess)
            line, table = 1, None
            for text in whole_lines(_joined(parts), source):
                if table is None and text.strip():
                    table = JsonLines(
                        Held(source.path, source.name, b"\n" * (line - 1) + text), Request()
                    )
                    columns = self._choose(table)
                if table is not None:
                    yield _Records(table, columns, line, text)
                line += count_lines(text)

    def texts(self, block: _Records) -> Iterable[Batch]:
        frame = block.table.frame_of(block.first_line, block.text, block.columns)
        if frame.null_count().sum_horizontal().item():  # Blank lines are no documents.
            frame = frame.filter(_lines_of(block.text).str.strip_chars() != "")
        return column_batches(frame.select(joined_text(block.columns)).to_series())

    def written(self, block: _Records, kept: Flags, values: F64) -> bytes:
        lines = _lines_of(block.text)
        trimmed = lines.str.strip_chars_end()
        if len(others := (~trimmed.str.ends_with("}") & (trimmed != "")).arg_true()):
            place = f"{block.table.name}, line {block.first_line + others[0]}"
            raise InputError(f"{place} is no JSON object; each record must be one")
        if len(lines) > len(kept):
            lines, trimmed = lines.filter(trimmed != ""), trimmed.filter(trimmed != "")
        if self.field is None:
            return _as_bytes(lines.filter(kept))
        records, key = trimmed.filter(kept), json.dumps(self.field.name, ensure_ascii=False)
        for record in records.filter(records.str.contains(key, literal=True)):
            if self.field.name in json.loads(record, strict=False):
                raise self.field.clash(block.table.name)
        opened = pl.col("record").str.strip_suffix("}")
        comma = (
            pl.when(opened.str.strip_chars_end().str.ends_with("{"))
            .then(pl.lit(""))
            .otherwise(pl.lit(","))
        )
        parts = opened, comma, pl.lit(f"{key}:"), _numbers(values[kept], "null"), pl.lit("}")
        return _as_bytes(records.to_frame("record").select(pl.concat_str(parts)).to_series())


def _joined(parts: Iterator[bytes]) -> Iterator[bytes]:
    """Larger blocks, since each costs several calls of Polars."""
    group: list[bytes] = []
    for part in chain(parts, [b""]):
        group.append(part)
        if not part or sum(map(len, group)) >= BLOCK_BYTES:
            yield b"".join(group)
            group = []
