"""`Phrases` as users see it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ngramkit.errors import InputError, whole_number
from ngramkit.features.estimator import SaveableEstimator, from_json, to_json
from ngramkit.phrases.association import MEASURES
from ngramkit.phrases.clauses import encode_clauses
from ngramkit.phrases.finding import Finder
from ngramkit.phrases.phrasebook import Phrasebook
from ngramkit.reading.texts import Texts, batches, word_list
from ngramkit.runtime.forking import require_polars
from ngramkit.storage.archive import Archive
from ngramkit.text.corpus import Corpus
from ngramkit.text.languages import stop_list
from ngramkit.text.spelling_out import as_lines, as_lists
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or

if TYPE_CHECKING:
    import polars as pl

_ALIASES = {"default": "gensim", "llr": "log-likelihood", "likelihood-ratio": "log-likelihood"}


@dataclass(kw_only=True, eq=False)
class Phrases(SaveableEstimator):
    """Finds words that belong together, and joins them into single tokens.

    >>> texts = [f"{who} left the Bank of England" for who in ("Ann", "Bo", "Cy")] + ["Di left"]
    >>> Phrases(min_count=3, max_words=2, threshold=0.9).fit(texts).transform(["A Bank of England"])
    [['a', 'bank_of_england']]

    scoring: "npmi", "pmi", "log-likelihood", "t-score" or "gensim".
    threshold: a phrase scores above it. By default 0.5, 7, 100, 2.576 and 10 for those.
    connector_words: they may stand within a phrase, but not at its ends. By default the stop words
        of the tokenizer or of its language; `()` for none.
    max_words: in a phrase, not counting connectors. With 2, the phrases are gensim's.
    """

    KIND: ClassVar[str] = "phrases"

    min_count: int = 5
    threshold: float | None = None
    scoring: str = "npmi"
    connector_words: Iterable[str] | None = None
    max_words: int = 4
    delimiter: str = "_"
    tokenizer: Tokenizer | None = None
    threads: int | None = None

    def fit(self, texts: Texts, y: Any = None) -> Self:
        self.fit_corpus(self._checked_corpus(texts))
        return self

    def fit_transform(self, texts: Texts, y: Any = None) -> list[list[str]]:
        """`fit` and `transform`, in one pass over the texts."""
        corpus = self.fit_corpus(self._checked_corpus(texts))
        return as_lists(corpus, corpus.vocabulary.strings())

    def transform(self, texts: Texts) -> list[list[str]]:
        """Each text's tokens, with a single one for each phrase."""
        corpus = self._encoded(texts)
        return as_lists(
            self._book.apply(corpus, self.threads), self._book.strings + corpus.vocabulary.strings()
        )

    def lines(self, texts: Texts, *, fit: bool = False) -> Iterator[memoryview]:
        """`transform` or `fit_transform` as UTF-8, with spaces between tokens and a text a line."""
        if fit:
            corpus = self.fit_corpus(self._checked_corpus(texts))
            return as_lines(corpus, [corpus.vocabulary], self.threads)
        corpus = self._encoded(texts)
        words = [self._book.vocabulary, corpus.vocabulary]
        return as_lines(self._book.apply(corpus, self.threads), words, self.threads)

    def top(self, k: int | None = 20, *, sort: str = "score") -> "pl.DataFrame":
        """The best phrases, or all: phrase, words, count, score. `sort` may be "count".

        A phrase is left out if it seldom occurs but as a part of one longer phrase.
        """
        if sort not in ("score", "count") or not (
            k is None or (isinstance(k, Integral) and k >= 0)
        ):
            raise InputError("top takes a whole number or None, and sort 'score' or 'count'")
        require_polars("listing phrases")
        frame = self._book.listing(self.min_count)
        keys = sort, "count" if sort == "score" else "score", "phrase"
        return frame.sort(keys, descending=[True, True, False]).slice(0, k)

    def fit_corpus(self, corpus: Corpus) -> Corpus:
        """Return the corpus with its phrases joined. The given one is used up."""
        measure, usual = MEASURES[self._measure_name()]
        threshold = usual if self.threshold is None else float(self.threshold)
        limits = int(self.min_count), int(self.max_words)
        connectors = self._connectors(corpus.tokenizer)
        finder = Finder(measure, threshold, *limits, connectors, self.delimiter, self.threads)
        found, joined = finder.find(corpus)
        self.phrasebook_ = Phrasebook.of(found, corpus.vocabulary, corpus.tokenizer)
        return joined

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `set_params`, for scikit-learn's pipelines, which need not be imported for it."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        vars(self).update(replace(self, **parameters).get_params())
        return self

    def with_splitter(self, split: Any) -> Self:
        """The same phrases, with the function that their tokenizer had before they were saved."""
        other = replace(self, tokenizer=replace(self._book.tokenizer, split=split))
        other.phrasebook_ = replace(
            self._book, tokenizer=tokenizer_or(Tokenizer(), other.tokenizer)
        )
        return other

    def to_archive(self) -> Archive:
        settings = {"parameters": to_json(self.get_params() | {"threads": None})}
        return Archive(self.KIND, settings, {}).holding("book", self._book.to_archive())

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        loaded = cls(**from_json(archive.settings["parameters"]))
        loaded.phrasebook_ = Phrasebook.from_archive(archive.part("book"))
        return loaded

    @property
    def _book(self) -> Phrasebook:
        if not hasattr(self, "phrasebook_"):
            raise InputError("these Phrases are not fitted; call fit first")
        return self.phrasebook_

    def _encoded(self, texts: Texts) -> Corpus:
        return encode_clauses(batches(texts), self._book.tokenizer, self.threads)

    def _measure_name(self) -> str:
        name = str(self.scoring).lower().replace("_", "-")
        if (name := _ALIASES.get(name, name)) not in MEASURES:
            raise InputError(f"unknown scoring {self.scoring!r}; choose from {', '.join(MEASURES)}")
        return name

    def _checked_corpus(self, texts: Texts) -> Corpus:
        for name, least in ("min_count", 1), ("max_words", 2):
            whole_number(name, getattr(self, name), least)
        if not isinstance(limit := self.threshold, Real | None) or math.isnan(limit or 0):
            raise InputError(f"threshold must be a number, not {limit!r}")
        if self._measure_name() == "npmi" and limit is not None and limit > 1:
            raise InputError(
                f"NPMI is at most 1, so none passes {limit}; try 0.5, or another scoring"
            )
        if not isinstance(self.delimiter, str):
            raise TypeError(f"delimiter takes a str, not {type(self.delimiter).__name__}")
        return encode_clauses(batches(texts), self.tokenizer, self.threads)

    def _connectors(self, tokenizer: Tokenizer) -> set[str]:
        if self.connector_words is None:
            return tokenizer.forms_of(tokenizer.stop_list or stop_list(tokenizer.language or "en"))
        given = set(word_list(self.connector_words, "connector_words"))
        return given | tokenizer.forms_of(given) if tokenizer.lowercase else given
