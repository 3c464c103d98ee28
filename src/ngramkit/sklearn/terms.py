"""A vectorizer's terms: in the engine's index, or as the dict that scikit-learn keeps."""

from ast import literal_eval
from typing import Any

import numpy as np

from ngramkit.features.analyzer import TERMS, Analyzer, Layout
from ngramkit.features.columns import Columns

# An analyzer may give tuples, numbers or "". As tokens, those are this mark and their literal.
_MARK = "\0\1"


class Terms:
    """Either form is made of the other only when it is asked for."""

    def __init__(self, known: Columns | dict[Any, int]) -> None:
        self.learned = known if isinstance(known, Columns) else None
        self._numbers = None if isinstance(known, Columns) else known
        self._indexed: dict[Layout, Columns] = {self.learned.layout: known} if self.learned else {}  # type: ignore[dict-item]

    def __len__(self) -> int:
        return len(known) if isinstance(known := self.known, dict) else known.size

    def __reduce__(self) -> tuple[Any, ...]:
        return Terms, (self.known,)

    @property
    def known(self) -> Columns | dict[Any, int]:
        """The index, unless the dict was given, or the user has added to it since."""
        if self.learned and (self._numbers is None or len(self._numbers) == self.learned.size):
            return self.learned
        return self.numbers()

    def numbers(self) -> dict[Any, int]:
        if self._numbers is None:
            assert self.learned is not None
            self._numbers = dict(zip(terms_of(self.learned), range(len(self)), strict=True))
        return self._numbers

    def in_order(self) -> list[Any]:
        if self._numbers is None and self.learned:
            return terms_of(self.learned)
        return sorted(self.numbers(), key=self.numbers().__getitem__)

    def columns(self, analyzer: Analyzer, threads: int | None) -> Columns:
        columns = self._indexed.get(analyzer.layout)
        if columns is None or columns.size != len(self):
            columns = indexed(self.in_order(), analyzer, threads)
            self._indexed[analyzer.layout] = columns
        return columns


def indexed(terms: list[Any], analyzer: Analyzer, threads: int | None) -> Columns:
    if analyzer.layout == TERMS:
        return Columns.of_names([*map(as_token, terms)], analyzer, threads)
    names = [term if isinstance(term, str) else "" for term in terms]
    return Columns.of_names(names, analyzer, threads)


def as_token(term: Any) -> str:
    if isinstance(term, str) and term and not term.startswith(_MARK):
        return term
    return _MARK + repr(_plain(term))


def _plain(term: Any) -> Any:
    if isinstance(term, tuple):
        return tuple(map(_plain, term))
    if isinstance(term, np.generic):
        return term.item()
    if term is None or isinstance(term, str | bytes | int | float):
        return term
    raise TypeError(f"terms must be strings, numbers or tuples of them, not {type(term).__name__}")


def has_literals(columns: Columns) -> bool:
    """Whether the order of the columns may be other than that of their terms."""
    if columns.layout != TERMS:
        return False
    words = columns.vocabulary.batch()
    return bool((words.data[words.offsets[:-1]] == 0).any())


def terms_of(columns: Columns) -> list[Any]:
    names = columns.names()
    if not has_literals(columns):
        return names
    return [literal_eval(name[len(_MARK) :]) if name.startswith(_MARK) else name for name in names]
