"""What every kind of table gives: names, a sample, and a stream of frames of strings."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import polars as pl

from ngramkit.reading.findings import Findings

SAMPLE_ROWS = 1000
ROWS_PER_FRAME = 1 << 15

Row = list[str]


class Table(ABC):
    name: str
    names: list[str]  # of the columns; "" for one without
    sample: list[Row]  # the first rows below the header, stripped, each as long as `names`
    notes: Sequence[str] = ()  # what was decided about it, in words
    first_row: int = 1  # the number of the first row below the header, as the user counts
    decimal: str | None = "."  # the mark to assume where the numbers do not show it

    @abstractmethod
    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        """The rows below the header, with at least these columns, named "0", "1" and so on.

        Cells beyond the last column follow it under the next numbers.
        """


def sample_of(frame: pl.DataFrame) -> list[Row]:
    cells = pl.all().str.slice(0, 2000).str.strip_chars().fill_null("")
    return list(map(list, frame.head(SAMPLE_ROWS).select(cells).rows()))
