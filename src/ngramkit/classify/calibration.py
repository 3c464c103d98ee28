"""Scores to probabilities: softmax(scale × score + shift), fitted on texts that were held back."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ngramkit.runtime.arrays import F64, I64

# Priors, as the weights of squared distances. With few texts, the scores are taken as they are.
_SCALE_PRIOR, _SHIFT_PRIOR = 4.0, 10.0


class Calibration(NamedTuple):
    scale: float
    shifts: F64  # by class

    @classmethod
    def fit(
        cls, scores: F64, classes: I64, weights: F64, usual_scale: float, shifts: bool
    ) -> "Calibration":
        """The likeliest, for each text's row of scores, true class and weight."""
        truth = np.equal.outer(np.arange(scores.shape[1]), classes)
        scores = usual_scale * np.ascontiguousarray(scores.T)

        def loss(point: F64) -> tuple[float, F64]:
            scaled, shift = np.exp(point[0]) * scores, point[1:]
            logs = log_softmax(scaled + shift[:, None], axis=0)
            errors, pulls = (
                (np.exp(logs) - truth) * weights,
                np.append(_SCALE_PRIOR * point[0], _SHIFT_PRIOR * shift),
            )
            slopes = np.append((errors * scaled).sum(), errors.sum(axis=1) * shifts)
            return (pulls * point).sum() / 2 - (logs * truth * weights).sum(), slopes + pulls

        bounds = [(-10, 10)] + [(None, None)] * len(scores)
        best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
        return cls(usual_scale * float(np.exp(best[0])), best[1:])

    def probabilities(self, scores: F64) -> F64:
        logits = self.scale * scores + self.shifts
        odds: F64 = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds
