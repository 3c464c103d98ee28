"""The stand-ins against scikit-learn itself."""

import io
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context, get_config
from sklearn.feature_extraction import text as theirs

from ngramkit import sklearn as ours

AWKWARD = [
    *["the", "The", "and", "of", "a", "ab", "abc", "ab_1", "I", "<unk>", "<s>", "don't", "3.5"],
    *["ΟΔΟΣ", "Σ", "aΣ.", "İstanbul", "ẞ", "ǅ", "café", "cafe\u0301", "½", "ﬁn", "ﷺ", "℡", "한글"],
    *["नमस्ते", "中文", "😀", "\ud83d", "\0", "\x1f", "\x85", "\u2003", "\xa0", "\n", "\r\n", "\t"],
    *["abcdefghijklmnopq", "abcdefghijklmnopr", " ", " ", " ", "  ", ", "],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=14).flatmap(
    lambda parts: st.sampled_from([" ".join(parts), "".join(parts)])
)
documents = st.lists(texts, min_size=1, max_size=7)
ranges = st.tuples(st.integers(1, 5), st.integers(0, 3)).map(lambda r: (r[0], r[0] + r[1]))
USUAL = {
    "analyzer": st.sampled_from(["word", "word", "char", "char_wb"]),
    "ngram_range": ranges | st.sampled_from([(1, 2), (1, 3), (2, 2)]),
    "lowercase": st.booleans(),
    "strip_accents": st.sampled_from([None, "ascii", "unicode"]),
    "stop_words": st.sampled_from([None, "english", ["ab", "café", "", "<unk>", "a"]]),
    "binary": st.booleans(),
}
LIMITS = {
    "min_df": st.sampled_from([1, 2, 0.3, 0.0]),
    "max_df": st.sampled_from([1.0, 0.7, 2]),
    "max_features": st.integers(1, 30),
}
CUSTOM = {
    "token_pattern": st.sampled_from([r"\w+", r"\b\w\w+\b", r"\S+", r"[a-z ]+", r"(\w*)\W", r".."]),
    "tokenizer": st.sampled_from([None, str.split, re.compile(",| ").split]),
    "preprocessor": st.sampled_from([None, str.upper]),
    "strip_accents": st.sampled_from([None, str.swapcase, "unicode"]),
    "ngram_range": st.sampled_from([(1, 1), (1, 2), (2, 3), (0, 1), (1, 40)]),
}
WEIGHTS = {
    "norm": st.sampled_from([None, "l1", "l2"]),
    "use_idf": st.booleans(),
    "smooth_idf": st.booleans(),
    "sublinear_tf": st.booleans(),
    "dtype": st.sampled_from([np.float32, np.float64, np.int64]),
}


def drawn(*groups):
    return st.fixed_dictionaries({}, optional={k: v for own in groups for k, v in own.items()})


def assert_same_matrix(own, expected):
    assert (type(own), own.shape, own.dtype) == (type(expected), expected.shape, expected.dtype)
    own.check_format(full_check=True)
    assert own.has_canonical_format
    assert own.nnz == expected.nnz
    tolerance = 1e-5 if own.dtype == np.float32 else 1e-12
    np.testing.assert_allclose(own.toarray(), expected.toarray(), rtol=tolerance)


def assert_alike(name, parameters, train, test):
    own, peer = getattr(ours, name)(**parameters), getattr(theirs, name)(**parameters)
    with warnings.catch_warnings(action="ignore"):
        try:
            expected = peer.fit_transform(train)
        except ValueError as error:
            with pytest.raises(ValueError, match=re.escape(str(error)[:30])):
                own.fit_transform(train)
            return
        assert_same_matrix(own.fit_transform(iter(train)), expected)
        if np.isfinite(getattr(peer, "idf_", 0)).all():
            assert_same_matrix(own.transform(iter(test)), peer.transform(test))
    assert own.get_feature_names_out().tolist() == peer.get_feature_names_out().tolist()
    assert (own.vocabulary_, own.fixed_vocabulary_) == (peer.vocabulary_, peer.fixed_vocabulary_)
    assert hasattr(own, "idf_") == hasattr(peer, "idf_")
    if hasattr(peer, "idf_"):
        np.testing.assert_array_equal(own.idf_, peer.idf_, strict=True)


