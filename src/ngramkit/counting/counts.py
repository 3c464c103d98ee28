"""`count` and its result."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.counter import count_corpus
from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.counting.labels import Label, LabelCounts, count_by_label, number_labels
from ngramkit.counting.rebuild import Selection, rebuild
from ngramkit.counting.windows import Orders, orders
from ngramkit.errors import InputError
from ngramkit.reading.texts import Text, Texts
from ngramkit.runtime.threads import slices
from ngramkit.storage.archive import Archive, require
from ngramkit.storage.saveable import Saveable
from ngramkit.text.corpus import encode
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import RESERVED, STOP, Vocabulary

if TYPE_CHECKING:
    import polars as pl

Ngram = tuple[str, ...]


def count(
    texts: Texts,
    n: Orders = 1,
    *,
    by: Iterable[Any] | None = None,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> "NgramCounts":
    """Count n-grams exactly. None of them crosses the end of a sentence.

    `n=3` counts trigrams alone, and `n=(1, 3)` all orders up to them. `by` gives each text a
    label, to be counted apart as well.

    >>> count(["Profit rose.", "Profit rose again."], n=2)["profit rose"]
    2
    """
    wanted = orders(n)
    labels, text_labels = (None, None) if by is None else number_labels(by)
    corpus = encode(texts, tokenizer, threads=threads)
    index, counts = count_corpus(corpus, _widths(wanted), threads)
    by_label = {}
    if text_labels is not None:
        by_label = count_by_label(corpus, index, text_labels, wanted, threads)
    totals = {n: counts[n - 1] for n in wanted}
    return NgramCounts(corpus.tokenizer, corpus.vocabulary, index, totals, labels, by_label)


def _widths(wanted: range) -> list[int]:
    return [2] * (wanted[-1] - 1) + [1]


@dataclass(frozen=True, eq=False, repr=False)
class NgramCounts(Saveable, Mapping[Ngram, int]):
    """How often each n-gram occurs: a mapping from token tuples, with 0 for all others.

    A key may also be a string, which is tokenized as the texts were.
    """

    KIND: ClassVar[str] = "counts"

    tokenizer: Tokenizer
    _vocabulary: Vocabulary
    _index: NgramIndex
    _totals: Mapping[int, NDArray[Any]]  # for each counted order, the count in each slot
    labels: list[Label] | None
    _by_label: Mapping[int, LabelCounts]

    @property
    def orders(self) -> range:
        return range(min(self._totals), self._index.order + 1)

    def __len__(self) -> int:
        return sum(int(np.count_nonzero(counts)) for counts in self._totals.values())

    def __repr__(self) -> str:
        labels = "" if self.labels is None else f", {len(self.labels):,} labels"
        return f"<NgramCounts: {len(self):,} n-grams, n={self._span()}{labels}>"

    def __getitem__(self, ngram: Text) -> int:
        n, slot = self._locate(ngram)
        return 0 if slot == ABSENT else int(self._totals[n][slot])

    def __contains__(self, ngram: object) -> bool:
        return isinstance(ngram, str | tuple | list) and self[ngram] > 0

    def __iter__(self) -> Iterator[Ngram]:
        return (ngram for ngram, _ in self._pairs())

    def get(self, ngram: Text, default: Any = None, /) -> Any:
        return self[ngram] or default

    def items(self) -> ItemsView[Ngram, int]:
        """Every n-gram with its count over all labels, the shorter ones first."""
        return _Items(self)

    def by_label(self, ngram: Text) -> dict[Label, int]:
        """The n-gram's count under each label."""
        if self.labels is None:
            raise InputError("these counts have no labels; count with by=labels")
        n, slot = self._locate(ngram)
        return {
            label: 0 if slot == ABSENT else self._by_label[n].get(number, slot)
            for number, label in enumerate(self.labels)
        }

    def total(self, n: Orders | None = None) -> int:
        """The number of occurrences, of all orders or of `n`."""
        return sum(int(self._totals[n].sum(dtype=np.int64)) for n in self._chosen(n))

    def top(self, k: int | None = 10, n: Orders | None = None) -> "pl.DataFrame":
        """The `k` most frequent n-grams (all, for None) of each label, of all orders or of `n`.

        The columns are [label,] ngram, n and count. Equal counts are in alphabetical order.
        """
        from ngramkit.counting.ranking import rank

        if k is not None and (not isinstance(k, Integral) or k < 0):
            raise InputError(f"k must be a whole number of 0 or more, or None for all, not {k!r}")
        source = self._totals if self.labels is None else self._by_label
        counts = {n: source[n] for n in self._chosen(n)}
        return rank(self._index, self._vocabulary, counts, self.labels, k)

    @classmethod
    def merge(cls, parts: Iterable["NgramCounts"]) -> "NgramCounts":
        """The counts of all the parts' texts. For many parts it is much faster than adding."""
        parts = list(parts)
        if not parts:
            raise InputError("there are no counts to merge")
        spans = list(dict.fromkeys(part._span() for part in parts))
        if len(spans) > 1:
            raise InputError(f"cannot add counts of n={spans[0]} and n={spans[1]}")
        if len({part.labels is None for part in parts}) > 1:
            raise InputError("cannot add counts with and without labels; pass by= to all")
        # A part without words may have been meant as token lists or as strings.
        tokenizers = {part.tokenizer for part in parts if len(part._vocabulary) > len(RESERVED)}
        if len(tokenizers) > 1:
            raise InputError("cannot add counts made with different tokenizers; use one for all")
        return _merged(parts, tokenizers.pop() if tokenizers else parts[0].tokenizer)

    def __add__(self, other: "NgramCounts") -> "NgramCounts":
        return self.merge([self, other]) if isinstance(other, NgramCounts) else NotImplemented

    def __radd__(self, other: int) -> Self:
        """For `sum`, which starts from 0."""
        return self if other == 0 else NotImplemented

    def _pairs(self) -> Iterator[tuple[Ngram, int]]:
        words = np.array(self._vocabulary.strings(), object)
        for n, counts in self._totals.items():
            for part in slices(len(counts)):
                slots = (np.flatnonzero(counts[part]) + part.start).astype(np.uint32)
                ngrams = zip(*words[self._index.rows(n, slots)].T.tolist(), strict=True)
                yield from zip(ngrams, counts[slots].tolist(), strict=True)

    def _span(self) -> Orders:
        return self.orders[0] if len(self.orders) == 1 else (self.orders[0], self.orders[-1])

    def _chosen(self, n: Orders | None) -> range:
        chosen = self.orders if n is None else orders(n)
        if chosen[0] not in self.orders or chosen[-1] not in self.orders:
            raise InputError(f"n={n} was not counted; these counts have n={self._span()}")
        return chosen

    def _locate(self, ngram: Text) -> tuple[int, int]:
        tokens = self.tokenizer(ngram) if isinstance(ngram, str) else list(ngram)
        if len(tokens) not in self._totals:
            return 0, ABSENT
        return len(tokens), self._index.slot([self._vocabulary.id(token, STOP) for token in tokens])

    def to_archive(self) -> Archive:
        arrays = self._vocabulary.to_arrays() | self._index.to_arrays()
        for n, counts in self._totals.items():
            arrays[f"counts{n}"] = counts.astype(np.int64, copy=False)
        for n, by_label in self._by_label.items():
            arrays |= by_label.to_arrays(n)
        settings = {"tokenizer": asdict(self.tokenizer), "n": self._span(), "labels": self.labels}
        return Archive(self.KIND, settings, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        wanted, labels = orders(archive.settings["n"]), archive.settings["labels"]
        vocabulary = Vocabulary.from_archive(archive)
        index = NgramIndex.from_archive(archive, len(vocabulary), _widths(wanted))
        totals = {n: archive.array(f"counts{n}", np.int64) for n in wanted}
        require(all(len(totals[n]) == index.slots(n) for n in wanted), "counts are missing")
        by_label = {
            n: LabelCounts.from_archive(archive, n, len(labels), index.slots(n))
            for n in (wanted if labels is not None else ())
        }
        tokenizer = Tokenizer(**archive.settings["tokenizer"])
        return cls(tokenizer, vocabulary, index, totals, labels, by_label)


class _Items(ItemsView[Ngram, int]):
    """Lists the pairs in bulk, where a mapping's own view would look each key up."""

    _mapping: NgramCounts

    def __iter__(self) -> Iterator[tuple[Ngram, int]]:
        return self._mapping._pairs()


def _merged(parts: list[NgramCounts], tokenizer: Tokenizer) -> NgramCounts:
    wanted, vocabulary = parts[0].orders, Vocabulary()
    sources = [Selection(part._index, vocabulary.add(part._vocabulary.words())) for part in parts]
    index, moves = rebuild(sources, len(vocabulary), _widths(wanted), None)

    totals = {n: np.zeros(index.slots(n), np.int64) for n in wanted}
    for n in wanted:
        for part, moved in zip(parts, moves[n - 1], strict=True):
            filled = part._index.filled(n)
            totals[n][moved[filled]] += part._totals[n][filled]
    if parts[0].labels is None:
        return NgramCounts(tokenizer, vocabulary, index, totals, None, {})

    labels, numbers = number_labels([label for part in parts for label in part.labels or ()])
    renumberings = np.split(numbers, np.cumsum([len(part.labels or ()) for part in parts[:-1]]))
    by_label = {}
    for n in wanted:
        columns = [
            (renumbering[rows.labels], moved[rows.slots], rows.counts)
            for part, renumbering, moved in zip(parts, renumberings, moves[n - 1], strict=True)
            for rows in [part._by_label[n]]
        ]
        by_label[n] = LabelCounts.of(*map(np.concatenate, zip(*columns, strict=True)))
    return NgramCounts(tokenizer, vocabulary, index, totals, labels, by_label)
