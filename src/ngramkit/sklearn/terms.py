"""A vectorizer's terms: in the engine's index, or as the dict that scikit-learn keeps."""

import math
from ast import literal_eval
from collections.abc import Mapping
from typing import Any

import numpy as np

from ngramkit.features.analyzer import TERMS, Analyzer, Layout
from ngramkit.features.columns import Columns

# An analyzer may give tuples, numbers or "". As tokens, those are this mark and their literal.
_MARK = "\0\1"


def _noting(method: Any) -> Any:
    def edit(self: "_Numbers", *arguments: Any, **named: Any) -> Any:
        self.edits += 1
        return method(self, *arguments, **named)

    return edit


class _Numbers(dict[Any, int]):
    """`vocabulary_`. Users may change it, and the index must follow."""

    edits = 0
    __setitem__, __delitem__ = _noting(dict.__setitem__), _noting(dict.__delitem__)
    __ior__, update, setdefault = map(_noting, (dict.__ior__, dict.update, dict.setdefault))
    pop, popitem, clear = map(_noting, (dict.pop, dict.popitem, dict.clear))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Terms:
    """Either form is made of the other only when it is asked for."""

    def __init__(self, known: Columns | Mapping[Any, int]) -> None:
        self.learned = known if isinstance(known, Columns) else None
        self._numbers = None if isinstance(known, Columns) else _Numbers(known)
        self._indexed: dict[Layout, tuple[int, Columns]] = {}  # with the edits that each has seen

    def __len__(self) -> int:
        return len(known) if isinstance(known := self.known, dict) else known.size

    def __reduce__(self) -> tuple[Any, ...]:
        return Terms, (self.known,)

    @property
    def known(self) -> Columns | dict[Any, int]:
        """The index, unless the dict was given, or the user has changed it since."""
        if self.learned and (self._numbers is None or not self._numbers.edits):
            return self.learned
        return self.numbers()

    def numbers(self) -> _Numbers:
        if self._numbers is None:
            assert self.learned is not None
            self._numbers = _Numbers(zip(terms_of(self.learned), range(len(self)), strict=True))
        return self._numbers

    def in_order(self) -> list[Any]:
        if self._numbers is None and self.learned:
            return terms_of(self.learned)
        return sorted(self.numbers(), key=self.numbers().__getitem__)

    def columns(self, analyzer: Analyzer, threads: int | None) -> Columns:
        if isinstance(known := self.known, Columns) and known.layout == analyzer.layout:
            return known
        numbers, kept = self.numbers(), self._indexed.get(analyzer.layout)
        if kept is None or kept[0] != numbers.edits:
            kept = self._indexed[analyzer.layout] = (
                numbers.edits,
                indexed(numbers, analyzer, threads),
            )
        return kept[1]


def indexed(terms: Mapping[Any, int], analyzer: Analyzer, threads: int | None) -> Columns:
    numbers = np.fromiter(terms.values(), np.int64, len(terms))
    if not ((numbers >= 0) & (numbers < len(terms))).all():
        raise ValueError(f"vocabulary_ has {len(terms)} terms, so its columns must be below that")
    if analyzer.layout == TERMS:
        names = [*map(as_token, terms)]
    else:
        names = [term if isinstance(term, str) else "" for term in terms]
    return Columns.of_names(names, np.append(numbers, 0), analyzer, threads)


def as_token(term: Any) -> str:
    if isinstance(term, str) and term and not term.startswith(_MARK):
        return term
    return _MARK + repr(_plain(term))


def _plain(term: Any) -> Any:
    if isinstance(term, tuple):
        return tuple(map(_plain, term))
    if isinstance(term, np.generic):
        return _plain(term.item())
    if isinstance(term, bool | float) and math.isfinite(term) and term == int(term):
        return int(term)  # To a dict, 1, 1.0 and True are one.
    if (
        term is None
        or isinstance(term, str | bytes | int)
        or (isinstance(term, float) and math.isfinite(term))
    ):
        return term
    raise TypeError(f"terms must be strings, finite numbers or tuples of them, not {term!r:.40}")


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
