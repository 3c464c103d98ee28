"""Where a table starts in a grid of cells: below which title rows, and under which header."""

from dataclasses import dataclass
from statistics import median_low

from ngramkit.reading.columns import plain_name
from ngramkit.reading.parts import Request
from ngramkit.reading.tables.names import COMMON_LABELS, KNOWN_NAMES, TEXT_NAMES, words_of
from ngramkit.reading.tables.profiles import Profile, kind_of, profiles_of, words_in
from ngramkit.reading.tables.table import SAMPLE_ROWS, Row

_ROWS_TRIED, _ROWS_COMPARED = 40, 200
_CERTAIN, _STRONG, _ENOUGH = 100, 3, 1.5  # votes for a header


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
    full = [at for at in tried if 2 * filled[at] > typical] or tried
    header = None if request.header is False else _find_header(rows, tried, full, request)
    if header is not None:
        start, names = header + 1, rows[header]
    else:
        start = _first_data_row(rows, full[0]) if full else 0
        names = [""] * _usual_length([row for row in rows[start:] if any(row)])
    width = len(names)
    sample = [(row + [""] * width)[:width] for row in rows[start : start + SAMPLE_ROWS]]
    return Layout(names, sample, start, sum(map(bool, filled[:start])) - (header is not None))


def _usual_length(rows: list[Row]) -> int:
    """Commas in unquoted text make rows longer, so this is a length near the shortest."""
    lengths = sorted(len(row) for row in rows if len(row) > 1)
    return lengths[len(lengths) // 5] if lengths else 1


def _find_header(
    rows: list[Row], tried: list[int], full: list[int], request: Request
) -> int | None:
    asked = [name for name in (*request.text, request.label) if isinstance(name, str)]
    decisive = {plain_name(name) for name in asked if not name.isdigit()}.union(*TEXT_NAMES)
    best, best_votes, among_data = None, _ENOUGH, False
    for at in tried:
        row = rows[at]
        # Details of an export look like data, but an empty row sets them apart from the table.
        among_data &= any(rows[at - 1])
        named = sum(map(bool, row)) > 1 and any(plain_name(cell) in decisive for cell in row)
        if among_data or (at not in full and not named):
            continue
        below = [other for other in rows[at + 1 : at + _ROWS_COMPARED] if other != row]
        profiles = profiles_of(below, len(row))
        votes = sum(_vote(*pair, decisive) for pair in zip(row, profiles, strict=True))
        if best is not None and best_votes < _CERTAIN and at > best + 1:
            votes = votes if votes >= _STRONG else 0
        if votes > best_votes or (votes == best_votes and (best is None or votes >= _STRONG)):
            best, best_votes = at, votes
        among_data = votes < _ENOUGH and at in full
    if best is None and request.header and full:
        return full[0]
    return best


def _vote(cell: str, column: Profile, decisive: set[str]) -> float:
    """Above 0 if the cell is rather the column's name, and below if it is one of its values."""
    kind, name = kind_of(cell), plain_name(cell)
    if kind == "empty":
        return 0
    if cell.casefold() in column.values or (name in COMMON_LABELS and column.kind == "words"):
        return -_STRONG
    if name in decisive and column.kind != "number":
        return _CERTAIN
    if name in KNOWN_NAMES:
        return _STRONG
    if column.kind == "empty":
        return 0
    if column.kind == "number":
        return -_STRONG if kind == "number" else _STRONG
    if column.kind == "code":
        return _ENOUGH if kind == "words" else -1
    if column.repeats and column.words <= 3:
        return _ENOUGH if min(column.values.values()) > 1 else 0.5
    if words_in(cell) > 4 or cell.endswith((".", "!")):
        return -2
    shorter = words_in(cell) <= 2 and all(words_in(cell) < words_in(v) for v in column.values)
    return shorter + (not KNOWN_NAMES.isdisjoint(words_of(cell))) + ("_" in cell) / 2


def _first_data_row(rows: list[Row], first_full: int) -> int:
    """Rows that only lack their label are data, unless an empty row sets them apart."""
    profiles = profiles_of(rows[first_full:_ROWS_COMPARED], len(rows[first_full]))
    longest = max(range(len(profiles)), key=lambda at: profiles[at].words)
    start = first_full
    while start and len(rows[start - 1]) > max(longest, 1) and rows[start - 1][longest]:
        start -= 1
    return start