@settings(max_examples=400)
@given(
    drawn(USUAL, LIMITS, {"dtype": st.sampled_from([np.int32, bool, float])}), documents, documents
)
def test_counts(parameters, train, test):
    assert_alike("CountVectorizer", parameters, train, test + train)


@settings(max_examples=200)
@given(drawn(USUAL, LIMITS, WEIGHTS), documents, documents)
def test_tf_idf(parameters, train, test):
    assert_alike("TfidfVectorizer", parameters, train, test + train)


@settings(max_examples=300)
@given(drawn(USUAL, LIMITS, CUSTOM), documents, documents)
def test_patterns_and_functions(parameters, train, test):
    assert_alike("CountVectorizer", parameters, train, test + train)


@settings(max_examples=150)
@given(drawn(USUAL) | drawn(USUAL, CUSTOM), documents, st.data())
def test_a_given_vocabulary(parameters, train, data):
    with warnings.catch_warnings(action="ignore"):
        analyze = theirs.CountVectorizer(**parameters | {"ngram_range": (1, 4)}).build_analyzer()
    terms = [term for text in train for term in analyze(text)] + AWKWARD + [""]
    listed = data.draw(st.lists(st.sampled_from(terms), min_size=1, unique=True))
    assert_alike("TfidfVectorizer", parameters | {"vocabulary": listed}, train, train)


def test_every_character_is_folded_and_split_alike():
    codes = [
        *range(0x3400),
        *range(0xA000, 0xB000),
        *range(0xD7F0, 0xD810),
        *range(0xF900, 0x20000),
    ]
    lines = ["x".join(map(chr, codes[at : at + 500])) for at in range(0, len(codes), 500)]
    for accents in None, "ascii", "unicode":
        for analyzer in "word", "char_wb":
            own, peer = (
                one.CountVectorizer(analyzer=analyzer, strip_accents=accents)
                for one in (ours, theirs)
            )
            assert (own.fit_transform(lines) != peer.fit_transform(lines)).nnz == 0
            assert own.vocabulary_ == peer.vocabulary_


@pytest.mark.parametrize(
    "parameters",
    [
        {"ngram_range": (1, 3), "stop_words": "english", "max_features": 5000},
        {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2, "sublinear_tf": True},
        {"analyzer": "char", "ngram_range": (3, 3)},
    ],
)
def test_many_batches_and_one_long_text(parameters, manual):
    lines = [*manual[0], " ".join(manual[0]), *manual[0][::-1]]
    own, peer = ours.TfidfVectorizer(**parameters), theirs.TfidfVectorizer(**parameters)
    expected, matrix = peer.fit_transform(lines), own.fit_transform(lines)
    assert abs(matrix - expected).max() < 1e-12
    assert own.get_feature_names_out().tolist() == peer.get_feature_names_out().tolist()
    assert (own.set_params(threads=1).transform(lines) != matrix).nnz == 0


@pytest.mark.parametrize(
    "analyzer",
    [
        lambda text: zip(text.split(), text.split()[1:], strict=False),
        lambda text: np.array([*map(len, text.split())]),
        lambda text: text.split(" "),
    ],
)
def test_an_analyzer_may_give_tuples_numbers_and_empty_strings(analyzer):
    train = ["a bb  a bb", "cccccccccc a bb"]
    assert_alike("CountVectorizer", {"analyzer": analyzer}, train, ["a bb ddd", ""])


