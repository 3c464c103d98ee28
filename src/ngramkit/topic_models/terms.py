"""The matrix that topics are found in: content words and phrases, by text."""

import re
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ngramkit.features.analyzer import Analyzer
from ngramkit.features.learning import learn
from ngramkit.features.matrices import sparse_matrix
from ngramkit.features.rows import counted, only_columns
from ngramkit.text.corpus import Corpus
from ngramkit.text.languages import CONTRACTIONS, stop_list
from ngramkit.text.tokenizer import Tokenizer

_MOST_TERMS = 20_000
_CONTRACTION = re.compile(f"({'|'.join(CONTRACTIONS)})$")
_CJK = "\u2e80"  # From here on, one character is a word.
_ENOUGH_TEXTS = 50  # to tell that a term is in too few or too many of them


def term_counts(corpus: Corpus, threads: int | None) -> tuple[Any, list[str]]:
    """The counts, and the terms."""
    tokenizer = corpus.tokenizer
    (columns, census), parts = learn(Analyzer.of(tokenizer, range(1, 2)), counted, corpus, threads)
    documents, names, stop_words = census.documents, columns.names(), _stop_words(tokenizer)
    telling = np.fromiter((_has_content(name, stop_words) for name in names), bool, len(names))
    if census.texts >= _ENOUGH_TEXTS:
        telling &= (documents > 1) & (documents <= 0.7 * census.texts)
    kept = np.flatnonzero(telling)
    kept = np.sort(kept[np.argsort(-documents[kept], kind="stable")[:_MOST_TERMS]])
    parts = only_columns(parts, kept, columns.size, threads)
    matrix = sparse_matrix(parts, len(kept), csr_array, np.float64, False, None, threads)
    return matrix, [names[column] for column in kept.tolist()]


def _stop_words(tokenizer: Tokenizer) -> set[str]:
    listed = {*tokenizer.stop_list, *stop_list(tokenizer.language or "en")}
    listed |= {*ENGLISH_STOP_WORDS, "said", "says"} if tokenizer.language is None else set()
    return tokenizer.forms_of(listed)


def _has_content(term: str, stop_words: set[str]) -> bool:
    words = (_CONTRACTION.sub("", word) for word in term.lower().split(" "))
    return any(
        word not in stop_words and any(map(str.isalpha, word)) and (word[1:] or word >= _CJK)
        for word in words
    )
