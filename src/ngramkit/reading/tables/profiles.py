"""What a column holds, as far as a sample shows."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from ngramkit.reading.tables.numbers import is_nothing, is_number
from ngramkit.reading.tables.table import Row

Kind = Literal["empty", "number", "code", "words"]

_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d\d?:\d\d|\d\d? \w{3,9}\.? \d{4}|\w{3,9}\.? \d\d?, \d{4}"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,? (?:\w{3} \d\d? )?"
# Dates, addresses, paths, and ids such as a3f9-77
_CODE = re.compile(
    rf"(?:{_WEEKDAY})?(?:{_DATE})[\w :.+-]{{0,20}}$|(?=[!-~]+$)\S*(?:\d|://|\w@\w|/\S*/)"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese, Chinese
_MOST, _MOST_CELLS = 0.75, 20_000


def kind_of(cell: str) -> Kind:
    if is_nothing(cell):
        return "empty"
    return "number" if is_number(cell) else "code" if _CODE.match(cell[:200]) else "words"


def words_in(cell: str) -> float:
    return len(cell.split()) + (0 if cell.isascii() else len(_UNSPACED.findall(cell)) / 2)


@dataclass(frozen=True)
class Profile:
    kind: Kind
    values: Counter[str]  # folded, without the empty ones
    filled: float  # the share of rows with a value
    words: float  # in a value, on average

    @classmethod
    def of(cls, cells: Row) -> "Profile":
        kinds: Counter[Kind] = Counter()
        values: Counter[str] = Counter()
        for cell, count in Counter(cells).items():
            if (kind := kind_of(cell)) != "empty":
                kinds[kind] += count
                values[cell.casefold()] += count
        if not values:
            return cls("empty", values, 0, 0)
        most = _MOST * values.total()
        kind = "words" if kinds["words"] > values.total() - most else "code"
        words = fmean(list(map(words_in, values)), list(values.values()))
        filled = values.total() / len(cells)
        return cls("number" if kinds["number"] >= most else kind, values, filled, words)

    @property
    def repeats(self) -> bool:
        return 0 < 3 * len(self.values) <= 2 * self.values.total()

    @property
    def is_categories(self) -> bool:
        return self.repeats and self.words <= 3

    @property
    def is_prose(self) -> bool:
        return self.kind == "words" and self.words * self.filled > 3 and not self.repeats


def profiles_of(rows: list[Row], width: int) -> list[Profile]:
    rows = [row for row in rows if any(row)][: max(_MOST_CELLS // max(width, 1), 10)]
    return [Profile.of([row[at] if at < len(row) else "" for row in rows]) for at in range(width)]
