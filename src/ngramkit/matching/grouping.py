"""`group`: near-duplicates and related keywords under one name."""

import numpy as np
import polars as pl

from ngramkit.counting.windows import Orders
from ngramkit.matching.distinct import EMPTY, Distinct, check_similarity
from ngramkit.matching.search import NONE, Postings, Scratch, Searcher, rounded, search
from ngramkit.matching.vectors import Vectors, vectorize
from ngramkit.reading.texts import Texts
from ngramkit.runtime.arrays import F32, I64, Out
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.progress import progress
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or


def group(
    texts: Texts,
    *,
    min_similarity: float = 0.5,
    n: Orders | None = None,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """A row for each text: text, group, similarity (to the group's name) and size (of the group).

    A group is named after one of its texts, and every member is at least `min_similarity` like that
    one, as `match` measures it. So no chain of small steps joins unlike texts.

    >>> group(["Acme Inc.", "Bolt Ltd", "ACME Inc", "Acme Inc."])["group"].to_list()
    ['Acme Inc.', 'Bolt Ltd', 'Acme Inc.', 'Acme Inc.']
    """
    least, distinct = check_similarity(min_similarity), Distinct()
    tokenizer_or(Tokenizer(), tokenizer)
    side = distinct.add(texts)
    numbers = side.numbers
    vectors, width, norms = vectorize(distinct.texts(), n, tokenizer, threads)
    copies = np.bincount(numbers, minlength=len(norms))
    # Of equally frequent texts, a short one of common n-grams is likelier to be the plain form.
    order = np.lexsort((norms, -copies))
    order = order[order != EMPTY]
    searcher = Searcher(vectors, width, np.arange(EMPTY + 1, len(norms)), threads)
    leaders, similarities = np.full(len(norms), NONE), np.zeros(len(norms), np.float32)
    with progress("grouping", len(order), " texts") as advance:
        for part in searcher.steps(order):
            _lead(
                vectors,
                searcher.postings,
                searcher.scratch.value,
                order[part],
                least,
                leaders,
                similarities,
            )
            advance(part.stop - part.start)

    first_places = np.full(len(norms) + 1, NONE)
    first_places[numbers[::-1]] = np.arange(len(numbers))[::-1]
    own = leaders[numbers]
    columns = {
        "text": side.at(np.arange(len(numbers))),
        "group": side.at(first_places[own], stripped=True),
        "similarity": rounded(similarities[numbers]),
        "size": np.bincount(own - NONE)[own - NONE],
    }
    return pl.DataFrame(columns)


@kernel
def _lead(
    vectors: Vectors,
    postings: Postings,
    scratch: Scratch,
    order: I64,
    least: float,
    leaders: Out[I64],
    similarities: Out[F32],
) -> None:
    """A text in no group yet starts one, and takes all that are nearer to it than to theirs."""
    for i in range(len(order)):
        if leaders[order[i]] == NONE:
            for found in range(search(vectors, postings, scratch, order[i], 0, least)):
                text, similarity = postings.texts[scratch.best[found]], scratch.similarities[found]
                if similarity > similarities[text]:
                    leaders[text], similarities[text] = order[i], similarity
