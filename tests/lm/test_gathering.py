import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ngramkit as nk
from oracles import PRETOKENIZED, assert_proper, train_small

sentence = st.lists(st.sampled_from("aaabbcdefg"), min_size=1, max_size=7)
corpus = st.lists(sentence, min_size=1, max_size=12)
smoothings = st.sampled_from(["kneser-ney", "katz", "add-k"])


def assert_same(one, other, lists):
    assert one.info() == other.info()
    for tokens in [*lists, ["b", "z", "a", "a"]]:
        assert one.score(tokens) == approx(other.score(tokens), abs=1e-4)


@given(
    st.lists(st.tuples(sentence, st.integers(0, 3))),
    st.integers(1, 4),
    smoothings,
    st.integers(1, 3),
)
def test_a_weight_of_three_is_three_copies(pairs, order, smoothing, min_count):
    lists, weights = zip((["a", "b"], 1), *pairs, strict=True)
    copies = [tokens for tokens, weight in zip(lists, weights, strict=True) for _ in range(weight)]
    options = {"smoothing": smoothing, "min_count": min_count}
    assert_same(
        train_small(lists, order, weights=weights, **options),
        train_small(copies, order, **options),
        lists,
    )


@given(corpus, st.integers(1, 5), smoothings, st.integers(1, 2))
def test_counts_give_the_model_of_their_texts(lists, order, smoothing, min_count):
    counts = nk.count(lists[::2], (1, 5)) + nk.count(lists[1::2], (1, 5))
    options = {"smoothing": smoothing, "min_count": min_count}
    assert_same(train_small(counts, order, **options), train_small(lists, order, **options), lists)


@given(corpus, st.integers(1, 3), st.integers(1, 4))
def test_rare_words_become_unk(lists, order, min_count):
    counts = Counter(token for tokens in lists for token in tokens)
    replaced = [[t if counts[t] >= min_count else "<unk>" for t in tokens] for tokens in lists]
    assert_same(train_small(lists, order, min_count=min_count), train_small(replaced, order), lists)


def test_a_capped_vocabulary_has_the_most_frequent_words(manual):
    lm = train_small(manual[0], 3, max_words=50, tokenizer=PRETOKENIZED)
    assert set(lm.vocabulary) == set(dict(Counter(" ".join(manual[0]).split()).most_common(50)))
    assert_proper(lm, ["the", "of the", "<unk>"])


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "add-k", "witten-bell"])
def test_a_fixed_vocabulary_may_hold_unseen_words(smoothing):
    lm = train_small(
        ["The cat sat", "The dog sat"], 2, smoothing=smoothing, vocabulary=["The", "cat", "owl"]
    )
    assert lm.vocabulary == ["the", "cat", "owl"]
    assert 0 < lm.prob("owl", "the") < lm.prob("cat", "the")
    assert_proper(lm, ["the", "owl", "dog", ()])


def test_a_fixed_vocabulary_is_cleaned_like_the_text():
    stems = train_small(
        ["The companies"], 2, vocabulary=["company"], tokenizer=nk.Tokenizer(stem=True)
    )
    letters = train_small(["a b"], 2, vocabulary=[*"a "], tokenizer=nk.Tokenizer(unit="characters"))
    assert (stems.vocabulary, letters.vocabulary) == (["compani"], ["a", "␣"])


def test_a_character_model(manual):
    lm = train_small(manual[0], 5, tokenizer=nk.Tokenizer(unit="characters"))
    assert lm.complete("the functio", 1)[0][0] == "n"
    assert math.isfinite(lm.perplexity(["ünseen çharacters"]))
    assert lm.generate("the functio", temperature=0, max_tokens=2) == "the function"


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["a"], {"weights": [0.5]}, "whole numbers"),
        (["a"], {"weights": [1, 2]}, "2 values for 1 texts"),
        (["a"], {"weights": [1e10]}, "over 4 billion"),
        (["a"], {"weights": [0]}, "no words"),
        (["a"], {"max_words": 0}, "at least 1"),
        (["a"], {"min_count": 2, "vocabulary": ["a"]}, "pass one"),
        (lambda: nk.count(["a b"], 2), {}, r"counts of n=\(1, 2\)"),
        (lambda: nk.count([["<s>", "a"]], (1, 2)), {}, "hold <s>"),
        (lambda: nk.count(["a b"], (1, 2)), {"weights": [1]}, "no texts"),
    ],
)
def test_mistakes(texts, options, message):
    with pytest.raises(nk.InputError, match=message):
        train_small(texts() if callable(texts) else texts, 2, **options)
