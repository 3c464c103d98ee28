"""A user's topics with their terms, in the layouts that people type and save."""

import csv
import json
import re
from itertools import zip_longest

from ngramkit.errors import InputError
from ngramkit.reading.documents import read
from ngramkit.reading.formats import named_format
from ngramkit.reading.lines import read_text
from ngramkit.reading.sources import source_at

Row = list[str]

_TOPIC = re.compile(r"(?i)(topic|category|label|group|cluster|theme)s?([ _]?name)?|name")
_TERM = re.compile(r"(?i)(seed |search )?(term|keyword|word|phrase)s?[ _]?\d*")
_BULLET = re.compile(r"\s*[-*•]\s+")
_BETWEEN = re.compile(r"[,;:=|\t\n]")


def read_topics(path: str, encoding: str | None) -> tuple[dict[str, list[str]], str]:
    """Each topic's terms, of which its name is one; and the layout in words."""
    rows = [row for row in _rows(path, encoding) if any(row)]
    header = rows[0] if rows else []
    named = [at for at, cell in enumerate(header) if _TOPIC.fullmatch(cell)]
    layout = "a topic a row"
    if named and (named[0] == 0 or any(map(_TERM.fullmatch, header))):
        rows = [[*row[named[0] : named[0] + 1], *row] for row in rows[1:]]
    elif _is_by_column(rows):
        rows, layout = [*map(list, zip_longest(*rows, fillvalue=""))], "a topic a column"
    topics, names, name = dict[str, list[str]](), dict[str, str](), ""
    for row in rows:
        name = row[0] or name  # Merged cells and bullets belong to the topic above.
        if name:
            own = topics.setdefault(names.setdefault(name.casefold(), name), [])
            own += filter(None, dict.fromkeys(row))
    return topics, layout


def _rows(path: str, encoding: str | None) -> list[Row]:
    if (kind := named_format(path)) in ("excel", "parquet"):
        table = read(path, text=1, header=None if kind == "parquet" else False)
        return [*map(_cells, table.all_cells().rows())]
    text = read_text(source_at(path), encoding)
    if text.lstrip().startswith(("{", "[")):
        try:
            return [[name, *_cells(terms)] for name, terms in json.loads(text).items()]
        except (AttributeError, TypeError, ValueError):
            raise InputError(f'{path} is not of the form {{"shoes": ["boots"]}}') from None
    lines = (_BULLET.sub(",", one, 1) if _is_term(one) else one for one in text.splitlines())
    return [_cells([_BULLET.sub("", row[0]), *row[1:]]) for row in csv.reader(lines) if row]


def _is_term(line: str) -> bool:
    return bool(_BULLET.match(line)) and not re.search("[:=]", line)


def _cells(cells: str | list[str] | tuple[str, ...]) -> Row:
    joined = cells if isinstance(cells, str) else ",".join(cells)
    return [cell.strip(" \"'[]\xa0").removeprefix("# ") for cell in _BETWEEN.split(joined)]


def _is_by_column(rows: list[Row]) -> bool:
    """Only the first row has capitals throughout, or a column has ended before a later one."""
    if len(rows) < 2 or not all(rows[0]) or max(map(len, rows)) > len(rows[0]) or not rows[0][1:]:
        return False
    capitals = all(cell[0].isupper() for cell in rows[0]) and rows[1][0][:1].islower()
    return capitals or any("" in row[1:-1] and row[-1] for row in rows)
