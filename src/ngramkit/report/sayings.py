"""What each group says: its most frequent and its most distinctive n-grams."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ngramkit.counting.count import count
from ngramkit.report.material import Material
from ngramkit.report.stop_words import telling
from ngramkit.runtime.threads import map_ordered

ORDERS = range(1, 4)

_ROWS_IN_ALL, _SHORTEST_LIST, _LONGEST_LIST = 6000, 20, 200


@dataclass(frozen=True, eq=False)
class Sayings:
    """A label and order has its best `depth` n-grams, and its best `depth` that are not `filler`.

    Filler is what begins or ends with a stop word, and has no negation or word such as `up`.
    `times` is the n-gram's rate per word over that under the other labels; null if they lack it.
    """

    frequent: pl.DataFrame  # label (null for all texts together), ngram, n, count, filler
    distinctive: pl.DataFrame | None  # label, ngram, n, count, log_odds, z, filler, times
    depth: int


def sayings_of(material: Material) -> Sayings:
    groups, corpus, threads = material.groups, material.corpus, material.threads
    by = material.group_of if len(groups) > 1 else None
    counts = count(corpus, (ORDERS[0], ORDERS[-1]), by=by, threads=threads)
    lists = 2 * len(ORDERS) * (1 if by is None else 1 + 2 * len(groups))
    depth = min(max(_ROWS_IN_ALL // lists, _SHORTEST_LIST), _LONGEST_LIST)
    shown = telling(counts.index, corpus, material.language)

    def listed(rank: Callable[..., pl.DataFrame], score: str) -> pl.DataFrame:
        def ranked(task: tuple[int, bool]) -> pl.DataFrame:
            n, filler = task
            return rank(depth, n, among=None if filler else shown).with_columns(filler=filler)

        tasks = [(n, filler) for filler in (False, True) for n in ORDERS]
        frame = pl.concat(map_ordered(ranked, tasks, threads))
        if "label" not in frame.columns:
            frame = frame.insert_column(0, pl.lit(None, pl.UInt32).alias("label"))
        frame = frame.unique(["label", "ngram", "n"], keep="first")
        frame = frame.sort("label", "n", -pl.col(score), "ngram")
        return frame.with_columns(label=pl.Series(groups or [""]).gather(frame["label"]))

    overall = listed(counts.pooled().top, "count")
    if by is None:
        return Sayings(overall, None, depth)
    distinctive = listed(counts.distinctive, "z")
    totals = pl.Series([counts[ngram.split(" ")] for ngram in distinctive["ngram"]], dtype=pl.Int64)
    words = dict(zip(groups, np.bincount(by, material.lengths).tolist(), strict=True))
    here, own = (
        distinctive["count"],
        distinctive["label"].replace_strict(words, return_dtype=pl.Float64),
    )
    rate_elsewhere = (totals - here) / (sum(words.values()) - own)
    times = pl.when(totals > here).then(here / own / rate_elsewhere)
    distinctive = distinctive.with_columns(times=times)
    return Sayings(pl.concat([overall, listed(counts.top, "count")]), distinctive, depth)
