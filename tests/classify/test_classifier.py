import pickle
import random
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import ngramkit as nk
from labelled_data import TARGETS, folds, labelled
from ngramkit.classify import feature_model, svm
from ngramkit.reading.batch import Batch
from oracles import topical

METHODS = ["linear", "bayes", "language-model"]
GOOD = ["good", "great", "fine", "lovely", "superb"]
BAD = ["bad", "awful", "poor", "dreadful", "weak"]
REVIEWS = [f"a {word} {thing}" for word in GOOD + BAD for thing in ("film", "book")]
OPINIONS = ["positive"] * 10 + ["negative"] * 10
SPACES = nk.Tokenizer.pretokenized()


def raw_scores(classifier, texts):
    return classifier._model.scorer()(Batch.of_strings(texts))[0]


@pytest.mark.parametrize("method", METHODS)
def test_twenty_separable_examples_are_fitted(method):
    assert nk.Classifier(method).fit(REVIEWS, OPINIONS).predict(REVIEWS).tolist() == OPINIONS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [(18, 2), (19, 1), (1, 1), (10, 9, 1), (2,) * 10])
def test_so_are_few_texts_that_share_nothing(method, sizes):
    labels, chance = np.repeat(range(len(sizes)), sizes), random.Random(0)
    texts = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in labels]
    assert nk.Classifier(method).fit(texts, labels).predict(texts).tolist() == labels.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_every_text_gets_a_result(method):
    classifier = nk.Classifier(method).fit(REVIEWS[:15], OPINIONS[:15])
    texts = ["good\nday", "", "zzz", None]
    probabilities = classifier.predict_proba(texts)
    np.testing.assert_allclose(probabilities.sum(axis=1), np.ones(4), atol=1e-15)
    np.testing.assert_allclose(probabilities[1], [1 / 3, 2 / 3])
    assert classifier.predict(texts)[0] == "positive"
    assert (classifier.predict([]).shape, classifier.predict_proba([]).shape) == ((0,), (0, 2))


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_and_the_threads_change_nothing(method):
    texts, labels = topical(1500, 5)
    by_label = np.argsort(labels, kind="stable")
    mixed = nk.Classifier(method, threads=2).fit(texts, labels)
    ordered = nk.Classifier(method, threads=1).fit(texts[by_label], labels[by_label])
    np.testing.assert_allclose(ordered.predict_proba(texts), mixed.predict_proba(texts), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 10])
def test_linear_is_the_svm_that_liblinear_finds(classes, monkeypatch):
    monkeypatch.setattr(svm, "_TOLERANCE", 1e-4)
    monkeypatch.setattr(svm, "_MOST_EPOCHS", 1000)
    texts, labels = topical(300, classes)
    ours = nk.Classifier(n=1, characters=(2, 3), tokenizer=SPACES).fit(texts, labels)
    words = CountVectorizer(analyzer=str.split, binary=True).fit_transform(texts)
    letters = CountVectorizer(analyzer="char", ngram_range=(2, 3), binary=True)
    inside, blocks = labels == labels.max(), []
    for held in words, letters.fit_transform([f"^{text}$" for text in texts]):
        within, outside = held[inside].sum(axis=0).A1, held[~inside].sum(axis=0).A1
        idf, share = 1 + np.log(301 / (1 + within + outside)), within.sum() / held.sum()
        p, q = within + 0.05 + 0.3 * share, outside + 0.05 + 0.3 * (1 - share)
        blocks.append(
            normalize(held.multiply(idf * np.sqrt(abs(np.log(p / p.sum() * q.sum() / q)) + 0.2)))
        )
    features = sparse.hstack(blocks).tocsr()
    peer = LinearSVC(C=0.4, class_weight="balanced", tol=1e-7).fit(features, inside)
    np.testing.assert_allclose(
        raw_scores(ours, [*texts])[:, -1], peer.decision_function(features), atol=2e-3
    )


def test_bayes_is_multinomial_naive_bayes_over_the_root_of_the_length():
    texts, labels = topical(300, 3)
    held = CountVectorizer(analyzer=str.split, binary=True).fit_transform(texts)
    logs = held @ MultinomialNB(alpha=0.25).fit(held, labels).feature_log_prob_.T
    ours = nk.Classifier("bayes", n=1, characters=False, tokenizer=SPACES).fit(texts, labels)
    differences = np.diff(raw_scores(ours, [*texts])) * np.sqrt(held.sum(axis=1).A)
    np.testing.assert_allclose(differences, np.diff(logs), atol=1e-3)


