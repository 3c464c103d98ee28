"""Carry out a vectorizer's parameters. Only the user's own functions and patterns run in Python."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.feature_extraction import text as theirs

from ngramkit.counting.index import MAX_ORDER
from ngramkit.counting.windows import orders
from ngramkit.features.analyzer import TERMS, Analyzer, Layout
from ngramkit.features.folding import Folding
from ngramkit.features.scanning import (
    AROUND_WORDS,
    AS_WRITTEN,
    WordFilter,
    are_plain,
    scan_characters,
)
from ngramkit.reading.batch import BATCH_BYTES, LENIENT, Batch
from ngramkit.reading.columns import column_batches, is_missing, text_column, values_of
from ngramkit.reading.documents import Documents, read
from ngramkit.reading.texts import batch_of, groups
from ngramkit.sklearn.terms import as_token
from ngramkit.text.scans import Scan, scan_spaces
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import Words
from ngramkit.text.workspace import workspace

# The patterns that the engine knows, and whether each leaves out words of one character
_PATTERNS = {
    flags + pattern: "w\\w" in pattern
    for flags in ("", "(?u)")
    for pattern in (r"\b\w\w+\b", r"\w\w+", r"\b\w+\b", r"\w+", r"\w{1,}")
}
_LISTS = (list, tuple, np.ndarray)
_STEPS = "build_analyzer", "build_preprocessor", "build_tokenizer", "decode", "get_stop_words"
_NGRAM_STEPS = "_word_ngrams", "_char_ngrams", "_char_wb_ngrams"
_CHARACTER_BATCH = BATCH_BYTES // 8


class IrregularTokensError(Exception):
    """A token is empty, holds a space or is no string, so n-grams do not sort as their tokens."""


@dataclass(frozen=True)
class _Read:
    content: str | bytes

    def read(self) -> str | bytes:
        return self.content


class Analysis:
    """With `whole_terms`, or an analyzer of the user's, Python makes the n-grams as well."""

    def __init__(self, vectorizer: Any, whole_terms: bool = False) -> None:
        self._vectorizer, self._size = weakref.proxy(vectorizer), BATCH_BYTES  # It keeps this.
        self._steps: list[Callable[[Any], Any]] = []
        self._gives_tokens, self.is_subclass = False, replaces_a_step(vectorizer)
        # The user's own function gets each document as it is.
        own = (vectorizer.analyzer, vectorizer.preprocessor, vectorizer.tokenizer)
        self._takes_anything = self.is_subclass or any(
            callable(one) and not isinstance(one, Tokenizer)
            for one in own[: 3 - bool(vectorizer.lowercase)]
        )
        in_python = vectorizer.build_analyzer()  # It checks the parameters, too.
        if is_ours(vectorizer) and not _overrides(vectorizer, "build_analyzer"):
            self.analyzer = self._by_tokenizer()
        elif whole_terms or not self._knows_the_ngrams():
            self._steps, self._gives_tokens = [in_python], True
            self.analyzer = Analyzer(_scan_lists, TERMS)
            return
        else:
            self.analyzer = self._words() if vectorizer.analyzer == "word" else self._characters()
        if self._steps or vectorizer.input != "content" or _overrides(vectorizer, "decode"):
            self._steps.insert(0, vectorizer.decode)

    def _knows_the_ngrams(self) -> bool:
        own = self._vectorizer
        if callable(own.analyzer) or _overrides(own, "build_analyzer", *_NGRAM_STEPS):
            return False
        shortest, longest = own.ngram_range
        whole = isinstance(shortest, Integral) and isinstance(longest, Integral)
        least = 2 if own.analyzer == "word" and not self._knows_the_words() else 1
        return whole and 1 <= shortest <= longest and least <= longest <= MAX_ORDER

    def _knows_the_words(self) -> bool:
        own = self._vectorizer
        usual = own.tokenizer is None and not _overrides(own, "build_tokenizer")
        return usual and own.token_pattern in _PATTERNS

    def _folding(self, words: bool) -> Folding:
        own = self._vectorizer
        if not _preprocesses_in_python(own):
            return _folding(bool(own.lowercase), own.strip_accents, words)
        self._steps.append(own.build_preprocessor())
        return _folding(False, None, words)

    def _layout(self, joiner: str, short_words: bool = False) -> Layout:
        shortest, longest = map(int, self._vectorizer.ngram_range)
        return Layout(shortest, longest, joiner, short_words)

    def _words(self) -> Analyzer:
        own = self._vectorizer
        listed = [word for word in own.get_stop_words() or () if isinstance(word, str)]
        layout, in_lists = self._layout(" "), WordFilter(listed, False)
        if not self._knows_the_words():
            self._steps += own.build_preprocessor(), own.build_tokenizer()
            self._gives_tokens = True
            return Analyzer(lambda batch: in_lists(_regular(_scan_lists(batch))), layout)
        fold, in_texts = self._folding(True), WordFilter(listed, _PATTERNS[own.token_pattern])

        def scan(batch: Batch) -> Scan:
            if batch.token_counts is not None:
                return in_lists(_regular(_scan_lists(batch)))
            return in_texts(scan_spaces(fold(batch), False, False))

        return Analyzer(scan, layout)

    def _characters(self) -> Analyzer:
        within_words, self._size = self._vectorizer.analyzer == "char_wb", _CHARACTER_BATCH
        fold, spaces = self._folding(False), AROUND_WORDS if within_words else AS_WRITTEN
        layout = self._layout("", within_words)
        return Analyzer(lambda batch: scan_characters(fold(batch.as_texts()), spaces), layout)

    def _by_tokenizer(self) -> Analyzer:
        if prepare := preparation(self._vectorizer):
            self._steps.append(prepare)
        return Analyzer.of(tokenizer_of(self._vectorizer), orders(self._vectorizer.ngram_range))

    def repeatable(self, documents: Any) -> Any:
        """The documents in a form that can be read again, should their tokens be irregular."""
        if type(documents) is list and not self._gives_tokens:
            return documents
        if self._gives_tokens and self._vectorizer.input == "file":
            return [_Read(file.read()) for file in documents]
        if isinstance(documents, Iterator):
            first = [*islice(documents, 1)]
            in_tokens = self._gives_tokens or any(isinstance(one, _LISTS) for one in first)
            if not in_tokens or self.analyzer.layout == TERMS:
                return chain(first, documents)
            return [own[:] if type(own) is list else own for own in chain(first, documents)]
        return [*documents] if isinstance(documents, Mapping) else documents

    def batches(self, documents: Any) -> Iterator[Batch]:
        if type(documents) is not list:
            if isinstance(documents, str):
                raise ValueError(
                    "Iterable over raw text documents expected, string object received."
                )
            documents = read(documents) if isinstance(documents, os.PathLike) else documents
            column = text_column(documents)
            if not self._steps and column is not None:
                return column_batches(column, self._size)
            # A file's own batches keep the carriage returns, which `char` would count.
            if not self._steps and isinstance(documents, Documents) and self.analyzer.layout.joiner:
                return documents.batches()
            if column is not None or not self._takes_anything:
                documents = values_of(documents)
        if self._steps:
            analysed = map(self._through_steps, documents)
            documents = [*analysed] if type(documents) is list and len(documents) == 1 else analysed
        if self._gives_tokens:
            return map(self._token_batch, groups(documents, self._size))
        return self._text_batches(groups(documents, self._size))

    def _through_steps(self, document: Any) -> Any:
        if type(document) is not str and not self._takes_anything:
            if isinstance(document, _LISTS):
                return self._of_tokens([*document])
            document = "" if is_missing(document) else document
        for step in self._steps:
            document = step(document)
        return list(document) if self._gives_tokens else document

    def _of_tokens(self, tokens: list[str]) -> list[str]:
        own = self._vectorizer
        whole = self.analyzer.layout == TERMS
        return own._word_ngrams(tokens, own.get_stop_words()) if whole else tokens

    def _text_batches(self, found: Iterable[list[Any]]) -> Iterator[Batch]:
        seen, decode = 0, self._vectorizer.decode
        errors = "strict" if self.analyzer.tokenizer else LENIENT
        for group in found:
            try:
                batch = Batch.of_strings(group, errors=errors)
            except (TypeError, UnicodeEncodeError):
                texts = [decode(one) if isinstance(one, bytes) else one for one in group]
                batch = batch_of(texts, seen, errors)
            yield batch
            seen += len(group)

    def _token_batch(self, lists: list[list[Any]]) -> Batch:
        tokens = list(chain.from_iterable(lists))
        counts = np.fromiter(map(len, lists), np.int64, len(lists))
        whole = self.analyzer.layout == TERMS
        with suppress(TypeError):
            batch = Batch.of_strings(tokens, counts, LENIENT)
            if not whole or (all(tokens) and batch.data[batch.offsets[:-1]].all()):
                return batch
        if not whole:
            raise IrregularTokensError
        return Batch.of_strings([*map(as_token, tokens)], counts, LENIENT)


