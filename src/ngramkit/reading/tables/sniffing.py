"""From a file's first lines: which separator it has, and whether it is a table at all."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from ngramkit.errors import InputError
from ngramkit.reading.columns import plain_name
from ngramkit.reading.lines import first_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.choosing import Columns
from ngramkit.reading.tables.layout import Layout, find_layout
from ngramkit.reading.tables.names import KNOWN_NAMES, TEXT_NAMES
from ngramkit.reading.tables.parsing import Dialect
from ngramkit.reading.tables.quoting import Quoting
from ngramkit.reading.tables.table import SAMPLE_ROWS, Row, sample_of

_SEPARATORS = b"\t", b";", b"|", b","  # the least likely to stand in text first
_NO_SEPARATOR = b"\x1f"  # for a single column: text does not hold it
_FEWEST_LINES, _USUAL_BYTES, _MOST_BYTES = 100, 1 << 17, 1 << 21  # of the sample
_MOST_TITLES = 3  # above a table without a header
_TEXT_NAMES = TEXT_NAMES[0] | TEXT_NAMES[1]
_LABEL = re.compile(r"[a-z_][\w-]*( [\w-]+)?")


@dataclass(frozen=True)
class Trial:
    """The first lines, read with one separator."""

    dialect: Dialect
    rows: list[Row]
    mended: int  # cells with stray quotes
    like_prose: bool  # most separators have a space after them, or stand within a number
    request: Request

    @classmethod
    def of(cls, head: bytes, separator: bytes, request: Request) -> "Trial":
        quoting = Quoting(separator)
        sound, unfinished = quoting.mend(head, more_follows=True)
        if len(unfinished) > len(sound):
            sound = quoting.mend(head, more_follows=False)[0]
        # Between tabs, many programs write quotes as they come.
        quoted = len(re.findall(rb'(?m)(?:^|\t)"', sound)) - quoting.mended
        dialect = Dialect(separator, quotes=separator != b"\t" or quoting.mended <= quoted)
        lines = sound if dialect.quotes else head
        cells = chain.from_iterable(map(sample_of, dialect.parse(lines, 1)))
        rows = [row[:size] for row, size in zip(cells, dialect.lengths(lines), strict=False)]

        halves = (line.partition(separator) for line in dialect.without_quoted(lines).split(b"\n"))
        around = [before[-1:] + mark + after[:4] for before, mark, after in halves if mark]
        spaced = 0 if separator == b"\t" else sum(separator + b" " in one[:3] for one in around)
        thousands = sum(bool(re.fullmatch(rb"\d,\d{3}\D?", one)) for one in around)
        dialect = Dialect(separator, dialect.quotes, 2 * spaced > len(around))
        return cls(dialect, rows, quoting.mended, 2 * (spaced + thousands) > len(around), request)

    @cached_property
    def layout(self) -> Layout:
        return find_layout(self.rows, self.request)

    @cached_property
    def columns(self) -> Columns:
        return Columns("", self.layout.names, self.layout.sample)

    @property
    def rows_split(self) -> int:
        return sum(sum(map(bool, row)) > 1 for row in self.rows)

    @property
    def known_names(self) -> int:
        return sum(plain_name(name) in KNOWN_NAMES for name in self.layout.names)

    @property
    def regular_columns(self) -> int:
        """Those of numbers or labels, which a cut through prose does not give."""
        return sum(p.kind == "number" or p.is_categories for p in self.columns.profiles)

    @property
    def body(self) -> list[Row]:
        return [row for row in self.rows[self.layout.start - self.layout.has_header :] if any(row)]

    def has_columns(self) -> bool:
        """False if the separators are rather part of the texts in a single column."""
        layout = self.layout
        if self.known_names and sum(map(bool, layout.names)) > 1:
            return True
        if layout.titles and not layout.has_header:
            above = plain_name(self.rows[layout.start - 1][0])
            one_name = above in KNOWN_NAMES and not above.endswith("s")  # "Reviews" is a title.
            irregular = self.like_prose or not self.regular_columns
            if layout.titles > _MOST_TITLES or one_name or (above and irregular):
                return False
        if len(layout.names) < 2 or sum(len(row) > 1 for row in self.body) < 0.75 * len(self.body):
            return False
        return not self.like_prose or self.regular_columns > 0


def sniff(blocks: Iterable[bytes], request: Request) -> Trial:
    """The separator that splits the most rows into the most regular columns."""
    head = _sample(blocks)
    if request.separator:
        return Trial.of(head, request.separator.encode(), request)
    trials = [Trial.of(head, mark, request) for mark in _SEPARATORS if mark in head]
    for split in sorted({trial.rows_split for trial in trials}, reverse=True):
        if tied := [one for one in trials if one.rows_split == split and one.has_columns()]:
            return max(tied, key=lambda one: (one.known_names, -one.mended, one.regular_columns))
    commas = [one for one in trials if one.dialect.separator == b","]
    if commas and not any(any(row[1:]) for row in commas[0].rows):
        return commas[0]
    return Trial.of(head, _NO_SEPARATOR, request)


def is_evident_table(source: Source, request: Request) -> bool:
    """For a file whose name does not say. Its rows must be alike, and hold more than prose."""
    try:
        trial = sniff([first_lines(source, request.encoding).removesuffix(b"\n") + b"\n"], request)
    except InputError:
        return False
    layout, columns = trial.layout, trial.columns
    alike = sum(len(row) == len(layout.names) for row in trial.body) / max(len(trial.body), 1)
    if trial.like_prose or len(layout.names) < 2 or len(trial.body) < 2:
        return False
    if trial.known_names > 1 or any(plain_name(name) in _TEXT_NAMES for name in layout.names):
        return alike >= 0.75
    if alike < 0.99 or (layout.titles and not layout.has_header):
        return False
    if (text := columns.text(None)) is None:
        return False
    others = [p for at, p in enumerate(columns.profiles) if at != text and p.filled > 0.9]
    if trial.dialect.separator == b"\t":
        return columns.label([text]) is not None or any(p.kind != "words" for p in others)
    return any(p.repeats and all(map(_LABEL.fullmatch, p.values)) for p in others)


def _sample(blocks: Iterable[bytes]) -> bytes:
    head = b""
    for block in blocks:
        head += block
        if head.count(b"\n") >= _FEWEST_LINES or len(head) >= _MOST_BYTES:
            break
    lines = head.split(b"\n", SAMPLE_ROWS)[:-1]
    fitting = head.count(b"\n", 0, _USUAL_BYTES)
    return b"".join(line + b"\n" for line in lines[: max(fitting, _FEWEST_LINES)])
