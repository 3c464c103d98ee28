"""Where the records are in one JSON value."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ngramkit.reading.columns import plain_name
from ngramkit.reading.tables.names import KNOWN_NAMES, LIKELY_TEXT_NAMES, TEXT_NAMES

_TEXT_KEYS = LIKELY_TEXT_NAMES.union(*TEXT_NAMES) - {"name", "names"}
_RECORDS_SEEN = 100


@dataclass(frozen=True)
class Records:
    rows: list[Any]  # objects, strings, or lists of cells
    path: str = ""  # the keys that lead to them

    @property
    def keys(self) -> set[str]:
        rows = (row for row in self.rows[:_RECORDS_SEEN] if isinstance(row, dict))
        return {plain_name(key) for row in rows for key in row}

    @property
    def promise(self) -> tuple[bool, float]:
        """Whether a key names the text, and then about how many words there are."""
        named = not _TEXT_KEYS.isdisjoint(self.keys | {plain_name(self.path.rpartition(".")[2])})
        seen = self.rows[:_RECORDS_SEEN]
        return named, _words(seen) * len(self.rows) / max(len(seen), 1)


def find_records(value: Any) -> tuple[Records, int]:
    """The list with the most text, and how many records the other lists have."""
    found = list(_candidates(value, ""))
    best = max(found, key=lambda records: records.promise, default=None)
    if isinstance(value, dict):
        texts = {key: text for key, text in value.items() if isinstance(text, str)}
        if best is None or (best.path and Records([texts]).promise > best.promise):
            return Records([value]), 0
    if best is None:
        return Records([value]), 0
    return best, sum(len(records.rows) for records in found) - len(best.rows)


def _candidates(value: Any, path: str) -> Iterator[Records]:
    if isinstance(value, list) and (value or not path):
        yield Records(value, path)
    elif isinstance(value, dict) and value:
        if (rows := _as_one_table(value)) is not None:
            yield Records(rows, path)
            return
        for key, inner in value.items():
            yield from _candidates(inner, f"{path}.{key}" if path else key)


def _as_one_table(value: dict[str, Any]) -> list[Any] | None:
    """The rows of an object whose values are all columns, all records, or all groups."""
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    inner, kinds = list(value.values()), {type(one) for one in value.values()}
    of_columns = not KNOWN_NAMES.isdisjoint(map(plain_name, value))
    if kinds == {dict} and all(one.keys() & inner[0].keys() for one in inner):
        if all(map(str.isdecimal, inner[0])) or (of_columns and _is_flat(inner[0].values())):
            rows = list(dict.fromkeys(row for one in inner for row in one))
            return [{name: one.get(row) for name, one in value.items()} for row in rows]
        return inner if len(inner) > 1 else None
    if kinds == {str} and len(inner) > 1 and not of_columns:
        return inner if all(any(map(str.isdigit, key)) for key in value) else None
    if kinds != {list} or len(inner) < 2:
        return None
    if of_columns and len(set(map(len, inner))) == 1 and all(map(_is_flat, inner)):
        return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    if len({frozenset(Records(one).keys & _TEXT_KEYS) for one in inner}) > 1:
        return None
    if all(isinstance(row, str) for one in inner for row in one):
        return [{"text": text, "label": name} for name, one in value.items() for text in one]
    if all(isinstance(row, dict) for one in inner for row in one):
        return [{"group": name, **row} for name, one in value.items() for row in one]
    return None


def _is_flat(values: Any) -> bool:
    return not any(isinstance(one, list | dict) for one in values)


def _words(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(map(_words, value.values() if isinstance(value, dict) else value))
    return value.count(" ") if isinstance(value, str) else 0
