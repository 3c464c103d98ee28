"""The result of `count`."""

import math
from collections.abc import ItemsView, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.index import ABSENT, MAX_SLOTS, NgramIndex, level_widths
from ngramkit.counting.labels import Label, number_labels
from ngramkit.counting.measures import DECIMALS, LogOdds, Measure, Sums, measures, sort_column
from ngramkit.counting.rebuild import Selection, rebuild
from ngramkit.counting.tallies import Tallies
from ngramkit.counting.windows import Orders, orders
from ngramkit.errors import InputError, whole_number
from ngramkit.reading.texts import Text
from ngramkit.runtime.arrays import I64, Flags
from ngramkit.runtime.paging import count_nonzero, drop_pages, in_parts
from ngramkit.runtime.threads import slices
from ngramkit.storage.archive import Archive, require
from ngramkit.storage.saveable import Saveable
from ngramkit.storage.sharing import shared
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import RESERVED, STOP, Vocabulary

if TYPE_CHECKING:
    import polars as pl

Ngram = tuple[str, ...]
Slots = Mapping[int, Flags]  # For the engine: by order, which slots of the index may be listed


@shared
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
    _tallies: Mapping[int, Tallies]  # empty without labels, documents and sums
    _sums: Sums

    @property
    def orders(self) -> range:
        return range(min(self._totals), self._index.order + 1)

    def __len__(self) -> int:
        return sum(map(count_nonzero, self._totals.values()))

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
        labels, (n, slot) = self._needed_labels(), self._locate(ngram)
        counts = dict.fromkeys(labels, 0)
        if slot != ABSENT:
            rows = self._tallies[n].of_slot(slot)
            counts.update(
                zip(map(labels.__getitem__, rows.labels), rows.counts.tolist(), strict=True)
            )
        return counts

    def total(self, n: Orders | None = None) -> int:
        """The number of occurrences, of all orders or of `n`."""
        parts = (part for order in self._chosen(n) for part in in_parts(self._totals[order]))
        return sum(int(part.sum(dtype=np.int64)) for part in parts)

    def top(
        self,
        k: int | None = 10,
        n: Orders | None = None,
        *,
        sort: str | None = None,
        ratios: Iterable[str] = (),
        min_count: int = 1,
        among: Slots | None = None,
    ) -> "pl.DataFrame":
        """The `k` most frequent n-grams (all, for None) of each label, of all orders or of `n`.

        The columns are [label,] ngram, n and count, and then any documents, sums and `ratios` of
        those, such as "Clicks/Impr.". `sort` names the column to rank by: by default the first
        sum, or else the count. Equal ones are in alphabetical order.
        """
        columns = measures(self._has_documents, self._sums, ratios)
        sort = sort_column(sort, columns)
        return self._ranked(k, sort, min_count, dict.fromkeys(self._chosen(n), columns), among)

    def distinctive(
        self,
        k: int | None = 10,
        n: Orders | None = None,
        *,
        prior: float = 1.0,
        ratios: Iterable[str] = (),
        min_count: int = 1,
        among: Slots | None = None,
    ) -> "pl.DataFrame":
        """The `k` n-grams that most set each label apart from the others.

        The columns of `top` are followed by log_odds and its z-score, by which they are ranked.
        `prior` is the weight of the overall counts as pseudo-counts; more favours frequent n-grams.
        """
        labels = len(self._needed_labels())
        if labels == 1:
            raise InputError("distinctive n-grams need two or more labels, and there is only one")
        if not isinstance(prior, Real) or not 0 < prior < math.inf:
            raise InputError(f"prior must be a number above 0, not {prior!r}")
        shared, columns = measures(self._has_documents, self._sums, ratios), {}
        for order in self._chosen(n):
            odds = LogOdds(self._tallies[order], self._totals[order], labels, prior)
            columns[order] = shared | {"log_odds": odds.log_odds, "z": odds.z}
        return self._ranked(k, "z", min_count, columns, among)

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
        if len({(part._has_documents, *part._sums) for part in parts}) > 1:
            raise InputError("cannot add counts with different columns; pass all the same options")
        # A part without words may have been meant as token lists or as strings.
        tokenizers = [part.tokenizer for part in parts if len(part._vocabulary) > len(RESERVED)]
        # By their settings, since a splitter from a file or another process is another object.
        if any(one.to_settings() != tokenizers[0].to_settings() for one in tokenizers):
            raise InputError("cannot add counts made with different tokenizers; use one for all")
        return _merged(parts, tokenizers[-1] if tokenizers else parts[0].tokenizer)

    def __add__(self, other: "NgramCounts") -> "NgramCounts":
        return self.merge([self, other]) if isinstance(other, NgramCounts) else NotImplemented

    def __radd__(self, other: int) -> Self:
        """For `sum`, which starts from 0."""
        return self if other == 0 else NotImplemented

    def pooled(self) -> "NgramCounts":
        """The counts over all labels, without documents and sums."""
        return replace(self, labels=None, _tallies={}, _sums={})

    @property
    def index(self) -> NgramIndex:
        return self._index

    def tables(self) -> tuple[NgramIndex, dict[int, I64], Vocabulary]:
        """For the engine: the index, each order's counts by slot, and the words."""
        totals = {n: counts.astype(np.int64) for n, counts in self._totals.items()}
        return self._index, totals, self._vocabulary

    def _pairs(self) -> Iterator[tuple[Ngram, int]]:
        words = np.array(self._vocabulary.strings(), object)
        for n, counts in self._totals.items():
            for part in slices(len(counts)):
                slots = (np.flatnonzero(counts[part]) + part.start).astype(np.uint32)
                ngrams = zip(*words[self._index.rows(n, slots)].T.tolist(), strict=True)
                yield from zip(ngrams, counts[slots].tolist(), strict=True)
                drop_pages(counts, *self._index.levels)

    @property
    def _has_documents(self) -> bool:
        return any(tallies.documents.shape[1] for tallies in self._tallies.values())

    def _needed_labels(self) -> list[Label]:
        if self.labels is None:
            raise InputError("these counts have no labels; count with by=labels")
        return self.labels

    def _ranked(
        self,
        k: int | None,
        sort: str,
        min_count: int,
        columns: Mapping[int, Mapping[str, Measure]],
        among: Slots | None,
    ) -> "pl.DataFrame":
        from ngramkit.counting.ranking import Ranking

        k = None if k is None or whole_number("k", k, 0) >= MAX_SLOTS else k
        ranking = Ranking(k, sort, max(min_count, 1), self.labels, above_zero=sort == "z")
        found = {
            n: (ranking.candidates(self._rows(n, among), own), own) for n, own in columns.items()
        }
        return ranking.frame(found, self._index, self._vocabulary, self.tokenizer.joiner)

    def _rows(self, n: int, among: Slots | None) -> Iterator[Tallies]:
        """In parts, of which there is at least one."""
        totals, tallies = self._totals[n], self._tallies.get(n)
        for part in slices(len(totals if tallies is None else tallies.slots)) or [slice(0, 0)]:
            rows = Tallies.of_totals(totals, part) if tallies is None else tallies.take(part)
            yield rows if among is None else rows.take(np.flatnonzero(among[n].take(rows.slots)))
            drop_pages(totals, *tallies or ())

    def _span(self) -> Orders:
        return self.orders[0] if len(self.orders) == 1 else (self.orders[0], self.orders[-1])

    def _chosen(self, n: Orders | None) -> range:
        chosen = self.orders if n is None else orders(n)
        if chosen[0] not in self.orders or chosen[-1] not in self.orders:
            raise InputError(f"n={n} was not counted; these counts have n={self._span()}")
        return chosen

    def _locate(self, ngram: Text) -> tuple[int, int]:
        known = partial(self._vocabulary.id, missing=STOP)
        tokens = self.tokenizer.split_ngram(ngram, known) if isinstance(ngram, str) else list(ngram)
        if len(tokens) not in self._totals:
            return 0, ABSENT
        return len(tokens), self._index.slot(list(map(known, tokens)))

    def to_archive(self) -> Archive:
        arrays = self._vocabulary.to_arrays() | self._index.to_arrays()
        for n, counts in self._totals.items():
            arrays[f"counts{n}"] = counts.astype(np.int64, copy=False)
        for n, tallies in self._tallies.items():
            arrays |= tallies.to_arrays(n, self._sums.values())
        tokenizer = self.tokenizer.to_settings()
        settings: dict[str, Any] = {
            "tokenizer": tokenizer,
            "n": self._span(),
            "labels": self.labels,
        }
        if self._has_documents or self._sums:
            settings |= {"documents": self._has_documents, "sums": [*self._sums.items()]}
        return Archive(self.KIND, settings, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        wanted, labels = orders(archive.settings["n"]), archive.settings["labels"]
        vocabulary = Vocabulary.from_archive(archive)
        index = NgramIndex.from_archive(archive, len(vocabulary), level_widths(wanted[-1]))
        totals = {n: archive.array(f"counts{n}", np.int64) for n in wanted}
        require(all(len(totals[n]) == index.slots(n) for n in wanted), "counts are missing")
        parts = (part for counts in totals.values() for part in in_parts(counts))
        require(all(part.min() >= 0 for part in parts), "a count is negative")
        require(1 not in totals or totals[1][STOP] == 0, "the empty word has a count")
        require(labels is None or all(isinstance(one, Label) for one in labels), "wrong labels")
        documents, sums = archive.settings.get("documents"), dict(archive.settings.get("sums", ()))
        require(all(type(n) is str and d in DECIMALS for n, d in sums.items()), "wrong sums")
        groups = 1 if labels is None else len(labels)
        tallies = {
            n: Tallies.from_archive(archive, n, groups, index.slots(n), bool(documents), len(sums))
            for n in (wanted if labels is not None or documents or sums else ())
        }
        tokenizer = Tokenizer.from_settings(archive.settings["tokenizer"])
        return cls(tokenizer, vocabulary, index, totals, labels, tallies, sums)


class _Items(ItemsView[Ngram, int]):
    """Lists the pairs in bulk, where a mapping's own view would look each key up."""

    _mapping: NgramCounts

    def __iter__(self) -> Iterator[tuple[Ngram, int]]:
        return self._mapping._pairs()


def _merged(parts: list[NgramCounts], tokenizer: Tokenizer) -> NgramCounts:
    wanted, vocabulary = parts[0].orders, Vocabulary()
    sources = [Selection(part._index, vocabulary.add(part._vocabulary.words())) for part in parts]
    index, moves = rebuild(sources, len(vocabulary), level_widths(wanted[-1]), None)

    totals = {n: np.zeros(index.slots(n), np.int64) for n in wanted}
    for n in wanted:
        for part, moved in zip(parts, moves[n - 1], strict=True):
            filled = part._index.filled(n)
            totals[n][moved[filled]] += part._totals[n][filled]

    labels, renumberings = None, [np.zeros(1, np.uint32)] * len(parts)
    if parts[0].labels is not None:
        labels, numbers = number_labels([label for part in parts for label in part.labels or ()])
        renumberings = np.split(numbers, np.cumsum([len(part.labels or ()) for part in parts[:-1]]))
    tallies = {}
    for n in parts[0]._tallies:
        moved_rows = [
            rows._replace(slots=moved[rows.slots], labels=renumbering[rows.labels])
            for part, renumbering, moved in zip(parts, renumberings, moves[n - 1], strict=True)
            for rows in [part._tallies[n]]
        ]
        tallies[n] = Tallies.joined(moved_rows).added_up()
    sums = {
        name: max((part._sums[name] for part in parts), key=lambda d: math.inf if d is None else d)
        for name in parts[0]._sums
    }
    return NgramCounts(tokenizer, vocabulary, index, totals, labels, tallies, sums)
