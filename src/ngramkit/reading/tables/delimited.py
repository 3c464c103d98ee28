"""CSV and TSV. Polars parses them, a few megabytes at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.columns import plain_name
from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import first_lines, utf8_blocks, whole_lines
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.choosing import Columns
from ngramkit.reading.tables.layout import Layout, find_layout
from ngramkit.reading.tables.names import KNOWN_NAMES
from ngramkit.reading.tables.profiles import profiles_of
from ngramkit.reading.tables.quoting import Quoting
from ngramkit.reading.tables.table import SAMPLE_ROWS, Row, Table, sample_of

_SEPARATORS = b"\t", b";", b"|", b","  # the least likely to stand in text first
_FRAME_BYTES = 1 << 21
_MOST_COLUMNS, _MOST_CELLS = 1 << 14, 1 << 21  # of a table, as in Excel; of a ragged frame
_LABEL = re.compile(r"[^\W\d][\w-]*( [\w-]+)?")
_FEWEST_LINES, _SAMPLE_BYTES = 100, 1 << 17


@dataclass(frozen=True)
class _Dialect:
    separator: bytes
    quotes: bool = True  # False if they are all text
    spaced: bool = False  # a space follows each separator


_ONE_COLUMN = _Dialect(b"\x1f")  # the unit separator, which text does not hold


class Delimited(Table):
    def __init__(self, source: Source, request: Request) -> None:
        self._source, self._encoding = source, request.encoding
        head = _sample_lines(self._blocks(Findings()))
        self._dialect, self._layout = _sniff(head, request)
        self.name, self.first_row = source.name, self._layout.start + 1
        self.names, self.sample = self._layout.names, self._layout.sample
        # A program that writes decimal commas separates with something else.
        self.decimal = "." if self._dialect.separator == b"," else None

    def frames(self, columns: list[int], findings: Findings) -> Iterator[pl.DataFrame]:
        findings.left_out["title row"] += self._layout.titles
        blocks, above = self._blocks(findings), self._layout.start
        if self._dialect.quotes:
            blocks = Quoting(self._dialect.separator).whole_rows(blocks)
        frames = (_parse(rows, self._dialect, len(self.names)) for rows in _joined(blocks))
        for frame in chain.from_iterable(frames):
            frame, above = frame.slice(above), max(above - len(frame), 0)
            if self._dialect.spaced:
                frame = frame.with_columns(pl.nth(range(len(self.names))).str.strip_prefix(" "))
            # As they were written, to be joined to the text if that is the last column
            beyond = pl.nth(range(len(self.names), frame.width))
            yield frame.with_columns((self._dialect.separator.decode() + beyond).name.keep())

    def _blocks(self, findings: Findings) -> Iterator[bytes]:
        blocks = utf8_blocks(self._source, self._encoding, findings.guessed)
        return whole_lines(blocks, self._source)


def is_evident_table(source: Source, request: Request) -> bool:
    """For a file whose name does not say. Its rows must be alike, and hold more than prose."""
    head = _sample_lines([first_lines(source, request.encoding).removesuffix(b"\n") + b"\n"])
    try:
        dialect, layout = _sniff(head, request)
    except InputError:
        return False
    columns = Columns(source.name, layout.names, layout.sample)
    text, rows = columns.text(None), [row for row in layout.sample if any(row)]
    if dialect == _ONE_COLUMN or dialect.spaced or len(rows) + layout.has_header < 2:
        return False
    if sum(plain_name(name) in KNOWN_NAMES for name in layout.names) and len(layout.names) > 1:
        return True
    if text is None or (layout.titles and not layout.has_header):
        return False
    others = [p for at, p in enumerate(columns.profiles) if at != text and p.filled > 0.9]
    if dialect.separator == b"\t":
        return columns.label([text]) is not None or any(p.kind != "words" for p in others)
    return any(p.repeats and all(map(_LABEL.fullmatch, p.values)) for p in others)


def _sample_lines(blocks: Iterable[bytes]) -> bytes:
    head = b""
    for block in blocks:
        head += block
        if head.count(b"\n") >= _FEWEST_LINES or len(head) >= _FRAME_BYTES:
            break
    lines = head.split(b"\n", SAMPLE_ROWS)[:-1]
    fitting = head.count(b"\n", 0, _SAMPLE_BYTES)
    return b"".join(line + b"\n" for line in lines[: max(fitting, _FEWEST_LINES)])


def _sniff(head: bytes, request: Request) -> tuple[_Dialect, Layout]:
    """The separator that the most rows have, unless those are the commas of a single column."""
    trials = [_try(head, mark) for mark in _SEPARATORS if mark in head]
    if trials:
        _, dialect, rows = max(trials, key=lambda trial: trial[0])
        layout = find_layout(rows, request)
        if _has_columns(rows, layout, dialect):
            return dialect, layout
    cells = _try(head, b",")[2]
    commas_are_text = any(any(row[1:]) for row in cells) or not trials
    dialect = _ONE_COLUMN if commas_are_text else _Dialect(b",")
    return dialect, find_layout(_try(head, dialect.separator)[2], request)


def _try(head: bytes, separator: bytes) -> tuple[tuple[int, int], _Dialect, list[Row]]:
    """How well the separator fits, and the rows that it gives."""
    quoting = Quoting(separator)
    sound, unfinished = quoting.mend(head, more_follows=True)
    if len(unfinished) > len(sound):
        sound = quoting.mend(head, more_follows=False)[0]
    quoted = len(re.findall(rb'(?m)(?:^|\t)"', sound)) - quoting.mended
    unquoted = re.sub(rb'"[^"]*"', b"", sound)
    firsts = re.findall(rb"(?m)^[^%s\n]*%s(.?)" % ((re.escape(separator),) * 2), unquoted)
    spaced = separator != b"\t" and 2 * firsts.count(b" ") > len(firsts)
    dialect = _Dialect(separator, separator != b"\t" or quoting.mended <= quoted, spaced)
    lengths = _lengths(unquoted if dialect.quotes else head, separator)
    frames = _parse(sound if dialect.quotes else head, dialect, 1)
    cells = chain.from_iterable(map(sample_of, frames))
    rows = [row[:length] for row, length in zip(cells, lengths, strict=False)]
    return (sum(sum(map(bool, row)) > 1 for row in rows), -quoting.mended), dialect, rows


def _has_columns(rows: list[Row], layout: Layout, dialect: _Dialect) -> bool:
    if sum(map(bool, layout.names)) > 1 and not KNOWN_NAMES.isdisjoint(
        map(plain_name, layout.names)
    ):
        return True
    above = plain_name(rows[layout.start - 1][0]) if layout.start else ""
    if dialect.spaced and not layout.has_header and above in KNOWN_NAMES:
        return False
    body = [row for row in rows[layout.start - layout.has_header :] if any(row)]
    if len(layout.names) < 2 or sum(len(row) > 1 for row in body) < 0.75 * len(body):
        return False
    profiles = profiles_of(layout.sample, len(layout.names))
    beside_text = (p.kind == "number" or (p.repeats and p.words <= 3) for p in profiles)
    return not dialect.spaced or any(beside_text)


def _parse(rows: bytes, dialect: _Dialect, width: int) -> Iterator[pl.DataFrame]:
    """Frames of at least `width` columns, and as many more as their longest row needs."""

    def read(width: int) -> pl.DataFrame:
        header = dialect.separator.join(b"%d" % at for at in range(width))
        return pl.read_csv(
            b"%s\n%s" % (header, rows),
            separator=dialect.separator.decode(),
            quote_char='"' if dialect.quotes else None,
            infer_schema=False,
        )

    try:
        yield read(width)
        return
    except pl.exceptions.ComputeError:
        unquoted = re.sub(rb'"[^"]*"', b"", rows) if dialect.quotes else rows
    lengths = _lengths(unquoted, dialect.separator)
    if (longest := max(width, *lengths)) > _MOST_COLUMNS:
        raise InputError(
            f"a row has over {_MOST_COLUMNS:,} cells, the limit; for text, use --input-format lines"
        )
    if longest * len(lengths) <= _MOST_CELLS:
        yield read(longest)
        return
    # One long row must not widen all the others.
    row = rb'(?:[^"\n]*+"[^"]*+")*+[^\n]*+\n' if dialect.quotes else rb"[^\n]*+\n"
    for some in re.findall(rb"(?:%s){1,%d}+" % (row, _MOST_CELLS // longest - 1), rows):
        yield from _parse(some, dialect, width)


def _lengths(unquoted: bytes, separator: bytes) -> list[int]:
    return [row.count(separator) + 1 for row in unquoted.split(b"\n")]


def _joined(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Larger blocks, since each call of Polars has a fixed cost."""
    group: list[bytes] = []
    for block in blocks:
        group.append(block)
        if sum(map(len, group)) >= _FRAME_BYTES:
            yield b"".join(group)
            group = []
    if group:
        yield b"".join(group)
