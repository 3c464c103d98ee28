"""Eight linear SVMs at once, by dual coordinate descent on the squared hinge loss.

The method is that of Hsieh, Chang, Lin, Keerthi and Sundararajan (2008). Here feature f of a text
has the value s(f) / sqrt(sum of s² over the text's features of that kind), and each SVM has its
own s. A feature's row of the table is one cache line: eight times w(f) × s(f), and eight times
s(f)². So one pass over the features that a text holds serves all eight.
"""

from typing import NamedTuple

import numpy as np

from ngramkit.classify.incidence import Incidence, sum_into
from ngramkit.runtime import lanes
from ngramkit.runtime.arrays import F32, I64, U32, I64x2, Out, unsigned
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.lanes import LANES

ROW = 2 * LANES

_TOLERANCE, _MOST_EPOCHS = 0.1, 40


class _State(NamedTuple):
    """All by text and lane, unless it says otherwise."""

    costs: Out[
        F32
    ]  # C, which is negative for a text outside the class, and 0 for one that is left out
    inverse_norms: Out[F32]  # by text, kind and lane
    alphas: Out[F32]
    biases: Out[F32]  # by lane
    scratch: Out[F32]


def inverse_norms(squares: F32) -> F32:
    return np.divide(
        1, np.sqrt(squares), out=np.zeros(squares.shape, np.float32), where=squares > 0
    )


def solve(held: Incidence, order: I64, costs: F32, table: Out[F32], seed: int) -> F32:
    """Fill in the weights, which are 0, and return the biases. `costs` has a row for each text."""
    norms = inverse_norms(held.sums(np.arange(held.texts), table, ROW)[:, :, LANES:])
    alphas, biases, scratch = (
        np.zeros(size, np.float32) for size in (costs.size, LANES, 3 * LANES)
    )
    state = _State(costs.reshape(-1), norms.reshape(-1), alphas, biases, scratch)
    chance, order = np.random.default_rng(seed), order[costs[order].any(axis=1)]
    for _ in range(_MOST_EPOCHS):
        texts = chance.permutation(order)
        worst = [_descend(*held, texts[part], state, table) for part in held.in_steps(texts)]
        if max(worst, default=0) < _TOLERANCE:
            break
    return biases


@kernel
def _descend(features: U32, starts: I64x2, texts: I64, state: _State, table: Out[F32]) -> float:
    """Return the largest projected gradient."""
    costs, norms, alphas, biases, scratch = state
    sums, steps, scaled = scratch[:LANES], scratch[LANES:ROW], scratch[ROW:]
    worst, kinds = 0.0, len(starts)
    for i in range(len(texts)):
        text, moved = texts[i], False
        lanes.store(sums, 0, lanes.load(biases, 0))
        for kind in range(kinds):
            sum_into(features, starts[kind, text], starts[kind, text + 1], table, ROW, scaled, 0)
            own = lanes.multiply(
                lanes.load(scaled, 0), lanes.load(norms, (text * kinds + kind) * LANES)
            )
            lanes.store(sums, 0, lanes.add(lanes.load(sums, 0), own))
        for lane in range(LANES):
            cost, alpha, steps[lane] = costs[text * LANES + lane], alphas[text * LANES + lane], 0
            sign, damping = 1.0 if cost > 0 else -1.0, 0.5 / abs(cost)
            gradient = sign * sums[lane] - 1 + alpha * damping
            if cost != 0 and (alpha > 0 or gradient < 0):
                worst, moved = max(worst, abs(gradient)), True
                change = max(-gradient / (kinds + 1 + damping), -alpha)
                alphas[text * LANES + lane], steps[lane] = alpha + change, sign * change
                biases[lane] += sign * change
        for kind in range(kinds if moved else 0):
            step = lanes.multiply(
                lanes.load(steps, 0), lanes.load(norms, (text * kinds + kind) * LANES)
            )
            for entry in range(starts[kind, text], starts[kind, text + 1]):
                at = features[unsigned(entry)] * ROW
                added = lanes.multiply(step, lanes.load(table, at + LANES))
                lanes.store(table, at, lanes.add(lanes.load(table, at), added))
    return worst
