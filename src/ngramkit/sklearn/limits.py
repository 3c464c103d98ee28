"""`min_df`, `max_df` and `max_features`, with scikit-learn's choice among ties and its errors."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngramkit.features.learning import Learned
from ngramkit.runtime.arrays import I64
from ngramkit.sklearn.terms import has_literals, terms_of


def kept_columns(learned: Learned, vectorizer: Any) -> I64 | None:
    """The columns within the limits, in the order of their terms. None stands for all."""
    (columns, census), limit = learned, vectorizer.max_features
    if not columns.size:
        raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
    fewest, most = (
        bound * (1 if isinstance(bound, Integral) else census.texts)
        for bound in (vectorizer.min_df, vectorizer.max_df)
    )
    if most < fewest:
        raise ValueError("max_df corresponds to < documents than min_df")
    if has_literals(columns):
        kept = np.array(sorted(range(columns.size), key=terms_of(columns).__getitem__))
    elif fewest <= 1 and most >= census.texts and columns.size <= (limit or columns.size):
        return None
    else:
        kept = np.arange(columns.size)
    documents = census.documents[kept]
    kept = kept[(fewest <= documents) & (documents <= most)]
    if limit is not None and len(kept) > limit:
        once = vectorizer.binary or np.dtype(vectorizer.dtype) == bool
        # NumPy's sort is not stable, so it must get the very array that scikit-learn gives it.
        summed = csr_array((1, 1), dtype=vectorizer.dtype).sum(axis=0).dtype
        totals = (census.documents if once else census.counts)[kept].astype(summed)
        kept = kept[np.sort((-totals).argsort()[:limit])]
    if not len(kept):
        raise ValueError("After pruning, no terms remain. Try a lower min_df or a higher max_df.")
    return np.asarray(kept, np.int64)
