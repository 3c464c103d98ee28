import math
import random
import warnings
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score as agreement

import ngramkit as nk
from labelled_data import labelled
from ngramkit.topic_models import factoring

THEMES = [[f"{theme}{letter}" for letter in "abcdefghijkl"] for theme in ("sport", "money", "food")]
_chance = random.Random(0)
LABELS = [0] * 50 + [1] * 70 + [2] * 90
TEXTS = [" ".join(["the", *_chance.sample(THEMES[label], 5), "of 2008"]) for label in LABELS]


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_planted_topics_are_found(method):
    found = nk.topics([*TEXTS, None, "of the"], 3, method=method, phrases=False)
    assert found.documents["topic"].to_list() == [3 - label for label in LABELS] + [None, None]
    np.testing.assert_allclose(found.weights.sum(axis=1), [1] * 210 + [0, 0])
    for topic, size, coherence, terms, typical, places in found.topics.rows():
        assert len(terms) == 10 <= len({*terms} & {*THEMES[3 - topic]})
        assert [TEXTS[place] for place in places] == typical
        assert ([LABELS[place] for place in places], size) == (
            [3 - topic] * 3,
            LABELS.count(3 - topic),
        )
        assert coherence == pytest.approx(
            fmean(npmi(*pair, 212) for pair in combinations(terms, 2))
        )
    again = nk.topics([*TEXTS, None, "of the"], 3, method=method, phrases=False, threads=1)
    np.testing.assert_array_equal(again.weights, found.weights)


def npmi(first, second, texts):
    both, one, other = (
        sum(all(w in t for w in own) for t in TEXTS) / texts
        for own in ((first, second), [first], [second])
    )
    return math.log(both / one / other) / -math.log(both)


def test_k_is_chosen_by_coherence():
    found = nk.topics(TEXTS, phrases=False)
    assert found.k == max(found.coherence_by_k, key=found.coherence_by_k.get)
    assert agreement(LABELS, found.documents["topic"]) > 0.95


def test_phrases_are_terms():
    texts = [
        f"Bank of England. {text}" if label == 1 else text
        for text, label in zip(TEXTS, LABELS, strict=True)
    ]
    assert "bank of england" in nk.topics(texts, 3).topics["terms"][1]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "too few"),
        (TEXTS[:3], {"k": 5}, "too few for 5"),
        (TEXTS, {"k": 0}, "at least 1"),
        (TEXTS, {"method": "lsa"}, "nmf, lda"),
    ],
)
def test_mistakes(texts, options, message):
    with pytest.raises(nk.InputError, match=message):
        nk.topics(texts, **options)


def test_news_topics_agree_with_their_classes_better_than_plain_nmfs(data):
    texts, labels = labelled(data, "AG News")
    plain = NMF(4, random_state=0).fit_transform(
        TfidfVectorizer(stop_words="english").fit_transform(texts)
    )
    ours = agreement(labels, nk.topics(texts, 4).weights.argmax(axis=1))
    assert ours > max(agreement(labels, plain.argmax(axis=1)), 0.45)


def test_the_factors_are_scikit_learns(monkeypatch):
    monkeypatch.setattr(factoring, "_TOLERANCE", -1)
    matrix = sparse.random_array((60, 40), density=0.2, format="csr", random_state=0)
    settings = {"init": "nndsvda", "solver": "mu", "beta_loss": "kullback-leibler", "tol": 0}
    with warnings.catch_warnings(action="ignore"):
        theirs, ours = (
            NMF(4, **settings, random_state=1).fit(matrix),
            factoring.Factors.of(matrix, 4, 1),
        )
        np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-9)
        np.testing.assert_allclose(ours.transform(matrix), theirs.transform(matrix), atol=1e-9)
