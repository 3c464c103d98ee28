"""`match`: for each text on the left, the most similar ones on the right."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from ngramkit.counting.windows import Orders
from ngramkit.errors import InputError, whole_number
from ngramkit.matching.assignment import assign
from ngramkit.matching.categories import sort_into
from ngramkit.matching.distinct import EMPTY, Distinct, check_similarity, copies_of
from ngramkit.matching.search import NONE, Searcher, rounded
from ngramkit.matching.vectors import vectorize
from ngramkit.reading.texts import Texts
from ngramkit.runtime.arrays import F32, I64
from ngramkit.runtime.forking import require_polars
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or


def match(
    left: Texts,
    right: Texts | Mapping[str, Iterable[str]],
    k: int = 1,
    *,
    min_similarity: float | None = None,
    one_to_one: bool = False,
    n: Orders | None = None,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """The k best matches of each left text: left, right, similarity, left_index, right_index.

    The similarity is the cosine of character n-gram TF-IDF, and 1 only for equal texts. A text
    without a match has one row, whose right is null.

    >>> match(["Acme Inc.", "pear"], ["pear", "ACME, Incorporated"])["right"].to_list()
    ['ACME, Incorporated', 'pear']

    right: or a dict of topics with their terms, to sort the texts into those and `other`.
    one_to_one: use each right text once at most. The most similar pairs are taken first.
    n: the n-grams' order; by default 3, or 5 for long texts such as pages.
    tokenizer: cleans the texts first, of stop words for instance.
    """
    whole_number("k", k, 1)
    if one_to_one and (k > 1 or isinstance(right, Mapping)):
        raise InputError("one_to_one gives one match a text, and none of topics; leave it out")
    tokenizer_or(Tokenizer(), tokenizer)
    least = None if min_similarity is None else check_similarity(min_similarity)
    distinct = Distinct()
    ours = distinct.add(left)
    if isinstance(right, Mapping):
        require_polars("sorting into topics")
        return sort_into(right, ours, distinct.texts(), int(k), least, n, tokenizer, threads)
    theirs = distinct.add(right)
    vectors, width, norms = vectorize(distinct.texts(), n, tokenizer, threads)
    del distinct
    if one_to_one:
        places, similarities = assign(
            vectors, width, ours.numbers, theirs.numbers, least or 0, threads
        )
        rows = np.arange(len(places))
    else:
        queries, query_of = np.unique(ours.numbers, return_inverse=True)
        # Numbers follow first appearance on either side, and ties must follow that on the right.
        targets = theirs.numbers[np.sort(np.unique(theirs.numbers, return_index=True)[1])]
        searcher = Searcher(vectors, width, targets[targets != EMPTY], threads)
        best, found = searcher.nearest(queries, int(k), least or 0)
        copies = copies_of(theirs.numbers, len(norms))
        rows, places, similarities = _with_copies(best[query_of], found[query_of], *copies, int(k))
    right_index = pl.Series([None if at == NONE else at for at in places.tolist()], dtype=pl.Int64)
    columns = {
        "left": ours.at(rows),
        "right": theirs.at(places),
        "similarity": rounded(similarities),
        "left_index": rows,
        "right_index": right_index,
    }
    return pl.DataFrame(columns)


def _with_copies(best: I64, found: F32, places: I64, starts: I64, k: int) -> tuple[I64, I64, F32]:
    """From distinct texts to up to k places each, or one NONE: rows, places and similarities."""
    copies = np.where(best == NONE, 0, np.diff(starts)[best])
    taken = np.diff(np.minimum(copies.cumsum(axis=1), min(k, len(places))), axis=1, prepend=0)
    taken[:, 0] = np.maximum(taken[:, 0], 1)
    cells = np.repeat(np.arange(taken.size), taken.ravel())
    within, texts = np.arange(len(cells)) - cells.searchsorted(cells), best.ravel()[cells]
    chosen = np.append(places, NONE)[np.where(texts == NONE, NONE, starts[texts] + within)]
    return cells // best.shape[1], chosen, found.ravel()[cells]
