"""The best n-grams of each label as a frame. They are ranked as numbers, and spelled at the end."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from ngramkit.counting.index import NgramIndex
from ngramkit.counting.labels import Label
from ngramkit.counting.measures import Measure
from ngramkit.counting.tallies import Tallies
from ngramkit.runtime.arrays import Table
from ngramkit.text.vocabulary import STOP, Vocabulary


@dataclass(frozen=True)
class Ranking:
    k: int | None
    sort: str
    min_count: int
    labels: list[Label] | None
    above_zero: bool = False  # whether to list only rows whose `sort` is

    def candidates(self, parts: Iterable[Tallies], measures: Mapping[str, Measure]) -> pl.DataFrame:
        """The top k of each label and all that tie with them, by ascending slot."""
        least = np.full(
            len(self.labels or ()) or 1, np.finfo(float).tiny if self.above_zero else -np.inf
        )
        kept, size, room = [], 0, 0
        for rows in parts:
            scores = np.fmax(measures[self.sort](rows), -np.inf)  # NaN comes last.
            chosen = (scores >= least.take(rows.labels)) & (rows.counts >= self.min_count)
            kept.append(rows.take(np.flatnonzero(chosen)))
            size += len(kept[-1].slots)
            if self.k is not None and size > room:
                kept = [self._best(Tallies.joined(kept), measures[self.sort], least)]
                size = len(kept[0].slots)
                room = 2 * size + 4096
        rows = Tallies.joined(kept)
        columns = {name: measure(rows) for name, measure in measures.items()}
        own = {"label": rows.labels.astype(np.uint32), "ngram": rows.slots}
        return pl.DataFrame(own | columns, nan_to_null=True)

    def _best(self, rows: Tallies, measure: Measure, least: np.ndarray) -> Tallies:
        """Raise each label's `least` score to its k-th best, and keep the rows that reach it."""
        scores = np.fmax(measure(rows), -np.inf)
        top = pl.col("score").top_k(self.k or 1)
        frame = pl.DataFrame({"label": rows.labels, "score": scores})
        full = frame.group_by("label").agg(top.min(), pl.len()).filter(pl.col("len") >= self.k)
        least[full["label"].to_numpy()] = full["score"].to_numpy()
        return rows.take(np.flatnonzero(scores >= least.take(rows.labels)))

    def frame(
        self, parts: Mapping[int, pl.DataFrame], index: NgramIndex, words: Vocabulary, joiner: str
    ) -> pl.DataFrame:
        """Rank the candidates of some orders together."""
        frame = pl.concat(part.with_columns(n=pl.lit(n, pl.Int64)) for n, part in parts.items())
        rows, start = np.full((len(frame), max(parts)), STOP, np.uint32), 0
        for n, part in parts.items():
            rows[start : start + len(part), :n] = index.rows(n, part["ngram"].to_numpy())
            start += len(part)
        alphabet, rows = _in_alphabetical_ids(words, rows)

        # The users' columns stay out of expressions, where a name could be taken for a pattern.
        tokens = {f"token{column}": ids for column, ids in enumerate(rows.T)}
        keys = pl.DataFrame(
            {"label": frame["label"], "score": -frame[self.sort].alias("score"), **tokens}
        )
        keys = keys.with_row_index().sort("label", "score", *tokens, nulls_last=True)
        if self.k is not None:
            keys = keys.filter(pl.int_range(pl.len()).over("label") < self.k)
        spelled = [alphabet.gather(keys[token]) for token in tokens]
        ngrams = pl.select(ngram=pl.concat_str(spelled, separator=joiner, ignore_nulls=True))
        *figures, orders = (column.gather(keys["index"]) for column in frame.get_columns()[2:])
        columns = [ngrams.to_series(), orders, *figures]
        if self.labels is not None:
            columns.insert(0, pl.Series("label", self.labels, strict=False).gather(keys["label"]))
        return pl.DataFrame(columns)


def _in_alphabetical_ids(vocabulary: Vocabulary, rows: Table) -> tuple[pl.Series, Table]:
    """The words in use, sorted, and the rows as places among them. STOP is first, and null."""
    in_use = np.zeros(len(vocabulary), bool)
    in_use[rows] = in_use[STOP] = True
    ids = np.flatnonzero(in_use)
    words = pl.Series(vocabulary.strings(ids))
    order = words.arg_sort()
    places = np.empty(len(vocabulary), np.uint32)
    places[ids[order]] = np.arange(len(ids))
    return words.gather(order).scatter(0, None), places[rows]
