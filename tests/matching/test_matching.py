import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import ngramkit as nk
from matching_data import PAIRS, public_pair, share_right

names = st.lists(st.text("abc ", max_size=9).map(str.strip), max_size=25)


def cosines(left, right):
    """The whole matrix, by scikit-learn."""
    texts = [*dict.fromkeys(["", *left, *right, "x"][: None if not any(left + right) else -1])]
    peer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True).fit(texts)
    ours, theirs = (
        normalize(peer.transform([*one, ""]).multiply(peer.idf_**0.5)) for one in (left, right)
    )
    found = (ours @ theirs.T).toarray()[:-1, :-1]
    return np.where(
        np.equal.outer(np.array(left, object), np.array(right, object)) & (found > 0),
        1,
        found.clip(0, 0.9999),
    )


def assert_exact(left, right, k, least):
    expected, found = cosines(left, right), nk.match(left, right, k, min_similarity=least)
    assert found["left_index"].unique(maintain_order=True).to_list() == [*range(len(left))]
    for (row,), own in found.group_by("left_index"):
        best = [s for s in sorted(expected[row], reverse=True)[:k] if s > 0 and s >= least]
        np.testing.assert_allclose(own["similarity"], best or [0], atol=1e-5)
        places = own["right_index"].drop_nulls().to_list()
        np.testing.assert_allclose(expected[row, places], best, atol=1e-5)
        assert own["right"].drop_nulls().to_list() == [right[place] for place in places]
        assert len(set(places)) == len(places)


@given(
    names, names, st.sampled_from([1, 2, 5, 10**9]), st.sampled_from([0, 0.1234, 0.4321, 0.8765, 1])
)
def test_the_best_are_those_of_the_whole_matrix(left, right, k, least):
    assert_exact(left, right, k, least)


@pytest.mark.parametrize(("k", "least"), [(1, 0), (7, 0), (3, 0.35), (50, 0.6)])
def test_also_on_real_text(k, least, manual):
    lines = [
        " ".join(filter(str.isalpha, line.encode("ascii", "ignore").decode().split()[:9]))
        for line in manual[0]
    ]
    assert_exact(lines[:1200:2], lines[300:2000], k, least)


def test_only_equal_texts_score_one():
    found = nk.match(["gate a"], ["gate b", "Gate A", "a gate", "gate a"], k=4)
    assert found["right"].to_list() == ["gate a", "Gate A", "a gate", "gate b"]
    assert found["similarity"][0] == 1 > found["similarity"][1] > 0.9 > found["similarity"][3]
    assert nk.match(["pear"], ["pear"]).rows() == [("pear", "pear", 1.0, 0, 0)]


@given(st.lists(st.text(min_size=1).filter(lambda t: max(t.strip(), default="") > " "), min_size=1))
def test_any_text_matches_itself(texts):
    found = nk.match(texts, texts[::-1])
    assert [text.strip() for text in found["right"]] == [text.strip() for text in texts]
    assert (found["similarity"] == 1).all()


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Müller GmbH", "MULLER G.m.b.H."),
        ("PS-LX350", "pslx350"),
        ("Ｓｏｎｙ", "Sony"),
        ("cafe\u0301", "Café"),
        ("Ёлка", "елка"),
    ],
)
def test_case_accents_and_punctuation_do_not_count(left, right):
    assert nk.match([left], ["other", right])["similarity"].to_list() == [0.9999]


def test_short_names_in_other_scripts_and_cleaning():
    right = ["清华大学", "北京市", "서울대학교", "C#", "C++"]
    assert nk.match(["北京", "清華大學", "서울대", "c++ "], right)["right_index"].to_list() == [
        1,
        0,
        2,
        4,
    ]
    tokenizer = nk.Tokenizer(stop_words=["inc"])
    assert nk.match(["Acme Inc"], ["Bolt Inc", "Acme"], tokenizer=tokenizer)["similarity"][0] > 0.99


@given(names, names)
def test_one_to_one_leaves_no_pair_that_would_both_rather_switch(left, right):
    found, expected = nk.match(left, right[:8], one_to_one=True), cosines(left, right[:8])
    paired, theirs = found.drop_nulls("right_index"), np.zeros(len(right[:8]))
    assert paired["right_index"].is_unique().all()
    theirs[paired["right_index"]] = paired["similarity"]
    np.testing.assert_allclose(
        expected[paired["left_index"], paired["right_index"]], paired["similarity"], atol=1e-5
    )
    assert (expected <= np.maximum.outer(found["similarity"].to_numpy(), theirs) + 1e-5).all()


