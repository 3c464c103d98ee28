"""fastText's lines: `__label__positive The text`."""

from collections.abc import Iterator

import polars as pl

from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import joined_blocks, utf8_blocks, whole_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.table import Table, sample_of

_LABEL = r"(?:^|\s)__label__\S+"


class Prefixed(Table):
    """Several labels on a line are one, in alphabetical order."""

    def __init__(self, source: Source, request: Request) -> None:
        self.name, self.names = source.name, ["label", "text"]
        self._source, self._encoding = source, request.encoding
        self.sample = sample_of(next(self.frames([], Findings()), pl.DataFrame()))

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        line, name = pl.col("line"), pl.element().str.strip_chars().str.strip_prefix("__label__")
        labels = (
            line.str.extract_all(_LABEL).list.eval(name).list.unique().list.sort().list.join(" ")
        )
        text = line.str.replace_all(_LABEL, "").str.strip_chars()
        blocks = utf8_blocks(self._source, self._encoding, findings.guessed)
        for block in joined_blocks(whole_lines(blocks, self._source)):
            lines = pl.DataFrame({"line": block.decode().split("\n")[:-1]})
            yield lines.select(labels.alias("0"), text.alias("1"))
