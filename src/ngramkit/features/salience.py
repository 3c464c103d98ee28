"""`keywords`: the n-grams that set each text apart from the others."""

from itertools import pairwise

import numpy as np

from ngramkit.counting.windows import Orders, orders
from ngramkit.errors import whole_number
from ngramkit.features.analyzer import Analyzer
from ngramkit.features.learning import learn
from ngramkit.features.rows import Rows, counted
from ngramkit.features.weighting import Weighting, plain_idf
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import F64, I64, U8, U32, Out, signed
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import map_ordered
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or


def keyword_tokenizer() -> Tokenizer:
    return Tokenizer(trim=True, numbers="drop")


def keywords(
    texts: Texts,
    k: int = 5,
    *,
    n: Orders = (1, 2),
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> list[list[tuple[str, float]]]:
    """Each text's k n-grams of the highest TF-IDF, with their weights. Of equals, shorter first.

    By default none begins or ends with an English stop word, or holds a number.

    >>> texts = ["The profit of the mill rose", "Profit fell in 2008"]
    >>> [[word for word, weight in own] for own in keywords(texts, 2, n=1)]
    [['mill', 'rose'], ['fell', 'profit']]
    """
    whole_number("k", k, 1)
    analyzer = Analyzer.of(tokenizer_or(keyword_tokenizer(), tokenizer), orders(n))
    (columns, census), parts = learn(analyzer, counted, batches(texts), threads)
    weighting, lengths = Weighting(plain_idf(census), norm=2), columns.lengths

    def best(rows: Rows) -> tuple[I64, U32, F64]:
        weights = rows.counts.astype(float)
        weighting.apply(rows, weights)
        sizes = np.minimum(np.diff(rows.starts), min(k, len(weights)))
        places = np.empty(sizes.sum(), np.int64)
        _best_places(weights, lengths.take(rows.columns), rows.starts, sizes, places)
        return sizes, rows.columns[places], weights[places]

    if not parts:
        return []
    sizes, chosen, weights = map(
        np.concatenate, zip(*map_ordered(best, parts, threads), strict=True)
    )
    pairs = list(zip(columns.names(chosen), weights.tolist(), strict=True))
    return [pairs[start:end] for start, end in pairwise([0, *np.cumsum(sizes).tolist()])]


@kernel
def _best_places(weights: F64, lengths: U8, starts: I64, sizes: I64, best: Out[I64]) -> None:
    """List each row's `sizes` best entries, by insertion."""
    first = signed(0)
    for row in range(len(sizes)):
        end = first + sizes[row]
        for entry in range(starts[row], starts[row + 1]):
            at, rank = min(first + entry - starts[row], end), (-weights[entry], lengths[entry])
            while at > first and rank < (-weights[best[at - 1]], lengths[best[at - 1]]):
                if at < end:
                    best[at] = best[at - 1]
                at -= 1
            if at < end:
                best[at] = entry
        first = end
