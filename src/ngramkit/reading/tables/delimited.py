"""CSV and TSV, a few megabytes at a time."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import joined_blocks, utf8_blocks, whole_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.quoting import Quoting
from ngramkit.reading.tables.sniffing import sniff
from ngramkit.reading.tables.table import Table


class Delimited(Table):
    def __init__(self, source: Source, request: Request) -> None:
        self._source, self._encoding = source, request.encoding
        trial = sniff(self._blocks(Findings()), request)
        self._dialect, self._layout = trial.dialect, trial.layout
        self.name, self.first_row = source.name, self._layout.start + 1
        self.names, self.sample = self._layout.names, self._layout.sample
        # A program that writes decimal commas separates with something else.
        self.decimal = "." if self._dialect.separator == b"," else None

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        findings.left_out["title row"] += self._layout.titles
        dialect, width, above = self._dialect, len(self.names), self._layout.start
        blocks = self._blocks(findings)
        if dialect.quotes:
            blocks = Quoting(dialect.separator).whole_rows(blocks)
        for frame in chain.from_iterable(
            dialect.parse(rows, width) for rows in joined_blocks(blocks)
        ):
            frame, above = frame.slice(above), max(above - len(frame), 0)
            if dialect.spaced:
                frame = frame.with_columns(pl.nth(range(width)).str.strip_prefix(" "))
            # As they were written, to be joined to the text if that is the last column
            beyond = dialect.separator.decode() + pl.nth(range(width, frame.width))
            yield frame.with_columns(beyond.name.keep())

    def _blocks(self, findings: Findings) -> Iterator[bytes]:
        blocks = utf8_blocks(self._source, self._encoding, findings.guessed)
        return whole_lines(blocks, self._source)