def test_one_to_one_goes_on_past_the_first_candidates():
    found = nk.match(["item"] * 300 + [None], [f"item {n}" for n in range(299)], one_to_one=True)
    assert sorted(found["right_index"][:299]) == [*range(299)]
    assert found["right"][299:].to_list() == [None, None]


@pytest.mark.parametrize("name", PAIRS)
def test_accuracy_on_public_data(name, data):
    left, right, truth = public_pair(data, name)
    assert (
        share_right(nk.match(left, right).select("left", "right").rows(), truth) >= PAIRS[name][1]
    )
    once = nk.match(left, right, one_to_one=True)
    assert share_right(once.select("left", "right").rows(), truth) >= 0.94


def test_keywords_are_sorted_into_topics():
    topics = {
        "shoes": ["shoes", "boots", "trainers"],
        "pets": "cat, dog food",
        "running": ["running shoes"],
    }
    expected = {
        "cheap winter Boot sale": "shoes",
        "food for dogs": "pets",
        "shoes for running": "running",
        "catalog": "other",
        "hot dog": "other",
        "": "other",
    }
    assert nk.match([*expected], topics)["right"].to_list() == [*expected.values()]
    assert nk.match(["cat in boots"], topics, k=3).select("right", "term").rows() == [
        ("shoes", "boots"),
        ("pets", "cat"),
    ]
    assert nk.match([], topics).is_empty()


@given(names, st.sampled_from([0.3123, 0.6123]))
def test_members_are_near_their_name_and_names_far_apart(texts, least):
    found, expected = nk.group(texts, min_similarity=least), cosines(texts, texts)
    assert found["text"].to_list() == texts
    assert found["group"].is_null().to_list() == [not text for text in texts]
    leaders = [texts.index(name) for name in found["group"].drop_nulls().unique()]
    assert (expected[np.ix_(leaders, leaders)] - np.eye(len(leaders)) < least).all()
    for row, (text, name, similarity, size) in enumerate(found.rows()):
        if text:
            assert similarity == pytest.approx(expected[row, texts.index(name)], abs=1e-5)
            assert similarity == pytest.approx(max(expected[row, leaders].max(), least), abs=1e-5)
            assert size == (found["group"] == name).sum()


def test_small_steps_do_not_chain():
    words = [f"{a}{b}{a}{b}word"[:4] for a, b in zip("abcdefghijkl", "mnopqrstuvwx", strict=True)]
    steps = [" ".join(words[at : at + 5]) for at in range(8)]
    groups = nk.group(steps)["group"]
    assert groups[0] != groups[-1]
    assert groups.n_unique() < len(steps)


def test_many_copies_and_many_near_copies():
    six = ["Acme Inc", "Bolt Ltd", "Cedar Group", "Delta Air", "Echo Labs", "Foxtrot"]
    found = nk.group(random.Random(0).sample(six * 10_000, 60_000))
    assert found["group"].to_list() == found["text"].to_list()
    assert (found["size"] == 10_000).all()
    assert (
        nk.group(["Acme Holdings", "Acme Holdngs", "Acme Holdings"])["group"][1] == "Acme Holdings"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "at least 1"),
        ({"min_similarity": 80}, "from 0 to 1"),
        ({"k": 2, "one_to_one": True}, "one match"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(nk.InputError, match=message):
        nk.match(["a"], ["b"], **options)
    with pytest.raises(TypeError, match="not one string"):
        nk.match("pear", ["pear"])


def test_a_term_fits_whole_words_only():
    topics = {"sport": ["sport"], "politics": ["election"], "office": ["microsoft office 365"]}
    texts = ["special report", "passport", "natural selection", "microsoft office chair", ""]
    found = nk.match([*texts, "Sports today", "365 Office by Microsoft"], topics)
    assert found["right"].to_list() == ["other"] * 5 + ["sport", "office"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("H&M", "H & M"),
        ("Black&Decker", "Black & Decker"),
        ("Coca-Cola", "Coca Cola"),
        ("Cola 1,5L", "cola 1.5l"),
        ("1,000", "1000"),
    ],
)
def test_spacing_and_marks_do_not_count(one, other):
    assert nk.match([one], [other])["similarity"][0] == 0.9999


def test_a_mark_between_digits_counts():
    assert nk.group(["Cola 1.5L", "Cola 15L"], min_similarity=0.8)["size"].to_list() == [1, 1]
