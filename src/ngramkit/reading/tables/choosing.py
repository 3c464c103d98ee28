"""Which columns hold the text and the labels."""

from functools import cached_property

from ngramkit.errors import InputError
from ngramkit.reading.columns import matching_names, plain_name
from ngramkit.reading.parts import Column, ColumnError
from ngramkit.reading.tables.names import (
    COMMON_LABELS,
    LABEL_NAMES,
    LIKELY_TEXT_NAMES,
    TEXT_NAMES,
    words_of,
)
from ngramkit.reading.tables.profiles import Profile, profiles_of
from ngramkit.reading.tables.table import Row

_LEAD = 2  # how many times the next column's weight the text's must be
_MOST_LISTED = 30
_MOST_NUMBERED_LABELS, _FEW_ROWS, _MANY_ROWS = 20, 6, 50
_TEXT_WORDS = LIKELY_TEXT_NAMES.union(*TEXT_NAMES)


class Columns:
    """A table's columns, by their places from 0 on."""

    def __init__(self, table: str, names: list[str], sample: list[Row]) -> None:
        self._table, self.names, self._sample = table, names, sample

    @cached_property
    def profiles(self) -> list[Profile]:
        return profiles_of(self._sample, len(self.names))

    def describe(self, at: int) -> str:
        return f"column {self.names[at][:40]!r}" if self.names[at] else f"column {at + 1}"

    def look_up(self, column: Column) -> int | None:
        wanted = str(column).strip()
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return int(wanted) - 1
        found = matching_names(wanted, self.names)
        if len(found) > 1:
            raise self.fault(f"has {len(found)} columns called {wanted!r}; give its number")
        return found[0] if found else None

    def find(self, column: Column) -> int:
        if (at := self.look_up(column)) is None:
            raise self.fault(f"has no column {column!r}; give a name or a number")
        return at

    def fault(self, cause_and_remedy: str) -> InputError:
        if not any(self.names) and not any(map(any, self._sample)):
            return ColumnError(f"{self._table} is empty; export it again")
        examples = next((row for row in self._sample if any(row)), self.names)
        listed = [
            f"{at} {name[:40]!r}" if name else f"{at} ({example[:25]!r}…)"
            for at, (name, example) in enumerate(zip(self.names, examples, strict=True), 1)
            if name or example
        ]
        if len(listed) > _MOST_LISTED:
            listed[_MOST_LISTED:] = ["…"]
        return ColumnError(f"{self._table} {cause_and_remedy}. Its columns: {', '.join(listed)}")

    def text(self, taken: int | None) -> int | None:
        """The evident column of the text, other than `taken`."""
        places = [at for at in range(len(self.names)) if at != taken]
        has_prose = any(self.profiles[at].is_prose for at in places)
        for names in TEXT_NAMES:
            named = [at for at in places if plain_name(self.names[at]) in names]
            named = [at for at in named if self.profiles[at].kind != "number"]
            if has_prose and names is not TEXT_NAMES[0]:  # A term may be a season, a body a car's.
                named = [at for at in named if self._is_varied(at)]
            if named:
                return self._heaviest(named) if len(named) > 1 else named[0]
        if not any(map(any, self._sample)):  # There are no rows, so any will do.
            return places[-1] if places else None
        return self._heaviest(places)

    def other_text(self, chosen: list[int]) -> list[int]:
        """Columns of prose that are not read."""
        return [at for at, one in enumerate(self.profiles) if one.is_prose and at not in chosen]

    def _is_varied(self, at: int) -> bool:
        profile = self.profiles[at]
        return profile.kind == "words" and profile.filled >= 0.5 and not profile.is_categories

    def _heaviest(self, places: list[int]) -> int | None:
        weights = [*sorted((self._weight(at), at) for at in places)[::-1], (0, 0), (0, 0)]
        (most, at), (second, _) = weights[:2]
        return at if most > 0 and most >= _LEAD * second else None

    def _weight(self, at: int) -> float:
        """The words in a row, and less where they are labels or codes."""
        profile, name = self.profiles[at], self.names[at]
        weight = {"words": 1, "code": 0.1}.get(profile.kind, 0) * profile.words * profile.filled**2
        if any(plain_name(name) in names for names in LABEL_NAMES):
            return weight / 20
        if profile.repeats:
            weight /= 3 if profile.words > 3 else 6
        last = set(words_of(name)[-1:])
        return weight * (2 if last & _TEXT_WORDS and (last != {"name"} or profile.words > 3) else 1)

    def label(self, taken: list[int]) -> int | None:
        """The evident column of the labels."""
        places = [at for at in range(len(self.names)) if at not in taken]
        for names in LABEL_NAMES:
            named = [at for at in places if plain_name(self.names[at]) in names]
            if named := [at for at in named if not self._holds_text_or_measures(at)]:
                return named[0] if len(named) == 1 else None
        likely = [at for at in places if self._holds_labels(at)]
        named = [at for at in likely if LABEL_NAMES[0].intersection(words_of(self.names[at]))]
        varied = [at for at in likely if self.varies(at)]
        # The start of a sorted table shows only one of its labels.
        may_be_sorted = len(self._sample) >= _MANY_ROWS or len(self.names) == 2
        usual = [at for at in likely if not COMMON_LABELS.isdisjoint(self.profiles[at].values)]
        found = named or usual or varied or (likely if may_be_sorted else [])
        return found[0] if len(found) == 1 else None

    def varies(self, at: int) -> bool:
        return len(self.profiles[at].values) > 1

    def surely_labels(self, at: int) -> bool:
        """By its name or its values, and not merely because those repeat."""
        named = any(plain_name(self.names[at]) in names for names in LABEL_NAMES)
        return named or not COMMON_LABELS.isdisjoint(self.profiles[at].values)

    def _holds_text_or_measures(self, at: int) -> bool:
        """A `target` may be a translation, or a figure to predict."""
        profile = self.profiles[at]
        many = len(profile.values) > _MOST_NUMBERED_LABELS and not profile.repeats
        return many and (profile.is_prose or profile.kind == "number")

    def _holds_labels(self, at: int) -> bool:
        profile, name = self.profiles[at], self.names[at]
        if profile.filled < 0.5:
            return False
        if profile.kind == "number":
            unnamed = not name or not LABEL_NAMES[0].isdisjoint(words_of(name))
            whole = all(value.removesuffix(".0").lstrip("-").isdigit() for value in profile.values)
            few = len(profile.values) <= _MOST_NUMBERED_LABELS
            return unnamed and whole and few and profile.repeats
        if profile.kind == "code":  # such as Q1 or class_0, but no date
            return profile.repeats and all(value[0].isalpha() for value in profile.values)
        few_rows = profile.values.total() <= _FEW_ROWS and len(self.names) == 2
        return profile.words <= 8 if profile.repeats else few_rows and profile.words == 1
