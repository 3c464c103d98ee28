"""The most frequent n-grams as a frame. They are ranked as numbers, and spelled at the end."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ngramkit.counting.index import NgramIndex
from ngramkit.counting.labels import Label, LabelCounts
from ngramkit.runtime.arrays import Table
from ngramkit.text.vocabulary import STOP, Vocabulary


def rank(
    index: NgramIndex,
    vocabulary: Vocabulary,
    counts: Mapping[int, NDArray[Any] | LabelCounts],
    labels: list[Label] | None,
    k: int | None,
) -> pl.DataFrame:
    parts = {n: _candidates(of_order, k) for n, of_order in counts.items()}
    frame = pl.concat(part.with_columns(n=pl.lit(n, pl.Int64)) for n, part in parts.items())
    rows, start = np.full((len(frame), max(parts)), STOP, np.uint32), 0
    for n, part in parts.items():
        rows[start : start + len(part), :n] = index.rows(n, part["slot"].to_numpy())
        start += len(part)
    words, rows = _in_alphabetical_ids(vocabulary, rows)

    tokens = {f"token{column}": ids for column, ids in enumerate(rows.T)}
    frame = frame.with_columns(**tokens).sort("label", -pl.col("count"), *tokens)
    if k is not None:
        frame = frame.filter(pl.int_range(pl.len()).over("label") < k)
    spelled = [words.gather(frame[token]) for token in tokens]
    shown = pl.concat_str(spelled, separator=" ", ignore_nulls=True).alias("ngram"), "n", "count"
    if labels is None:
        return frame.select(*shown)
    return frame.select(pl.Series("label", labels, strict=False).gather(frame["label"]), *shown)


def _candidates(counts: NDArray[Any] | LabelCounts, k: int | None) -> pl.DataFrame:
    """The top k of each label and all that tie with them, by ascending slot."""
    if isinstance(counts, LabelCounts):
        frame = pl.DataFrame({"label": counts.labels, "slot": counts.slots, "count": counts.counts})
        if k is not None:
            frame = frame.filter(pl.col("count") >= pl.col("count").top_k(k).min().over("label"))
        return frame.sort("slot")
    least = pl.Series(counts).top_k(k).to_numpy().min(initial=1 << 31) if k else 1
    slots = np.flatnonzero(counts >= max(least, 1)).astype(np.uint32)
    columns = {"label": np.zeros(len(slots), np.uint8), "slot": slots}
    return pl.DataFrame({**columns, "count": counts[slots].astype(np.int64)})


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