@pytest.mark.parametrize("parameters", [{}, {"tokenizer": lambda text: text.split(",")}])
def test_bytes_files_and_names(parameters, saved):
    parameters = parameters | {"encoding": "latin-1", "ngram_range": (1, 2)}
    contents = ["café au lait,noir".encode("latin-1"), b"noir,noir"]
    assert_alike("CountVectorizer", parameters, [contents[0], "mixed in"], contents)
    paths = [saved(content, f"{number}.txt") for number, content in enumerate(contents)]
    assert_alike("CountVectorizer", parameters | {"input": "filename"}, paths, paths)
    with warnings.catch_warnings(action="ignore"):
        own, peer = (one.CountVectorizer(input="file", **parameters) for one in (ours, theirs))
        assert_same_matrix(*(one.fit_transform(map(io.BytesIO, contents)) for one in (own, peer)))


@pytest.mark.parametrize("method", ["build_analyzer", "build_tokenizer", "build_preprocessor"])
def test_a_subclass_may_replace_a_step(method):
    def subclass(base):
        def build(self):
            step = getattr(base, method)(self)
            return lambda text: step(text[3:])

        return type("Clipped", (base,), {method: build})(ngram_range=(1, 2))

    own, peer = subclass(ours.TfidfVectorizer), subclass(theirs.TfidfVectorizer)
    train = ["Profit rose fast", "Sales rose"]
    assert_same_matrix(own.fit_transform(train), peer.fit_transform(train))
    assert "fit rose" in own.vocabulary_


def test_changes_after_fitting_take_effect_alike():
    train = ["profit rose fast", "sales rose"]
    pair = [one.CountVectorizer(ngram_range=(1, 2)).fit(train) for one in (ours, theirs)]
    changes = [
        lambda one: one.set_params(stop_words=["rose"]),
        lambda one: one.set_params(stop_words=None, ngram_range=(2, 2)),
        lambda one: one.vocabulary_.update({"fast sales": len(one.vocabulary_)}),
        lambda one: one.set_params(ngram_range=(1, 2), stop_words=["fast"]),
        lambda one: one.stop_words.append("sales"),
        lambda one: one.vocabulary_.update(gain=one.vocabulary_.pop("profit")),
        lambda one: one.vocabulary_.setdefault("profit", one.vocabulary_["rose"]),
        lambda one: setattr(one, "vocabulary_", {"rose fast": 1, "profit rose": 0}),
    ]
    for change in changes:
        for one in pair:
            change(one)
        assert_same_matrix(*(one.transform([" ".join(train)]) for one in pair))


def test_idf_may_be_given_and_changed():
    pair = [one.TfidfVectorizer(vocabulary=["up", "down"]) for one in (ours, theirs)]
    for one in pair:
        one.idf_ = np.array([1.0, 2.0])
        one.idf_[0] *= 5
    assert_same_matrix(*(one.transform(["up down down"]) for one in pair))
    with pytest.raises(ValueError, match="idf length = 1"):
        pair[0].idf_ = [1.0]


@pytest.mark.skipif("sparse_interface" not in get_config(), reason="scikit-learn is too old")
def test_the_sparse_interface_is_followed():
    with config_context(sparse_interface="sparray"):
        assert_alike("TfidfVectorizer", {}, ["profit rose", "sales"], ["profit"])


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
@pytest.mark.parametrize(
    "misuse",
    [
        lambda make: make().fit("one string"),
        lambda make: make().transform(["not fitted"]),
        lambda make: make().get_feature_names_out(),
        lambda make: make().fit([]),
        lambda make: make(ngram_range=(2, 1)).fit(["some text"]),
        lambda make: make(analyzer="words").fit(["some text"]),
        lambda make: make(min_df=-1).fit(["some text"]),
        lambda make: make(vocabulary=["a", "a"]).fit(["some text"]),
        lambda make: make(token_pattern="(a)(b)").fit(["some text"]),
        lambda make: make().fit([b"\xff"]),
    ],
)
def test_misuse_raises_the_same_error(name, misuse):
    with pytest.raises(ValueError) as expected:  # noqa: PT011
        misuse(getattr(theirs, name))
    with pytest.raises(expected.type):
        misuse(getattr(ours, name))
