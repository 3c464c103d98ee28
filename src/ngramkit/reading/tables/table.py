"""What every kind of table gives: names, a sample, and a stream of frames of strings."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from ngramkit.reading.columns import is_missing
from ngramkit.reading.findings import Findings

SAMPLE_ROWS = 1000
ROWS_PER_FRAME = 1 << 15
TEXT_FIELDS = ("text", "content", "value")  # of the objects in a list, such as a chat's messages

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


def as_text(value: Any) -> str | None:
    """A Python value as a cell. A list of tokens or messages is joined."""
    if isinstance(value, str):  # Exports cut texts in the middle of an emoji's two halves.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        return as_text(next((value[key] for key in TEXT_FIELDS if key in value), None))
    if isinstance(value, bool | bytes):
        return value.decode() if isinstance(value, bytes) else str(value).lower()
    return None if is_missing(value) else str(value)