@pytest.mark.filterwarnings("ignore:the text is too small")
def test_language_models_share_a_vocabulary_and_the_least_perplexity_wins():
    texts, labels = topical(200, 3)
    classifier = nk.Classifier("language-model", n=2).fit(texts, labels)
    words, tested = [*Counter(" ".join(texts).split())], [*texts[:20], f"{texts[0]} unseen"]
    models = [
        nk.LanguageModel.train(texts[labels == c], 2, vocabulary=words) for c in classifier.classes_
    ]
    expected = [[model.perplexity([text]) for model in models] for text in tested]
    np.testing.assert_allclose(classifier.perplexity(tested), expected, rtol=1e-5)
    least = classifier.classes_[np.argmin(expected[:20], axis=1)]
    assert classifier.predict(tested[:20]).tolist() == least.tolist()
    assert np.isnan(classifier.perplexity([""])).all()


def test_language_models_tell_languages_by_their_letters():
    texts = [
        "the weather is nice this morning",
        "das Wetter ist schön heute Morgen",
        "погода сегодня хорошая",
    ]
    classifier = nk.Classifier("language-model").fit(texts, ["en", "de", "ru"])
    assert classifier.predict(["another thing", "schönes Essen", "хорошо"]).tolist() == [
        "en",
        "de",
        "ru",
    ]


@pytest.mark.parametrize("method", METHODS)
def test_probabilities_are_calibrated(method):
    texts, labels = topical(6000, 3)
    classifier = nk.Classifier(method).fit(texts[:2000], labels[:2000])
    sure, right = (
        classifier.predict_proba(texts[2000:]).max(axis=1),
        classifier.predict(texts[2000:]) == labels[2000:],
    )
    assert 0.5 < right.mean() < 0.95
    assert abs(np.bincount((sure * 5).astype(int), right - sure)).sum() / len(sure) < 0.05


@pytest.mark.parametrize("method", METHODS)
def test_copies_do_not_make_it_too_sure(method):
    texts, labels = topical(3000, 2)
    classifier = nk.Classifier(method).fit([*texts[:700]] * 3, [*labels[:700]] * 3)
    sure = classifier.predict_proba(texts[700:]).max(axis=1).mean()
    assert sure == pytest.approx(classifier.score(texts[700:], labels[700:]), abs=0.06)


@pytest.mark.parametrize("method", METHODS)
def test_one_book_a_class_is_enough(method, data):
    with warnings.catch_warnings(action="ignore"):
        sources = [labelled(data, name)[0] for name in ("PhraseBank", "MR", "AG News")]
    books = [" ".join(own[:size]) for own, size in zip(sources, (100, 2000, 600), strict=True)]
    classifier = nk.Classifier(method).fit(books, range(3))
    texts = [text for own in sources for text in own[2000::20][:100]]
    assert classifier.score(texts, np.repeat(range(3), 100)) > 0.85


def test_a_model_of_characters_takes_token_lists_and_a_class_without_words():
    classifier = nk.Classifier("language-model").fit([*REVIEWS, ""], [*OPINIONS, "blank"])
    lists = [text.split() for text in REVIEWS]
    np.testing.assert_array_equal(classifier.perplexity(lists), classifier.perplexity(REVIEWS))
    assert classifier.predict(lists).tolist() == OPINIONS


def test_the_neutral_band():
    classifier = nk.Classifier(neutral=0.4, characters=False).fit(REVIEWS, OPINIONS)
    texts = ["a great film", "a film", "a dreadful film", ""]
    assert classifier.predict(texts).tolist() == ["positive", "neutral", "negative", "neutral"]
    numbered = clone(classifier).fit(REVIEWS, [1] * 10 + [0] * 10)
    assert numbered.predict(texts).tolist() == [1, "neutral", 0, "neutral"]
    assert numbered.set_params(neutral_label=-1).predict(texts).tolist() == [1, -1, 0, -1]


@pytest.mark.parametrize("method", METHODS)
def test_explanations_add_up_to_the_odds(method):
    classifier, offsets = nk.Classifier(method).fit(REVIEWS, OPINIONS), []
    for text in "a superb film", "such a dreadful book, a dreadful book":
        negative, positive = classifier.predict_proba([text])[0]
        rows = classifier.explain(text, None).select("label", "weight").rows()
        offsets.append(
            np.log(positive / negative) - sum(w if c == "positive" else -w for c, w in rows)
        )
    assert offsets[0] == pytest.approx(offsets[1], abs=1e-4)  # the same bias
    assert len(classifier.explain("a superb film", 3)) == 3
    assert classifier.explain("").is_empty()


def test_the_ngrams_that_decide():
    classifier = nk.Classifier().fit(REVIEWS, OPINIONS)
    assert classifier.explain("A superb film", 1).row(0)[:3] in {
        (n, "words", "positive") for n in ("superb", "a superb")
    }
    assert all(
        set(ngram.split()) & {*(GOOD if label == "positive" else BAD)}
        for label, ngram, _ in classifier.top(3).rows()
    )


