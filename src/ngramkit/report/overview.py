"""What was read."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from ngramkit.report.material import Material
from ngramkit.runtime.arrays import I64
from ngramkit.text.vocabulary import RESERVED

_BINS = 10


@dataclass(frozen=True, eq=False)
class Overview:
    name: str  # without folders, since the page may be passed on
    choices: list[str]  # the columns and the encoding, in words
    language: str  # of the stop words
    settings: str  # the tokenizer, unless it is the default one
    texts: int
    left_out: dict[str, int]  # by reason
    duplicates: int  # texts that repeat another
    conflicts: int  # those among them that have another label
    without_words: int
    words: int
    different_words: int
    median_words: float
    label_count: int
    labels: pl.DataFrame  # label, texts, share, median_words; the largest first
    lengths: pl.DataFrame  # shortest, longest, texts


def overview_of(material: Material) -> Overview:
    documents, lengths, tokenizer = material.documents, material.lengths, material.corpus.tokenizer
    filled = int(np.count_nonzero(lengths))
    by_group = pl.DataFrame({"group": material.group_of, "words": lengths}).group_by("group")
    labels = by_group.agg(texts=pl.len().cast(int), median_words=pl.median("words")).sort("group")
    labels = labels.head(len(material.groups)).select(
        pl.Series("label", material.groups, pl.String),
        "texts",
        (pl.col("texts") / len(material)).alias("share"),
        "median_words",
    )
    names = [Path(path).absolute().name for path in documents.inputs] if documents else []
    return Overview(
        name=", ".join(names[:3]) + ", …" * (len(names) > 3) or "Your texts",
        choices=documents.choices if documents else [],
        language=material.language,
        settings=repr(tokenizer) if tokenizer.changed() else "",
        texts=len(material),
        left_out=documents.left_out if documents else {},
        duplicates=filled - len(material.unique),
        conflicts=len(material.distinct) - len(material.unique),
        without_words=len(material) - filled,
        words=int(lengths.sum()),
        different_words=len(material.corpus.vocabulary) - len(RESERVED),
        median_words=float(np.median(lengths)),
        label_count=material.label_count,
        labels=labels,
        lengths=_histogram(lengths),
    )


def _histogram(lengths: I64) -> pl.DataFrame:
    """Bins of a round width. The last takes the longest hundredth too."""
    shortest, usual, longest = np.percentile(lengths, [0, 99, 100], method="higher").tolist()
    widths = (step * 10**power for power in range(10) for step in (1, 2, 5))
    width = next(one for one in widths if (usual - shortest) // one < _BINS)
    edges = [*range(shortest - shortest % width, usual + 1, width), longest + 1]
    counts = np.histogram(lengths, edges)[0].tolist()
    rows = [(max(a, shortest), b - 1, n) for (a, b), n in zip(pairwise(edges), counts, strict=True)]
    return pl.DataFrame(rows, ["shortest", "longest", "texts"], orient="row")
