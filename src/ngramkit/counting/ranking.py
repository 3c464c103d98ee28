"""The most frequent n-grams as a frame. Only those that may be among them become strings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ngramkit.counting.index import NgramIndex
from ngramkit.counting.labels import Label, LabelCounts
from ngramkit.runtime.arrays import U32
from ngramkit.text.vocabulary import Vocabulary


def rank(
    index: NgramIndex,
    vocabulary: Vocabulary,
    counts: Mapping[int, NDArray[Any] | LabelCounts],
    labels: list[Label] | None,
    k: int | None,
) -> pl.DataFrame:
    frames = []
    for n, of_order in counts.items():
        if isinstance(of_order, LabelCounts):
            columns = {"label": of_order.labels, "slot": of_order.slots, "count": of_order.counts}
            frame = pl.DataFrame(columns)
            if k is not None:
                frame = frame.filter(
                    pl.col("count") >= pl.col("count").top_k(k).min().over("label")
                )
            frame = frame.sort("slot")
        else:
            slots = np.flatnonzero(of_order >= _least_of_top(of_order, k)).astype(np.uint32)
            frame = pl.DataFrame({"slot": slots, "count": of_order[slots].astype(np.int64)})
        ngrams = _spell(index, vocabulary, n, frame["slot"].to_numpy())
        frames.append(frame.with_columns(ngram=ngrams, n=pl.lit(n, pl.Int64)))

    frame, shown = pl.concat(frames), ["ngram", "n", "count"]
    if labels is None:
        keys: dict[str, Any] = {"by": ["count", "ngram", "n"]}
        if k is not None:
            frame = frame.top_k(k, **keys, reverse=[False, True, True])
        return frame.sort(**keys, descending=[True, False, False]).select(shown)
    frame = frame.sort("label", "count", "ngram", "n", descending=[False, True, False, False])
    if k is not None:
        frame = frame.filter(pl.int_range(pl.len()).over("label") < k)
    return frame.select(pl.Series("label", labels, strict=False).gather(frame["label"]), *shown)


def _least_of_top(counts: NDArray[Any], k: int | None) -> int:
    if k is None or k >= len(counts):
        return 1
    return max(1, int(np.partition(counts, -max(k, 1))[-max(k, 1)]))


def _spell(index: NgramIndex, vocabulary: Vocabulary, n: int, slots: U32) -> pl.Series:
    rows = index.rows(n, slots)
    if rows.size < len(vocabulary) // 20:
        return pl.Series([" ".join(map(vocabulary.__getitem__, row)) for row in rows], dtype=str)
    words = pl.Series(vocabulary.strings())
    return pl.select(
        pl.concat_str([words.gather(ids) for ids in rows.T], separator=" ")
    ).to_series()
