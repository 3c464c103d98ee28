"""scikit-learn's LDA, set up so that it seldom ends in a poor optimum."""

from typing import Any

import numpy as np
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

from ngramkit.topic_models.factoring import Factors

_LDA_PASSES = 5


def lda(start: Factors, counts: Any, seed: int) -> LatentDirichletAllocation:
    """Batch passes from NMF's topics, where `fit` would start from random ones."""
    whole = {"learning_decay": 0, "batch_size": counts.shape[0], "total_samples": counts.shape[0]}
    model = LatentDirichletAllocation(len(start.components_), **whole, random_state=seed)
    model.partial_fit(counts[:1])
    shares = start.components_ / np.maximum(start.components_.sum(axis=0), 1e-12)
    model.components_ = topics = model.topic_word_prior_ + shares * counts.sum(axis=0)
    model.exp_dirichlet_component_ = np.exp(digamma(topics) - digamma(topics.sum(axis=1))[:, None])
    for _ in range(_LDA_PASSES):
        model.partial_fit(counts)
    return model
