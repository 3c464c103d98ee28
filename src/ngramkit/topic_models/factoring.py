"""Non-negative factors of a sparse matrix, X ≈ W H, under the Kullback-Leibler loss.

With the squared error, a whole topic tends to go to a few repeated texts. The updates are Lee and
Seung's (2001), as in scikit-learn, which gives the start; here each takes one pass over X.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import NMF

from ngramkit.runtime.arrays import F64, I64, Out, unsigned
from ngramkit.runtime.jit import inlined, kernel

_MOST_ROUNDS, _ROUNDS_PER_CHECK, _TOLERANCE = 200, 10, 1e-4
_LEAST_PRODUCT, _NOTHING = float(np.finfo(np.float32).eps), float(np.finfo(float).eps)


@dataclass(frozen=True)
class Factors:
    components_: F64  # H, by topic and term

    @classmethod
    def of(cls, matrix: Any, k: int, seed: int) -> "Factors":
        settings = {"init": "nndsvda", "solver": "mu", "beta_loss": "kullback-leibler"}
        start = NMF(k, **settings, max_iter=1, random_state=seed)
        amounts, terms = (
            np.ascontiguousarray(start.fit_transform(matrix)),
            start.components_.T.copy(),
        )
        _improve(matrix, amounts, terms, _MOST_ROUNDS - 1, learns=True)
        return cls(terms.T)

    def transform(self, matrix: Any) -> F64:
        """W, by text and topic."""
        k = len(self.components_)
        amounts = np.full((matrix.shape[0], k), math.sqrt(matrix.mean() / k))
        _improve(matrix, amounts, self.components_.T.copy(), _MOST_ROUNDS, learns=False)
        return amounts


def _improve(matrix: Any, amounts: F64, terms: F64, rounds: int, learns: bool) -> None:
    """Both factors have a column a topic. The `terms` change only if it `learns`."""
    rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data
    factors, gains = (
        (amounts.reshape(-1), terms.reshape(-1)),
        np.empty_like(terms[: len(terms) * learns]),
    )
    gain, ones = np.empty(terms.shape[1]), np.ones(max(len(amounts), len(terms)))

    def totals(factor: F64) -> F64:
        return np.maximum(ones[: len(factor)] @ factor, _NOTHING)

    def distance() -> float:
        loss = _loss(*rows, *factors, len(gain)) + float(totals(amounts) @ totals(terms))
        return math.sqrt(2 * max(loss, 0))

    first = last = distance()
    for done in range(1, rounds + 1):
        gains[:] = 0
        _update(*rows, *factors, totals(terms), gain, gains.reshape(-1))
        if learns:
            gains /= totals(amounts)
            terms *= gains
            terms *= terms >= _NOTHING
        if done % _ROUNDS_PER_CHECK == 0:
            before, last = last, distance()
            if before - last <= _TOLERANCE * first:
                break


@inlined
def _product(amounts: F64, terms: F64, text: int, term: int, k: int) -> float:
    total = 0.0
    for topic in range(k):
        total += amounts[unsigned(text * k + topic)] * terms[unsigned(term * k + topic)]
    return max(total, _LEAST_PRODUCT)


@kernel
def _loss(starts: I64, columns: I64, values: F64, amounts: F64, terms: F64, k: int) -> float:
    """Without the sum of W H."""
    loss = 0.0
    for text in range(len(starts) - 1):
        for at in range(starts[text], starts[text + 1]):
            product = _product(amounts, terms, text, columns[at], k)
            loss += values[at] * (math.log(values[at] / product) - 1)
    return loss


@kernel
def _update(
    starts: I64,
    columns: I64,
    values: F64,
    amounts: Out[F64],
    terms: F64,
    term_totals: F64,
    gain: Out[F64],
    gains: Out[F64],
) -> None:
    """Update W. Unless `gains` is empty, add up the numerators of H's update there."""
    k = len(gain)
    for text in range(len(starts) - 1):
        own = amounts[text * k : text * k + k]
        for topic in range(k):
            gain[topic] = 0
        for at in range(starts[text], starts[text + 1]):
            ratio = values[at] / _product(amounts, terms, text, columns[at], k)
            for topic in range(k):
                gain[topic] += ratio * terms[unsigned(columns[at] * k + topic)]
        for topic in range(k):
            amount = own[topic] * gain[topic] / term_totals[topic]
            own[topic] = amount if amount > _NOTHING**4 else 0  # Denormal numbers are slow.
        for at in range(starts[text], starts[text + 1] if len(gains) else 0):
            ratio = values[at] / _product(amounts, terms, text, columns[at], k)
            for topic in range(k):
                gains[unsigned(columns[at] * k + topic)] += ratio * own[topic]