def test_forms_of_the_same_text_are_alike(saved):
    classifier = nk.Classifier().fit([*REVIEWS, "don't like the café"], [*OPINIONS, "negative"])
    forms = ["don't café", "DON’T  cafe\u0301\r", " don't\xa0café"]
    assert len(np.unique(classifier.predict_proba(forms), axis=0)) == 1
    table = saved(
        "".join(f"{label};{text}\r\n" for label, text in zip(OPINIONS, REVIEWS, strict=True)),
        "a.csv",
    )
    expected = nk.Classifier().fit(REVIEWS, OPINIONS).predict_proba(REVIEWS)
    lists = [text.split() for text in REVIEWS]
    for given in (
        (table,),
        (lists, iter(OPINIONS)),
        (pd.Series(REVIEWS), pd.Series(OPINIONS, dtype="category")),
    ):
        np.testing.assert_array_equal(nk.Classifier().fit(*given).predict_proba(lists), expected)


def test_what_the_tokenizer_removes_is_gone_for_characters_too():
    classifier = nk.Classifier(tokenizer=nk.Tokenizer(stop_words=["superb"])).fit(REVIEWS, OPINIONS)
    np.testing.assert_array_equal(*classifier.predict_proba(["a Superb film", "a film"]))


def test_past_the_limit_the_commonest_ngrams_are_kept(monkeypatch):
    monkeypatch.setattr(feature_model, "MOST_FEATURES", 3)
    classifier = nk.Classifier(n=1, characters=False).fit(REVIEWS, ["film", "book"] * 10)
    assert set(classifier.explain(" ".join(REVIEWS), None)["ngram"]) == {"a", "book", "film"}


@pytest.mark.parametrize("method", METHODS)
def test_saving_pickling_and_searching(method, tmp_path):
    labels = [True] * 10 + [False] * 10
    classifier = nk.Classifier(method, neutral=0.1, tokenizer=nk.Tokenizer(stem=True)).fit(
        REVIEWS, labels
    )
    expected = classifier.predict_proba(REVIEWS)
    classifier.save(tmp_path / "saved.ngk")
    for copy in nk.load(tmp_path / "saved.ngk"), pickle.loads(pickle.dumps(classifier)):
        np.testing.assert_array_equal(copy.predict_proba(REVIEWS), expected)
        assert (copy.get_params(), copy.classes_.tolist()) == (
            classifier.get_params(),
            [False, True],
        )
    search = GridSearchCV(clone(classifier), {"n": [1, 2]}, cv=2, scoring="neg_log_loss")
    assert search.fit(REVIEWS * 2, labels * 2).best_score_ > np.log(0.5)


@pytest.mark.parametrize("method", METHODS)
def test_a_splitter_is_given_again_after_loading(method, tmp_path):
    tokenizer = nk.Tokenizer(split=str.split)
    nk.Classifier(method, tokenizer=tokenizer).fit(REVIEWS, OPINIONS).save(tmp_path / "own.ngk")
    with pytest.raises(nk.InputError, match="--splitter"):
        nk.load(tmp_path / "own.ngk").predict(REVIEWS)
    assert nk.load(tmp_path / "own.ngk", tokenizer=tokenizer).predict(REVIEWS).tolist() == OPINIONS


def test_texts_without_a_label_are_left_out():
    with pytest.warns(nk.DataWarning, match="2 of 22 texts have no label"):
        classifier = nk.Classifier().fit(["x", *REVIEWS, "y"], [None, *OPINIONS, float("nan")])
    assert classifier.class_count_.tolist() == [10, 10]


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "message"),
    [
        ({}, REVIEWS, ["same"] * 20, "every text has the label 'same'"),
        ({}, [], [], "no labelled texts"),
        ({}, REVIEWS, OPINIONS[1:], "19 labels for 20 texts"),
        ({}, ["", None], "ab", "not a column's name"),
        ({}, ["", None], ["a", "b"], "no n-grams"),
        ({}, REVIEWS * 10, range(200), "look like ids"),
        ({}, REVIEWS, None, "pass a label"),
        ({"method": "language-model"}, ["", ""], ["a", "b"], "no n-grams"),
        ({"method": "svm"}, REVIEWS, OPINIONS, "choose from linear"),
        ({"neutral": 20}, REVIEWS, OPINIONS, "such as 0.2"),
        ({"n": (2, 1)}, REVIEWS, OPINIONS, "the smaller first"),
    ],
)
def test_mistakes(settings, texts, labels, message):
    with pytest.raises((nk.InputError, TypeError), match=message):
        nk.Classifier(**settings).fit(texts, labels)
    with pytest.raises(NotFittedError):
        nk.Classifier(**settings).predict(REVIEWS)


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize("name", TARGETS)
def test_accuracy_on_public_data(name, data):
    texts, labels = labelled(data, name)
    if name == "TREC":
        ((train, test),) = folds(name, labels)
        found = nk.evaluate(
            texts[train], labels[train], test=(texts[test], labels[test]), compare=False
        )
    else:
        found = nk.evaluate(texts, labels, folds=10, compare=False)
    assert found.accuracy >= TARGETS[name] - 0.002  # Another processor may round otherwise.
