"""The best n-grams of each label as a frame. They are ranked as numbers, and spelled at the end.

Polars only holds the result, so this works in a forked process too (`runtime/forking.py`).
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ngramkit.counting.grouping import group_positions
from ngramkit.counting.index import NgramIndex
from ngramkit.counting.labels import Label
from ngramkit.counting.measures import Measure
from ngramkit.counting.tallies import Tallies
from ngramkit.runtime.arrays import F64, I64, U32, Table
from ngramkit.runtime.threads import slices
from ngramkit.text.sorting import alphabetical
from ngramkit.text.vocabulary import STOP, Vocabulary

_FEW_WORDS = 20_000  # Python sorts these sooner than a kernel is loaded.


@dataclass(frozen=True)
class Ranking:
    k: int | None
    sort: str
    min_count: int
    labels: list[Label] | None
    above_zero: bool = False  # whether to list only rows whose `sort` is

    def candidates(self, parts: Iterable[Tallies], measures: Mapping[str, Measure]) -> Tallies:
        """The top k of each label and all that tie with them, by ascending slot."""
        least = np.full(
            len(self.labels or ()) or 1, np.finfo(float).tiny if self.above_zero else -np.inf
        )
        kept, size, room = [], 0, 0
        for rows in parts:
            scores = _scores(measures[self.sort](rows))
            chosen = (scores >= least.take(rows.labels)) & (rows.counts >= self.min_count)
            kept.append(rows.take(np.flatnonzero(chosen)))
            size += len(kept[-1].slots)
            if self.k is not None and size > room:
                kept = [self._best(Tallies.joined(kept), measures[self.sort], least)]
                size = len(kept[0].slots)
                room = 2 * size + 4096
        return Tallies.joined(kept)

    def _best(self, rows: Tallies, measure: Measure, least: F64) -> Tallies:
        """Raise each label's `least` score to its k-th best, and keep the rows that reach it."""
        scores = _scores(measure(rows))
        order = (-scores).argsort()
        order = order[rows.labels[order].argsort(kind="stable")]
        last = order[_places(rows.labels[order]) == (self.k or 1) - 1]
        least[rows.labels[last]] = scores[last]
        return rows.take(np.flatnonzero(scores >= least.take(rows.labels)))

    def frame(
        self,
        parts: Mapping[int, tuple[Tallies, Mapping[str, Measure]]],
        index: NgramIndex,
        words: Vocabulary,
        joiner: str,
    ) -> pl.DataFrame:
        """Rank the candidates of some orders together."""
        found = [
            {"n": np.full(len(rows.slots), n), **{name: of(rows) for name, of in measures.items()}}
            for n, (rows, measures) in parts.items()
        ]
        figures = {name: np.concatenate([own[name] for own in found]) for name in found[0]}
        labels = np.concatenate([rows.labels for rows, _ in parts.values()])
        tokens = np.full((len(labels), max(parts)), STOP, np.uint32)
        for n, (rows, _) in parts.items():
            tokens[figures["n"] == n, :n] = index.rows(n, rows.slots)

        order = _alphabetical(words, tokens)
        scores = figures[self.sort][order]
        order = order[np.argsort(-scores, kind="stable")]  # NaN comes last.
        order = order[labels[order].argsort(kind="stable")]
        if self.k is not None:
            order = order[_places(labels[order]) < self.k]
        ngrams = pl.Series("ngram", dtype=pl.String)
        for part in slices(len(order)):
            ngrams.append(pl.Series(words.joined(tokens[order[part]], joiner).strings()))
        columns = [pl.Series(name, own[order], nan_to_null=True) for name, own in figures.items()]
        if self.labels is None:
            return pl.DataFrame([ngrams, *columns])
        named = pl.Series("label", self.labels, strict=False).gather(
            labels[order].astype(np.uint32)
        )
        return pl.DataFrame([named, ngrams, *columns])


def _scores(figures: NDArray[Any]) -> F64:
    return np.asarray(np.fmax(figures, -np.inf))  # NaN comes last.


def _places(labels: NDArray[Any]) -> I64:
    """For sorted labels, each one's place among its equals."""
    starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    return np.arange(len(labels)) - np.repeat(starts, np.diff(starts, append=len(labels)))


def _alphabetical(vocabulary: Vocabulary, rows: Table) -> U32:
    """The order of rows of tokens, word by word."""
    in_use = np.zeros(len(vocabulary), bool)
    in_use[rows] = True
    ids: NDArray[Any] = np.flatnonzero(in_use)
    if len(ids) > _FEW_WORDS + len(vocabulary) // 16:
        ids = alphabetical(vocabulary)
    else:
        ids = ids[sorted(range(len(ids)), key=vocabulary.strings(ids).__getitem__)]
    ranks = np.empty(len(vocabulary), np.uint32)
    ranks[ids] = np.arange(len(ids))
    order = np.arange(len(rows), dtype=np.uint32)
    for column in rows.T[::-1]:
        order = order[group_positions(ranks[column[order]], len(ids), 1)[0].array]
    return order
