"""What the vectorizers do beyond scikit-learn's, and their place among its tools."""

import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import bm25s
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction import text as theirs
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import ngramkit as nk
from ngramkit.features.columns import Columns
from ngramkit.sklearn import Bm25Vectorizer, CountVectorizer, TfidfVectorizer

TEXTS = ["Profit rose. Sales fell.", "The profit rose again", "", "Sales of the café fell again"]


def same(one, other):
    return one.shape == other.shape and (one != other).nnz == 0


def by_commas(text):
    return text.split(",")


@pytest.mark.parametrize("kind", [CountVectorizer, TfidfVectorizer])
def test_the_parameters_are_scikit_learns_and_threads(kind):
    assert kind().get_params() == getattr(theirs, kind.__name__)().get_params() | {"threads": None}
    assert repr(clone(kind(min_df=2, threads=1))) == f"{kind.__name__}(min_df=2, threads=1)"
    with pytest.raises(TypeError, match="min_count"):
        kind(min_count=2)


def test_a_grid_search_scores_alike(manual):
    lines = manual[0][:600]
    grid = {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)], "tfidfvectorizer__min_df": [1, 3]}
    searches = (
        GridSearchCV(make_pipeline(kind(), MultinomialNB()), grid, cv=2)
        for kind in (TfidfVectorizer, theirs.TfidfVectorizer)
    )
    own, peer = (one.fit(lines, ["the" in line for line in lines]) for one in searches)
    np.testing.assert_allclose(*(one.cv_results_["mean_test_score"] for one in (own, peer)))


def test_columns_files_and_token_lists_are_documents(saved):
    vectorizer = CountVectorizer(ngram_range=(1, 2))
    expected, gaps = vectorizer.fit_transform(TEXTS), [text or None for text in TEXTS]
    lists = [theirs.CountVectorizer().build_analyzer()(text) for text in TEXTS]
    for texts in (
        pd.Series(gaps),
        pl.Series(gaps),
        gaps,
        np.array(TEXTS),
        np.array(TEXTS)[:, None],
        dict.fromkeys(TEXTS),
        lists,
        saved("\n".join(TEXTS)),
    ):
        assert same(clone(vectorizer).fit_transform(texts), expected)
    table = ColumnTransformer([("words", vectorizer, "text")], sparse_threshold=1)
    assert same(table.fit_transform(pd.DataFrame({"text": TEXTS})), expected)
    assert table.get_feature_names_out()[0] == "words__again"
    letters = CountVectorizer(analyzer="char").fit(saved("ab\r\nba\r\n"))
    assert letters.get_feature_names_out().tolist() == ["a", "b"]


def test_no_name_is_made_until_one_is_asked_for(monkeypatch):
    monkeypatch.delattr(Columns, "names")
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2).fit(TEXTS)
    assert pickle.loads(pickle.dumps(vectorizer)).transform(TEXTS).shape == (4, 7)
    with pytest.raises(AttributeError):
        vectorizer.get_feature_names_out()


@pytest.mark.parametrize(
    "tokenizer",
    [
        nk.Tokenizer(),
        nk.Tokenizer(stem=True, trim=True),
        nk.Tokenizer(unit="letters"),
        nk.Tokenizer(lowercase=False),
    ],
)
def test_a_tokenizer_gives_the_ngrams_that_it_counts(tokenizer):
    vectorizer = CountVectorizer(tokenizer=tokenizer, ngram_range=(1, 3))
    matrix, names = vectorizer.fit_transform(TEXTS), vectorizer.get_feature_names_out().tolist()
    assert names == sorted(names)
    for text, row in zip(TEXTS, matrix, strict=True):
        expected = Counter(map(tokenizer.joiner.join, nk.ngrams(text, (1, 3), tokenizer=tokenizer)))
        assert {
            names[column]: n for column, n in zip(row.indices, row.data, strict=True)
        } == expected
        assert Counter(vectorizer.build_analyzer()(text)) == expected
    assert same(vectorizer.transform(TEXTS), matrix)
    assert same(clone(vectorizer).set_params(vocabulary=names).transform(TEXTS), matrix)


def test_stop_words_and_accents_add_to_a_tokenizer():
    vectorizer = CountVectorizer(
        tokenizer=nk.Tokenizer(), stop_words="english", strip_accents="ascii"
    )
    assert [*vectorizer.fit(TEXTS[3:]).vocabulary_] == ["cafe", "fell", "sales"]


@pytest.mark.parametrize(
    "vectorizer",
    [
        TfidfVectorizer(ngram_range=(1, 2), max_features=6),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 5), max_df=0.99),
        TfidfVectorizer(tokenizer=by_commas, token_pattern=None, ngram_range=(1, 2)),
        TfidfVectorizer(vocabulary=["bb", "aa", "zz"]),
        Bm25Vectorizer(),
    ],
)
@given(st.lists(st.lists(st.lists(st.sampled_from(["aa", "bb", "c", ",", " "])).map("".join))))
def test_partial_fit_gives_what_one_fit_gives(vectorizer, parts):
    parts = [*parts, ["aa,bb", "cc"]]
    everything, stepwise = [text for part in parts for text in part], clone(vectorizer)
    for part in parts:
        stepwise.partial_fit(part)
    whole = clone(vectorizer).fit(everything)
    assert stepwise.vocabulary_ == whole.vocabulary_
    assert same(stepwise.transform(everything), whole.transform(everything))


