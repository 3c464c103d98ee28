import math
import pickle

import numpy as np
import pytest
from gensim.models.phrases import Phrases as Gensim
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import ngramkit as nk
from ngramkit.sklearn import CountVectorizer

sentences = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "d", "of", "the"]), max_size=15), min_size=1
)
VARIED = [f"before{n} new york city after{n}" for n in range(10)]
EVERYTHING = {"min_count": 1, "threshold": -math.inf, "max_words": 2, "connector_words": ()}


def scores_of(phrases):
    return dict(phrases.top(None).select("phrase", "score").rows())


def assert_as_gensim(train, test, **settings):
    ours, peer = nk.Phrases(max_words=2, **settings).fit(train), Gensim(train, **settings)
    expected = {name.replace("_", " "): score for name, score in peer.export_phrases().items()}
    assert scores_of(ours) == pytest.approx(expected)
    assert ours.transform(test) == [peer[tokens] for tokens in test]
    assert ours.fit_transform(train) == [peer[tokens] for tokens in train]


@settings(max_examples=200)
@given(
    sentences,
    sentences,
    st.sampled_from(
        [("default", 0.0101), ("default", 0.5101), ("npmi", -0.2101), ("npmi", 0.1101)]
    ),
    st.integers(1, 3),
    st.sampled_from([(), ("of", "the")]),
)
def test_pairs_are_gensims(train, test, scoring, min_count, connectors):
    settings = {"scoring": scoring[0], "threshold": scoring[1], "connector_words": connectors}
    assert_as_gensim(train, [*test, ["new", "a", "b"]], min_count=min_count, **settings)


def test_on_real_text_in_many_batches(manual):
    train, test = ([line.replace("_", "").split() for line in own] for own in manual)
    settings = {"scoring": "default", "threshold": 10, "connector_words": ["of", "the", "a"]}
    assert_as_gensim(train * 5, test, min_count=12, **settings)


@pytest.mark.parametrize(
    ("scoring", "measure"),
    [("pmi", "pmi"), ("log-likelihood", "likelihood_ratio"), ("t-score", "student_t")],
)
def test_scores_are_nltks(scoring, measure, manual):
    lists = [line.split() for line in manual[0][:500]]
    scored = BigramCollocationFinder.from_documents(lists).score_ngrams(
        getattr(BigramAssocMeasures, measure)
    )
    found = nk.Phrases(scoring=scoring, **EVERYTHING).fit(lists)
    assert scores_of(found) == pytest.approx({" ".join(pair): s for pair, s in scored}, abs=1e-6)


def test_the_log_likelihood_ratio_worked_on_paper():
    lists = [["a", "b"]] * 2 + [["a"], ["b"]] * 2 + [["c"]] * 12
    assert scores_of(nk.Phrases(scoring="llr", **EVERYTHING).fit(lists)) == pytest.approx(
        {"a b": 2.414274}
    )


def test_words_that_shun_each_other_are_no_phrase():
    lists = [["a", "b"]] + [["a", "x"], ["y", "b"]] * 50
    found = nk.Phrases(scoring="log-likelihood", **EVERYTHING | {"threshold": 5}).fit(lists)
    assert set(scores_of(found)) == {"a x", "y b"}


@given(sentences, st.integers(2, 5))
def test_npmi_is_bounded_and_joining_loses_no_word(lists, most):
    phrases = nk.Phrases(**EVERYTHING | {"max_words": most, "connector_words": ["of"]})
    joined = phrases.fit_transform(lists)
    assert phrases.top(None)["score"].is_between(-1, 1).all()
    assert [[word for token in own for word in token.split("_")] for own in joined] == lists
    assert all(
        len([w for w in token.split("_") if w != "of"]) <= most for own in joined for token in own
    )
    assert phrases.transform(lists) == joined
    assert b"".join(phrases.lines(lists)).decode().splitlines() == [*map(" ".join, joined)]


def test_three_words_in_one_fit_also_after_saving(tmp_path):
    phrases = nk.Phrases().fit(VARIED)
    phrases.save(tmp_path / "phrases.ngk")
    for one in phrases, nk.load(tmp_path / "phrases.ngk"), pickle.loads(pickle.dumps(phrases)):
        assert one.top().rows() == [("new york city", 3, 10, 1.0)]
        texts = ["I love New York City!", None, "New. York city"]
        assert one.transform(texts) == [["i", "love", "new_york_city"], [], ["new", "york_city"]]


@pytest.mark.parametrize(
    ("tokenizer", "text", "phrase"),
    [
        (None, "The Bank of England was", "bank of england"),
        (nk.Tokenizer(lowercase=False), "The Bank Of England", "Bank Of England"),
        (nk.Tokenizer(stem="porter"), "was rising because falling was", "rise becaus fall"),
        (nk.Tokenizer(language="de"), "die Bank von England", "bank von england"),
        (nk.Tokenizer(punctuation=True), "red, new york - old", "new york"),
    ],
)
def test_stop_words_connect_and_punctuation_parts(tokenizer, text, phrase):
    assert [*scores_of(nk.Phrases(tokenizer=tokenizer).fit([text] * 5))] == [phrase]


def test_it_feeds_other_features():
    pipeline = clone(make_pipeline(nk.Phrases(), CountVectorizer())).set_params(
        phrases__delimiter="-"
    )
    pipeline.fit(VARIED)
    assert pipeline.transform(["new york city"]).sum() == 1
    assert "new-york-city" in pipeline[-1].vocabulary_
    assert nk.count(nk.Phrases().fit_transform(VARIED))["new_york_city"] == 10


@pytest.mark.parametrize(
    "texts", [[], [""], ["one"], ["of the"] * 9, ["x " + "of " * 40 + "y"] * 9]
)
def test_there_may_be_none(texts, tmp_path):
    nk.Phrases().fit(texts).save(tmp_path / "none.ngk")
    loaded = nk.load(tmp_path / "none.ngk")
    assert loaded.top().is_empty()
    assert loaded.transform(texts) == [text.split() for text in texts]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scoring": "dice"}, "choose from npmi"),
        ({"threshold": 10}, "NPMI is at most 1"),
        ({"threshold": np.nan}, "must be a number"),
        ({"max_words": 1}, "at least 2"),
        ({"connector_words": "of"}, "a list of words"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises((nk.InputError, TypeError), match=message):
        nk.Phrases(**settings).fit(VARIED)
    with pytest.raises(nk.InputError, match="call fit first"):
        nk.Phrases(**settings).transform(VARIED)


def test_no_phrase_crosses_a_comma_but_numbers_keep_theirs():
    texts = [f"w{n} price, quality (service) x{n} Hong Kong y{n}" for n in range(6)]
    phrases = nk.Phrases().fit(texts)
    assert phrases.top()["phrase"].to_list() == ["hong kong"]
    assert phrases.transform(["Mr Hong, Kong—Hong Kong: 100,000"]) == [
        ["mr", "hong", "kong", "hong_kong", "100,000"]
    ]


def test_the_unknown_word_is_a_word_as_in_gensim():
    lists = [[f"a{n}", "<unk>", "corp", f"b{n}"] for n in range(6)]
    assert nk.Phrases().fit(lists).transform([["<unk>", "corp", "new"]]) == [["<unk>_corp", "new"]]
