"""scikit-learn's topic models, set up so that they seldom end in a poor optimum."""

from typing import Any

import numpy as np
from scipy.special import digamma
from sklearn.decomposition import NMF, LatentDirichletAllocation

_LDA_PASSES = 5


def nmf(k: int, weights: Any, seed: int) -> NMF:
    """With the squared error, a whole topic tends to go to a few repeated texts."""
    settings = {"init": "nndsvda", "solver": "mu", "beta_loss": "kullback-leibler"}
    return NMF(k, **settings, random_state=seed).fit(weights)


def lda(start: NMF, counts: Any, seed: int) -> LatentDirichletAllocation:
    """Batch passes from NMF's topics, where `fit` would start from random ones."""
    whole = {"learning_decay": 0, "batch_size": counts.shape[0], "total_samples": counts.shape[0]}
    model = LatentDirichletAllocation(start.n_components_, **whole, random_state=seed)
    model.partial_fit(counts[:1])
    shares = start.components_ / np.maximum(start.components_.sum(axis=0), 1e-12)
    model.components_ = topics = model.topic_word_prior_ + shares * counts.sum(axis=0)
    model.exp_dirichlet_component_ = np.exp(digamma(topics) - digamma(topics.sum(axis=1))[:, None])
    for _ in range(_LDA_PASSES):
        model.partial_fit(counts)
    return model