def test_partial_fit_goes_on_after_fit_or_says_why_not(tmp_path):
    whole = TfidfVectorizer(min_df=2).fit(TEXTS)
    assert len(TfidfVectorizer().fit(TEXTS[:1]).partial_fit(TEXTS[1:]).idf_) == 8
    TfidfVectorizer(min_df=2).partial_fit(TEXTS[:2]).save(tmp_path / "half.ngk")
    resumed = nk.load(tmp_path / "half.ngk").partial_fit(TEXTS[2:])
    assert same(resumed.transform(TEXTS), whole.transform(TEXTS))
    with pytest.raises(nk.InputError, match="use partial_fit from the first"):
        whole.partial_fit(TEXTS)


def test_bm25_scores_as_bm25s_does(manual):
    lists, queries = (
        [line.split() for line in manual[0][:800]],
        [["the", "class", "the"], ["zzz", "list"]],
    )
    peer = bm25s.BM25(k1=1.2, b=0.6, method="lucene")
    peer.index(lists, show_progress=False)
    vectorizer = Bm25Vectorizer(k1=1.2, b=0.6)
    scores = vectorizer.fit_transform(lists) @ vectorizer.transform_queries(queries).T
    np.testing.assert_allclose(scores.T.toarray(), [*map(peer.get_scores, queries)], rtol=1e-5)
    known, padded = vectorizer.transform([["class"], ["class", "zzz", "zzz"]]).data
    assert padded < known  # Unknown words make a text longer too.
    with pytest.raises(nk.InputError, match="b one from 0 to 1"):
        Bm25Vectorizer(b=2).fit(lists)


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(ngram_range=(1, 2), stop_words=["the"], dtype=np.int32),
        TfidfVectorizer(analyzer="char", ngram_range=(1, 3), max_features=20, dtype=np.float32),
        TfidfVectorizer(vocabulary={"rose": 1, "fell": 0}, use_idf=False),
        Bm25Vectorizer(tokenizer=nk.Tokenizer(stem=True), k1=2.0),
    ],
)
def test_saving_and_pickling(vectorizer, tmp_path):
    texts = TEXTS + ["\ud83d"] * (vectorizer.tokenizer is None)
    assert pickle.loads(pickle.dumps(vectorizer)).get_params() == vectorizer.get_params()
    matrix = vectorizer.fit_transform(texts)
    vectorizer.transform(texts)
    vectorizer.save(tmp_path / "saved.ngk")
    for copy in nk.load(tmp_path / "saved.ngk"), pickle.loads(pickle.dumps(vectorizer)):
        assert (type(copy), copy.get_params()) == (type(vectorizer), vectorizer.get_params())
        assert copy.vocabulary_ == vectorizer.vocabulary_
        assert same(copy.transform(texts), matrix)


def test_a_file_holds_no_function(tmp_path):
    vectorizer = CountVectorizer(tokenizer=by_commas, token_pattern=None).fit(["a b,c"])
    vectorizer.save(tmp_path / "saved.ngk")
    loaded = nk.load(tmp_path / "saved.ngk")
    with pytest.raises(nk.InputError, match=r"set_params\(tokenizer="):
        loaded.transform(["c"])
    assert loaded.set_params(tokenizer=by_commas).transform(["c"]).toarray().tolist() == [[0, 1]]


def test_a_subclass_is_saved_as_its_base_unless_it_has_steps_of_its_own(tmp_path):
    class Pairs(CountVectorizer):
        def __init__(self, most=2):
            super().__init__(ngram_range=(1, most))
            self.most = most

        def fit_transform(self, raw_documents, y=None):
            return super().fit_transform([*raw_documents, "extra"])

    vectorizer = Pairs().fit(TEXTS)
    vectorizer.save(tmp_path / "saved.ngk")
    assert "extra" in vectorizer.vocabulary_
    assert same(nk.load(tmp_path / "saved.ngk").transform(TEXTS), vectorizer.transform(TEXTS))
    Pairs.build_tokenizer = lambda self: str.split
    with pytest.raises(nk.InputError, match="pickle it"):
        vectorizer.save(tmp_path / "saved.ngk")


@pytest.mark.parametrize("pattern", [r"\w+", "[a-z]+"])
def test_given_tokens_may_hold_spaces(pattern):
    lists = [["new york", "is"], ["new", "york"]]
    vectorizer = CountVectorizer(ngram_range=(1, 2), token_pattern=pattern)
    assert vectorizer.fit_transform(iter(lists)).toarray().tolist() == [
        [1, 0, 1, 1, 0],
        [0, 1, 1, 0, 1],
    ]
    assert CountVectorizer(vocabulary=["new york"]).transform(lists).sum() == 1


def test_threads_may_share_one_right_after_partial_fit(manual):
    lines = manual[0][:300]
    expected = TfidfVectorizer().fit(lines).transform(lines[:2])
    for _ in range(10):
        vectorizer = TfidfVectorizer().partial_fit(lines[:250]).partial_fit(lines[250:])
        with ThreadPoolExecutor(4) as pool:
            assert all(
                same(one, expected) for one in pool.map(vectorizer.transform, [lines[:2]] * 8)
            )
