import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import ngramkit as nk
from oracles import topical

TEXTS, LABELS = topical(300, 3)


def test_the_figures_are_those_of_scikit_learns_cross_validation():
    found = nk.evaluate(TEXTS, LABELS, folds=4, seed=7, compare=False)
    given = nk.Classifier(seed=7), TEXTS, LABELS
    cv = StratifiedKFold(4, shuffle=True, random_state=7)
    predicted = cross_val_predict(*given, cv=cv)
    assert found.predictions["predicted"].to_list() == predicted.tolist()
    assert found.accuracy == pytest.approx(metrics.accuracy_score(LABELS, predicted))
    assert found.spread == pytest.approx(cross_val_score(*given, cv=cv).std(ddof=1))
    assert found.macro_f1 == pytest.approx(metrics.f1_score(LABELS, predicted, average="macro"))
    assert found.baseline == pytest.approx(np.mean(LABELS == 2))
    np.testing.assert_array_equal(found.confusion, metrics.confusion_matrix(LABELS, predicted))
    by_class = found.classes.select("precision", "recall", "f1", "texts").to_numpy().T
    np.testing.assert_allclose(by_class, metrics.precision_recall_fscore_support(LABELS, predicted))


def test_nothing_is_learned_from_labels_that_mean_nothing():
    found = nk.evaluate(TEXTS, [0, 1] * 150, folds=3)
    assert len(found.comparison.unique(["method", "features"])) == len(found.comparison) == 12
    assert found.comparison["accuracy"].is_sorted(descending=True)
    assert found.comparison["accuracy"].is_between(0.38, 0.62).all()
    assert json.loads(json.dumps(found.to_dict()))["labels"] == [0, 1]


def test_a_share_or_a_test_set_is_tested_once():
    share = nk.evaluate(TEXTS, LABELS, held_out=0.25, compare=False)
    assert (len(share.predictions), share.spread) == (75, None)
    np.testing.assert_allclose(share.classes["texts"], np.bincount(LABELS) / 4, atol=1)
    test = TEXTS[195:], LABELS[195:]
    given = nk.evaluate(TEXTS[:200], LABELS[:200], test=test, compare=False)
    assert given.accuracy == nk.Classifier().fit(TEXTS[:200], LABELS[:200]).score(*test)
    assert given.repeated == 5


def test_a_neutral_answer_is_a_column_of_its_own():
    found = nk.evaluate(TEXTS, LABELS, nk.Classifier(neutral=0.3), folds=2, compare=False)
    assert (found.labels, len(found.classes)) == ([0, 1, 2, "neutral"], 3)
    assert found.confusion[:, 3].sum() > found.confusion[3].sum() == 0
    assert "→ neutral" in str(found)


def test_many_classes_are_shown_by_their_commonest_confusions():
    texts, labels = topical(600, 14)
    shown = str(nk.evaluate(texts, [f"\x1b[{one}m" for one in labels], folds=2, compare=False))
    assert "predicted" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["a"] * 300, {}, "at least two classes"),
        (["a"] * 297 + ["b"] * 3, {}, "5 folds: 'b' has 3; use 3 folds"),
        (["a"] * 299 + ["b"], {"folds": 2}, "'b' has 1; add texts"),
        (["a"] * 296 + ["b"] * 4, {"held_out": 0.2}, "20% held out: 'b' has 4"),
        (LABELS, {"held_out": 20}, "between 0 and 1"),
        (LABELS, {"folds": 1}, "at least 2"),
        (LABELS, {"folds": 2, "held_out": 0.2}, "pass one"),
        (LABELS, {"test": (["text"], ["0"])}, "the label '0'"),
    ],
)
def test_mistakes(labels, options, message):
    with pytest.raises(nk.InputError, match=message):
        nk.evaluate(TEXTS, labels, **options)


def test_sentiment_is_vaders_for_each_text():
    texts = ["I love it :)", "It isn't good", "Tuesday", "", "I love it :)"]
    found = nk.sentiment(text.replace("'", "’") or None for text in texts)
    peer = SentimentIntensityAnalyzer().polarity_scores
    assert found["polarity"].to_list() == [peer(text)["compound"] for text in texts]
    assert found["sentiment"].str.head(3).to_list() == ["pos", "neg", "neu", "neu", "pos"]
    assert nk.sentiment(texts, neutral=0.5)["sentiment"][1] == "neutral"
    assert nk.sentiment([]).schema == found.schema


def test_a_long_text_has_the_mean_of_its_pieces():
    text = "good " * 600 + "thing " * 2000 + "bad " * 200
    assert nk.sentiment([text])["polarity"][0] == pytest.approx(0.5, abs=0.01)