def _scan_lists(batch: Batch) -> Scan:
    """Each list is a sentence, and keeps its empty tokens."""
    assert batch.token_counts is not None
    text, starts, ends = Words.of(batch)
    list_ends, texts = batch.token_counts.cumsum(dtype=np.uint32), len(batch)
    text_ends = np.arange(1, texts + 1, dtype=np.uint32)
    return Scan(Words(text, starts, ends), list_ends, text_ends, workspace(batch.size))


def _regular(scan: Scan) -> Scan:
    if not are_plain(*scan.words):
        raise IrregularTokensError
    return scan


def is_ours(vectorizer: Any) -> bool:
    """Whether an `nk.Tokenizer` finds the words."""
    return isinstance(vectorizer.tokenizer, Tokenizer) and vectorizer.analyzer == "word"


def tokenizer_of(vectorizer: Any) -> Tokenizer:
    tokenizer: Tokenizer = vectorizer.tokenizer
    listed = vectorizer.get_stop_words()
    return replace(tokenizer, stop_words=tokenizer.stop_list | {*listed}) if listed else tokenizer


def preparation(vectorizer: Any) -> Callable[[Any], str] | None:
    """What comes before an `nk.Tokenizer`, which itself decides on case."""
    if vectorizer.preprocessor is not None or _overrides(vectorizer, "build_preprocessor"):
        return vectorizer.build_preprocessor()  # type: ignore[no-any-return]
    return _preprocessor(False, vectorizer.strip_accents) if vectorizer.strip_accents else None


def replaces_a_step(vectorizer: Any) -> bool:
    return _overrides(vectorizer, *_STEPS, *_NGRAM_STEPS)


def _preprocesses_in_python(vectorizer: Any) -> bool:
    given = vectorizer.preprocessor is not None or callable(vectorizer.strip_accents)
    return given or _overrides(vectorizer, "build_preprocessor")


def _overrides(vectorizer: Any, *methods: str) -> bool:
    """Whether the user's subclass, or the user, has put another method in."""
    modules = (getattr(getattr(vectorizer, name, None), "__module__", None) for name in methods)
    return any(module not in (theirs.__name__, "ngramkit.sklearn.engine") for module in modules)


def _preprocessor(lowercase: bool, accents: Any) -> Callable[[str], str]:
    plain = theirs.CountVectorizer(lowercase=lowercase, strip_accents=accents)
    return plain.build_preprocessor()  # type: ignore[no-any-return]


@cache
def _folding(lowercase: bool, accents: str | None, words: bool) -> Folding:
    """For `words`, all that is not `\\w` becomes a space."""
    prepare = _preprocessor(lowercase, accents)
    if not words:
        return Folding(prepare)
    return Folding(lambda one: "".join(c if c.isalnum() or c == "_" else " " for c in prepare(one)))
