"""Where a table starts in a grid of cells: below which title rows, and under which header."""

import re
from dataclasses import dataclass
from statistics import median_low

from ngramkit.reading.columns import plain_name
from ngramkit.reading.parts import Request
from ngramkit.reading.tables.names import COMMON_LABELS, KNOWN_NAMES, TEXT_NAMES, words_of
from ngramkit.reading.tables.profiles import Profile, kind_of, profiles_of, words_in
from ngramkit.reading.tables.table import SAMPLE_ROWS, Row

_ROWS_TRIED, _ROWS_COMPARED, _MANY_ROWS = 40, 200, 20
# A cell's vote that its row is the header. A row needs FAIR in all.
_CERTAIN, _STRONG, _FAIR, _WEAK, _SLIGHT = 100, 3, 1.5, 1, 0.5
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    sample: list[Row]
    start: int  # the rows above the data
    titles: int  # of those, the ones that are neither empty nor the header

    @property
    def has_header(self) -> bool:
        return any(self.names)


def find_layout(rows: list[Row], request: Request) -> Layout:
    """The cells are stripped, and rows may differ in length."""
    filled = [sum(map(bool, row)) for row in rows]
    typical = median_low([count for count in filled[len(filled) // 4 :] if count] or [0])
    tried = [at for at, count in enumerate(filled) if count][:_ROWS_TRIED]
    # pandas gives its index no name.
    full = [at for at in tried if 2 * (filled[at] + (rows[at][0] == "")) > typical] or tried
    header = None if request.header is False else _find_header(rows, tried, full, request)
    if header is None and request.header and full:
        header = max(full, key=filled.__getitem__) if typical == 1 else full[0]
    if header is not None:
        start, names = header + 1, rows[header]
        names = ["", *names] if _has_row_names(names, rows[start:]) else names
    else:
        start = _first_data_row(rows, full[0]) if full else 0
        names = [""] * _usual_length([row for row in rows[start:] if any(row)])
    width = len(names)
    below = (row for row in rows[start : start + SAMPLE_ROWS] if row != names)
    sample = [(row + [""] * width)[:width] for row in below]
    return Layout(names, sample, start, sum(map(bool, filled[:start])) - (header is not None))


def _find_header(
    rows: list[Row], tried: list[int], full: list[int], request: Request
) -> int | None:
    """The row with the most votes, of those above the data."""
    asked = (name for name in (*request.text, request.label) if isinstance(name, str))
    decisive = TEXT_NAMES[0].union(plain_name(name) for name in asked if not name.isdigit())
    best, best_votes, data_width = None, _FAIR, 0
    for at in tried:
        row, width = rows[at], sum(map(bool, rows[at]))
        # Details of an export look like data, but are narrower or set apart by an empty row.
        data_width *= any(rows[at - 1])
        names = set(map(plain_name, row))
        telling = decisive | TEXT_NAMES[1] if width > 1 else decisive
        named = len(row) > 1 and width > data_width and names & telling
        if not named and (data_width or at not in full):
            continue
        below = rows[at + 1 : at + _ROWS_COMPARED]
        if names & (decisive | KNOWN_NAMES):  # Joined exports repeat their header.
            below = [other for other in below if other != row]
        profiles = profiles_of(below, len(row))
        votes = sum(_vote(*pair, decisive) for pair in zip(row, profiles, strict=True))
        if votes >= (_FAIR if best is None else max(best_votes, _STRONG)):
            best, best_votes = at, votes
        data_width = width if votes < _FAIR and at in full else 0
    return best


def _vote(cell: str, column: Profile, decisive: frozenset[str]) -> float:
    """Above 0 if the cell is rather the column's name, and below if it is one of its values."""
    kind, name = kind_of(cell), plain_name(cell)
    if kind == "empty":
        return 0
    if name in COMMON_LABELS and not COMMON_LABELS.isdisjoint(column.values):
        return -_CERTAIN
    if cell.casefold() in column.values:
        return -_STRONG
    if column.kind != "number" and (
        name in decisive or (name in TEXT_NAMES[1] and not column.is_categories)
    ):
        return _CERTAIN
    if name in KNOWN_NAMES:
        return _STRONG
    if column.kind == "number" and kind == "number":
        a_year = _YEAR.fullmatch(cell) and not any(map(_YEAR.fullmatch, column.values))
        return _WEAK if a_year else -_STRONG
    if column.kind in ("number", "code"):
        return _STRONG if kind == "words" or column.kind == "number" else -_WEAK
    if column.kind == "empty":
        return 0
    if cell == "0":  # pandas' name for a first column
        return _FAIR
    if column.is_categories:  # The fewer labels occur once, the less likely is a new one.
        if min(column.values.values()) == 1:
            return _SLIGHT
        return _STRONG if column.values.total() >= _MANY_ROWS else _FAIR
    return _vote_above_prose(cell, column)


def _vote_above_prose(cell: str, column: Profile) -> float:
    words = words_in(cell)
    if cell.endswith(("?", ":")):  # a survey's question, unless the texts are questions too
        asking = sum(value.endswith(cell[-1]) for value in column.values)
        return _WEAK if 10 * asking < len(column.values) else -_STRONG
    if cell.endswith((".", "!")) or (words > 2 and not cell[0].isupper()):
        return -_STRONG
    if words > 2:
        return -_WEAK
    shorter = all(words < words_in(value) for value in column.values)
    known = not KNOWN_NAMES.isdisjoint(words_of(cell))
    return _WEAK * (shorter + known) + _SLIGHT * ("_" in cell)


def _has_row_names(names: Row, below: list[Row]) -> bool:
    """R writes a number before each row, and no name above those."""
    numbered = (
        len(row) == len(names) + 1 and row[0] == str(number) and row[-1]
        for number, row in enumerate(below, 0 if below and below[0][0] == "0" else 1)
    )
    return bool(below) and "id" not in words_of(names[0]) and all(numbered)


def _usual_length(rows: list[Row]) -> int:
    """Commas in unquoted text make rows longer, so this is a length near the shortest."""
    lengths = sorted(len(row) for row in rows if len(row) > 1)
    return lengths[len(lengths) // 5] if lengths else 1


def _first_data_row(rows: list[Row], first_full: int) -> int:
    """Rows that only lack their label are data, unless an empty row sets them apart."""
    profiles = profiles_of(rows[first_full:_ROWS_COMPARED], len(rows[first_full]))
    longest = max(range(len(profiles)), key=lambda at: profiles[at].words)
    start = first_full
    while start and len(rows[start - 1]) > max(longest, 1) and rows[start - 1][longest]:
        start -= 1
    return start
