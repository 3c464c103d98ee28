"""`topics`: fit scikit-learn's NMF or LDA, and say what each topic is."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from ngramkit.errors import InputError, whole_number
from ngramkit.phrases.clauses import encode_clauses
from ngramkit.phrases.model import Phrases
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import F64, I64
from ngramkit.runtime.forking import require_polars
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered, slices
from ngramkit.tables import aligned
from ngramkit.text.corpus import Corpus
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.topic_models.factoring import Factors
from ngramkit.topic_models.fitting import lda
from ngramkit.topic_models.terms import term_counts

METHODS = ("nmf", "lda")

_TRIED = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
_TEXTS_PER_TOPIC = 5  # at least, for a number of topics to be tried
_MOST_COMPARED, _MOST_FITTED = 3_000, 20_000  # texts; the topics of the others are inferred
_COHERENT_TERMS = 10


@dataclass(frozen=True, repr=False, eq=False)
class Topics:
    """They are numbered from 1, the largest first."""

    topics: pl.DataFrame  # topic, texts, coherence, terms, typical (texts), typical_index
    documents: pl.DataFrame  # a row for each text: text, topic, share; null if it has no term
    weights: F64  # by text and topic: the shares, which sum to 1, or all 0
    coherence_by_k: dict[int, float]  # where k was chosen: the topics' mean for each that was tried

    @property
    def k(self) -> int:
        return len(self.topics)

    @property
    def coherence(self) -> float:
        return float(self.topics["coherence"].to_numpy().mean())

    def summary(self) -> pl.DataFrame:
        """`topics` without lists: the terms as one string, and the most typical text."""
        terms, typical = pl.col("terms").list.join(", "), pl.col("typical").list.first()
        return self.topics.select("topic", "texts", "coherence", terms, typical)

    def __repr__(self) -> str:
        return "".join(aligned([self.summary().drop("typical")])).rstrip()


class _Fit(NamedTuple):
    model: Any
    best_terms: list[I64]  # by topic
    coherences: F64


def topics(
    texts: Texts,
    k: int | None = None,
    *,
    method: str = "nmf",
    terms: int = 10,
    typical: int = 3,
    phrases: bool = True,
    seed: int = 0,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> Topics:
    """Find k topics, or as many from 2 to 20 as are the most coherent.

    method: "nmf", or "lda", which starts from NMF's topics and is slower.
    terms, typical: how many terms and texts to list for each topic.
    phrases: take phrases as single terms.
    tokenizer: its language's stop words are no terms.
    """
    require_polars("finding topics")
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    checked = {"terms": (terms, 1), "typical": (typical, 0), "seed": (seed, 0)}
    for name, (value, least) in (checked | ({} if k is None else {"k": (k, 1)})).items():
        if whole_number(name, value, least) >= 1 << 32:
            raise InputError(f"{name} must be below 2**32, not {value!r}")
    parts = [*batches(texts)]
    corpus = encode_clauses(parts, tokenizer, threads)
    corpus = Phrases(delimiter=" ", threads=threads).fit_corpus(corpus) if phrases else corpus
    shown = [text.strip() for own in parts for text in own.as_texts().strings()]
    written = pl.Series(shown, dtype=pl.String)
    return find_topics(corpus, written, k, method, terms, typical, seed, threads)


def find_topics(
    corpus: Corpus,
    texts: pl.Series,
    k: int | None,
    method: str,
    terms: int,
    typical: int,
    seed: int,
    threads: int | None,
) -> Topics:
    counts, names = term_counts(corpus, threads)
    filled = np.flatnonzero(np.diff(counts.indptr))
    if (most := min(len(filled), len(names))) < max(k or 2, 2):
        raise InputError(
            f"{len(filled):,} texts with {len(names):,} terms are too few for {k or 2} topics; "
            "a term must be in some texts and not in nearly all, so give more varied ones"
        )
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    matrix = counts if method == "lda" else weights
    drawn, held = (
        np.random.default_rng(seed).permutation(filled),
        (counts > 0).astype(np.int32).tocsc(),
    )

    def fit(number: int, size: int = _MOST_COMPARED) -> _Fit:
        rows = np.sort(drawn[:size])
        model = Factors.of(weights[rows], number, int(seed))
        model = lda(model, counts[rows], int(seed)) if method == "lda" else model
        return _rated(model, held, max(terms, _COHERENT_TERMS))

    tried = [] if k else [n for n in _TRIED if n == 2 or n * _TEXTS_PER_TOPIC <= most]
    coherences = {}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        with progress("comparing", len(tried), " fits") as advance:
            for number, one in zip(tried, map_ordered(fit, tried, threads), strict=True):
                coherences[number] = float(one.coherences.mean())
                advance(1)
        best = fit(int(k or max(coherences, key=coherences.__getitem__)), _MOST_FITTED)
        parts_of = (matrix[filled[part]] for part in slices(len(filled), _MOST_FITTED))
        inferred = np.concatenate([*map_ordered(best.model.transform, parts_of, threads)])
    amounts = np.zeros((matrix.shape[0], len(best.coherences)))
    amounts[filled] = inferred
    listed = [[names[term] for term in own[:terms]] for own in best.best_terms]
    # A typical text is like its topic, and has little of the others.
    likeness = (weights @ normalize(best.model.components_).T)[
        np.arange(len(amounts)), amounts.argmax(axis=1)
    ]
    documents = pl.DataFrame({"text": texts, "likeness": likeness})
    return _described(amounts, documents, listed, best.coherences, typical, coherences)


def _rated(model: Any, held: Any, terms: int) -> _Fit:
    best = [
        np.argsort(-own, kind="stable")[: min(terms, np.count_nonzero(own))]
        for own in model.components_
    ]
    return _Fit(model, best, np.array([coherence(held[:, own[:_COHERENT_TERMS]]) for own in best]))


def coherence(held: Any) -> float:
    """The mean NPMI of all pairs of some terms, from a 0 or 1 for each text and term."""
    together = (held.T @ held).toarray() / held.shape[0]
    first, second = np.triu_indices(len(together), 1)
    both, apart = together[first, second], together[first, first] * together[second, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.select([both == 0, both == 1], [-1, 1], np.log(both / apart) / -np.log(both))
    return float(npmi.mean()) if len(npmi) else 0.0


def _described(
    amounts: F64,
    texts: pl.DataFrame,
    terms: list[list[str]],
    coherences: F64,
    typical: int,
    coherence_by_k: dict[int, float],
) -> Topics:
    totals = amounts.sum(axis=1, keepdims=True)
    sizes = np.bincount(amounts[totals[:, 0] > 0].argmax(axis=1), minlength=len(terms))
    order = np.argsort(-sizes, kind="stable")
    shares = (amounts / np.where(totals > 0, totals, 1))[:, order]
    main = pl.Series(np.where(totals[:, 0] > 0, shares.argmax(axis=1) + 1, 0)).replace(0, None)
    documents = texts.select("text", topic=main, share=shares.max(axis=1))
    ranked = documents.with_row_index().with_columns(rank=documents["share"] * texts["likeness"])
    ranked = ranked.sort("rank", descending=True, maintain_order=True).unique(
        "text", keep="first", maintain_order=True
    )
    best = [ranked.filter(topic=topic + 1).head(typical) for topic in range(len(order))]
    columns = {
        "topic": np.arange(1, len(order) + 1),
        "texts": sizes[order],
        "coherence": coherences[order],
        "terms": pl.Series([terms[topic] for topic in order], dtype=pl.List(pl.String)),
        "typical": pl.Series([own["text"].to_list() for own in best], dtype=pl.List(pl.String)),
        "typical_index": pl.Series(
            [own["index"].to_list() for own in best], dtype=pl.List(pl.Int64)
        ),
    }
    return Topics(pl.DataFrame(columns), documents, shares, coherence_by_k)
