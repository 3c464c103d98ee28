"""Find the features of some texts, and how common each is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.counting.counter import count_corpus
from ngramkit.counting.grouping import tally
from ngramkit.counting.index import ABSENT
from ngramkit.features.analyzer import Analyzer
from ngramkit.features.columns import Columns
from ngramkit.features.numbering import COLUMN, number_features, widths
from ngramkit.features.rows import Lister, Rows
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import I64
from ngramkit.runtime.threads import TASK_SIZE, map_ordered
from ngramkit.storage.archive import Archive, require
from ngramkit.text.corpus import Corpus, encode_with


class Census(NamedTuple):
    texts: int
    tokens: int
    documents: I64  # by column: the texts that hold it
    counts: I64  # by column: its occurrences; empty where the columns were given

    @classmethod
    def of(cls, parts: Iterable[Rows], width: int, earlier: "Census | None" = None) -> "Census":
        texts, tokens, before = earlier[:3] if earlier else (0, 0, 0)
        documents = np.zeros(width, np.uint32)
        for rows in parts:
            tally(rows.columns, width, documents)
            texts, tokens = texts + len(rows.lengths), tokens + int(rows.lengths.sum())
        return cls(texts, tokens, np.add(documents, before, dtype=np.int64), np.empty(0, np.int64))

    def only(self, columns: I64) -> "Census":
        return self._replace(documents=self.documents[columns], counts=self.counts[columns])

    def to_archive(self) -> Archive:
        arrays = {"documents": self.documents, "counts": self.counts}
        return Archive("census", {"texts": self.texts, "tokens": self.tokens}, arrays)

    @classmethod
    def from_archive(cls, archive: Archive, width: int | None = None) -> "Census":
        documents, counts = (archive.array(name, np.int64) for name in ("documents", "counts"))
        require(width is None or width == len(documents) == len(counts), "counts are missing")
        return cls(
            int(archive.settings["texts"]), int(archive.settings["tokens"]), documents, counts
        )


class Learned(NamedTuple):
    columns: Columns
    census: Census


def learn(
    analyzer: Analyzer,
    lister: Lister,
    texts: Iterable[Batch] | Corpus,
    threads: int | None,
    *,
    rarest_first: bool = False,
) -> tuple[Learned, list[Rows]]:
    """All features of the texts, by default in the order of their names; and the texts as rows."""
    corpus = texts
    if not isinstance(corpus, Corpus):
        corpus = encode_with(analyzer.scan, analyzer.speller, corpus, analyzer.markers, threads)
    columns, counts = _columns_of(corpus, analyzer, rarest_first, threads)
    parts = list[Rows]()

    def kept(rows: Rows) -> Rows:
        parts.append(rows)
        return rows

    tasks = corpus.parts(2 * TASK_SIZE // columns.index.order)
    listed = map_ordered(lambda part: lister(columns, *part), tasks, threads)
    census = Census.of(map(kept, listed), columns.size)
    return Learned(columns, census._replace(counts=counts)), parts


def _columns_of(
    corpus: Corpus, analyzer: Analyzer, rarest_first: bool, threads: int | None
) -> tuple[Columns, I64]:
    index, by_slot = count_corpus(corpus, widths(analyzer.layout.longest), threads)
    chosen = list(analyzer.features_among(index, corpus.vocabulary))
    chosen[0] &= by_slot[0] > 0  # Every vocabulary has <s> and its like.
    size = number_features(index, corpus.vocabulary, chosen, threads)
    counts = np.zeros(size + 1, np.int64)
    for level, own in zip(index.levels, by_slot, strict=True):
        counts[np.minimum(level[:-1, COLUMN], size)] = own
    counts = counts[:-1]
    if rarest_first:
        order, ranks = counts.argsort(kind="stable"), np.full(size + 1, ABSENT, np.uint32)
        ranks[order], counts = np.arange(size), counts[order]
        for level in index.levels:
            level[:-1, COLUMN] = ranks.take(level[:-1, COLUMN], mode="clip")
    return Columns(analyzer.layout, corpus.vocabulary, index, size), counts


def merged(parts: Sequence[Learned], threads: int | None) -> Learned:
    """What `learn` would give for all their texts together."""
    if len(parts) == 1:
        return parts[0]
    columns, moved = Columns.union([part.columns for part in parts], threads)
    texts, tokens, *by_column = zip(*(part.census for part in parts), strict=True)
    documents, counts = (
        np.bincount(moved, np.concatenate(own), columns.size).astype(np.int64) for own in by_column
    )
    return Learned(columns, Census(sum(texts), sum(tokens), documents, counts))
