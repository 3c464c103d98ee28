"""Distinct texts as unit vectors of character n-gram TF-IDF."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from ngramkit.counting.windows import Orders, orders
from ngramkit.features.analyzer import Analyzer, Layout
from ngramkit.features.folding import Folding
from ngramkit.features.learning import learn
from ngramkit.features.rows import counted
from ngramkit.features.scanning import AROUND_WORDS, scan_characters
from ngramkit.features.weighting import Weighting, plain_idf
from ngramkit.reading.batch import Batch
from ngramkit.reading.texts import batches
from ngramkit.runtime.arrays import F32, F64, I64, U32, Out
from ngramkit.text.characters import standard_form
from ngramkit.text.cleaning import without_accents
from ngramkit.text.scans import Scan
from ngramkit.text.tokenizer import Tokenizer

LONG_TEXT = 300  # characters. Such texts share most trigrams, so they get longer n-grams.

_IDF_POWER = 1.5  # A model number or a surname must outweigh the many words around it.
_BATCH_BYTES = 1 << 16
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_SEPARATOR = regex.compile(r"[\s\p{Cc}\\|;:_()\[\]{}\"“”«»–—、。!?]")
_PUNCTUATION = regex.compile(r"[\p{P}--[#%&@.,/\-]]", regex.V1)
_IDEOGRAPH = regex.compile(r"\p{Han}")
_DROPPED = "\0"
# What these marks mean depends on their neighbours. No replacement changes the length.
_MARKS = (
    (re.compile(rb"[.,/](?<=\d.)(?=\d\d?\D)"), b"*"),  # 1.5 is 1,5 and not 15.
    (re.compile(rb",(?<=\d,)(?=\d)"), b"."),
    (re.compile(rb"-(?<=[a-z\x80-\xff]{3}-)(?=[a-z\x80-\xff]{3,}+\D)"), b" "),  # Coca Cola
    (re.compile(rb" & (?=[a-z]\b)"), b"\0&\0"),  # H&M
    (re.compile(rb"&(?=[ a-z]{3})(?![a-z]\b)"), b" "),  # Black Decker
)
_OTHER_MARKS = bytes.maketrans(b",./-", b" \0\0\0")  # PS-LX350 is PSLX350, and U.S.A. is USA.


class Vectors(NamedTuple):
    """Text i has the entries from `starts[i]` to `starts[i + 1]`, the rarest n-gram first."""

    columns: Out[U32]
    weights: Out[F32]
    starts: Out[I64]


def vectorize(
    texts: Sequence[str], n: Orders | None, tokenizer: Tokenizer | None, threads: int | None
) -> tuple[Vectors, int, F64]:
    """Also the number of columns, and each text's length before it was scaled to 1."""
    if n is None:
        n = 5 if sum(map(len, texts)) > LONG_TEXT * len(texts) else 3
    parts = batches(texts, _BATCH_BYTES)
    (columns, census), rows = learn(
        analyzer(n, tokenizer), counted, parts, threads, rarest_first=True
    )
    weighting, size = (
        Weighting(plain_idf(census) ** _IDF_POWER, 0, sublinear=True),
        int(census.documents.sum()),
    )
    found = Vectors(
        np.empty(size, np.uint32), np.empty(size, np.float32), np.full(len(texts) + 1, size)
    )
    norms, text = np.empty(len(texts)), len(texts)
    while rows:
        own = rows.pop()
        weights, sizes = own.counts.astype(float), np.diff(own.starts)
        weighting.apply(own, weights)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        size, text = size - len(weights), text - len(sizes)
        norms[text : text + len(sizes)] = np.sqrt(np.bincount(owners, weights**2, len(sizes)))
        found.columns[size : size + len(weights)] = own.columns
        found.weights[size : size + len(weights)] = weights / norms[text:][owners]
        found.starts[text : text + len(sizes)] = own.starts[:-1] + size
    return found, columns.size, norms


def analyzer(n: Orders, tokenizer: Tokenizer | None) -> Analyzer:
    """N-grams within words, without case, accents and punctuation."""
    wanted, fold = orders(n), _folding()
    clean: Callable[[Batch], Batch] = tokenizer.token_lists if tokenizer else lambda batch: batch

    def scan(batch: Batch) -> Scan:
        texts = batch.as_texts()
        folded = _without_marks(fold(clean(texts).as_texts()))
        if (blank := folded.blank() & ~texts.blank()).any():  # Such as "?!" keep what they have.
            both = zip(blank.tolist(), texts.strings(), folded.strings(), strict=True)
            folded = _as_written()(
                Batch.of_strings([raw if lost else own for lost, raw, own in both])
            )
        return scan_characters(folded, AROUND_WORDS)

    return Analyzer(scan, Layout(wanted[0], wanted[-1], "", short_words=True))


def _without_marks(folded: Batch) -> Batch:
    text = folded.data.tobytes()
    for pattern, meant in _MARKS:
        text = pattern.sub(meant, text)
    data = np.frombuffer(text.translate(_OTHER_MARKS), np.uint8)
    return Batch(data, folded.offsets).without(_DROPPED)


@cache
def _folding() -> Folding:
    return Folding(lambda one: "".join(map(_plain, _compatible(one))))


@cache
def _as_written() -> Folding:
    return Folding(str)


def _compatible(character: str) -> str:
    return standard_form(unicodedata.normalize("NFKC", character).casefold())


def _plain(character: str) -> str:
    if _SEPARATOR.match(character):
        return " "
    if _PUNCTUATION.match(character):
        return _DROPPED
    if _IDEOGRAPH.match(character):  # One tells as much as two letters.
        return 2 * character
    return _ACCENT.sub("", unicodedata.normalize("NFD", without_accents(character)))
