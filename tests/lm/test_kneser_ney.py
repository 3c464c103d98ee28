import math
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ngramkit as nk
from oracles import PRETOKENIZED, KneserNey, parse_arpa, train_small, zipf_lines

sentence = st.lists(st.sampled_from([*"aaabbcdefgh", "<unk>"]), max_size=9)
corpus = st.lists(sentence, min_size=1, max_size=25).filter(any)
thresholds = st.lists(st.sampled_from([0, 0, 0, 1, 2]), min_size=1, max_size=6).map(sorted)


def test_the_worked_model():
    with pytest.warns(nk.DataWarning, match="discounts of order 1, 2; using 0.5, 1 and 1.5"):
        lm = nk.LanguageModel.train(["a b", "a c"], order=2)
    assert [lm.prob(w) for w in ("<unk>", "a", "b", "c", "</s>")] == approx(
        [0.1, 0.2, 0.2, 0.2, 0.3]
    )
    assert lm.prob("a", context="<s>") == approx(0.6)
    assert lm.prob("b", context="a") == lm.prob("c", context="a") == approx(0.35)
    assert lm.prob("</s>", context="b") == approx(0.65)
    assert lm.prob("a", context="b") == approx(0.5 * 0.2)
    assert lm.score("a b") == approx(-0.864867, abs=1e-6)
    assert lm.perplexity(["a b"]) == approx(1.94218, abs=1e-5)
    assert lm.perplexity(["a z"]) == approx(4.80750, abs=1e-5)


@given(corpus, thresholds, st.lists(sentence, max_size=4))
def test_scores_follow_the_formulas(lists, prune, held_out):
    lm, oracle = train_small(lists, len(prune), prune=prune), KneserNey(lists, len(prune), prune)
    assert sum(lm.info()["ngrams"]) == len(oracle.kept)
    for tokens in lists[:3] + held_out:
        assert lm.score(tokens) == lm.score(" ".join(tokens)) == approx(oracle.score(tokens), 1e-5)


@given(corpus, thresholds)
def test_every_context_sums_to_one(lists, prune):
    lm, oracle = train_small(lists, len(prune), prune=prune), KneserNey(lists, len(prune), prune)
    for context in [*oracle.following, ("z",), ("a", "z", "a")]:
        assert sum(lm.prob(word, context) for word in oracle.words) == approx(1, abs=1e-5)


@pytest.mark.parametrize("texts", [["a"], ["a"] * 50, ["a a a a a a"], list("abcabcd")])
@pytest.mark.parametrize("order", [1, 2, 5, 32])
def test_tiny_corpora_train_and_give_finite_perplexity(texts, order):
    assert math.isfinite(train_small(texts, order).perplexity(["a a never a seen"]))


def test_the_model_does_not_depend_on_threads(tmp_path):
    lines = zipf_lines(60_000, 30_000)
    for threads in (1, 2, 5):
        train_small(lines, 4, prune=(0, 0, 1), threads=threads).save(tmp_path / str(threads))
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == 1


def test_written_markers_are_boundaries_only_around_a_line():
    def scores(lines):
        return train_small(lines, 3, tokenizer=PRETOKENIZED).score_batch(lines).tolist()

    assert scores(["<s> a b </s>", "<s> a", "b </s>", "<s> </s>"]) == scores(["a b", "a", "b", ""])
    assert scores(["a <s> b </s> c a"]) == scores(["a <unk> b <unk> c a"])


def test_markers_are_recognised_after_lowercasing():
    lowercasing = nk.Tokenizer(split="spaces")
    lm = train_small(["<S> A </S> b </S>", "a <UNK>"], 3, tokenizer=lowercasing)
    assert lm.score("a b") == train_small([["a", "<unk>", "b"], ["a", "<unk>"]], 3).score("a b")


@pytest.mark.parametrize(("order", "expected"), [(2, 185.7), (3, 148.3), (5, 141.2)])
def test_penn_treebank(data, order, expected):
    lm = nk.LanguageModel.train(data / "ptb/ptb.train.txt", order, tokenizer=PRETOKENIZED)
    assert lm.perplexity(data / "ptb/ptb.test.txt") == approx(expected, abs=0.05)


def run_lmplz(lmplz, text, arpa, *flags):
    command = [lmplz, "-S", "500M", "-T", arpa.parent, "--text", text, "--arpa", arpa, *flags]
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize("prune", [[0], [0, 0, 0], [0, 0, 1, 2], [1, 1, 2], [0] * 6])
def test_every_number_equals_lmplz(lmplz, manual, tmp_path, prune):
    text = tmp_path / "text"
    text.write_text("\n".join([*manual[0][:50], "", *manual[0][50:], ""]), "utf-8")
    flags = ["-o", str(len(prune)), "--discount_fallback", "--prune", *map(str, prune)]
    run_lmplz(lmplz, text, tmp_path / "theirs", *flags)
    train_small(text, len(prune), prune=prune, tokenizer=PRETOKENIZED).to_arpa(tmp_path / "ours")
    ours, theirs = (parse_arpa((tmp_path / name).read_text("utf-8")) for name in ("ours", "theirs"))
    assert ours.keys() == theirs.keys()
    # lmplz can put one n-gram an order into the wrong bin of its discount statistics.
    np.testing.assert_allclose([ours[ngram] for ngram in theirs], list(theirs.values()), atol=5e-3)


def test_the_dictionary_corpus_against_kenlm(lmplz, kenlm, dictionary, tmp_path):
    theirs, ours = tmp_path / "theirs.arpa", tmp_path / "ours.arpa"
    run_lmplz(lmplz, dictionary.train, theirs, "-o", "5")
    lm = nk.LanguageModel.train(dictionary.train, 5, tokenizer=PRETOKENIZED)
    lm.to_arpa(ours)
    with theirs.open("rb") as expected, ours.open("rb") as written:
        assert [next(written) for _ in range(7)] == [next(expected) for _ in range(7)]

    lines = list(nk.read(dictionary.test))
    scores, result = lm.score_batch(lines), lm.evaluate(lines)
    for arpa in (theirs, ours):
        reference = kenlm.Model(str(arpa))
        by_kenlm = [sum(p for p, _, _ in reference.full_scores(line)) for line in lines]
        assert result.perplexity == approx(10 ** (-sum(by_kenlm) / result.tokens), rel=1e-6)
        np.testing.assert_allclose(scores, by_kenlm, rtol=1e-5)
        np.testing.assert_allclose(nk.load(arpa).score_batch(lines), by_kenlm, rtol=1e-6)
        arpa.unlink()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "from 1 to 32"),
        ({"order": 33}, "from 1 to 32"),
        ({"smoothing": "magic"}, "unknown smoothing"),
        ({"prune": (1, 0)}, "must not fall"),
        ({"prune": -1}, "0 or more"),
        ({"order": 2, "prune": (0, 0, 1)}, "3 counts for 2 orders"),
        ({"texts": []}, "no words"),
        ({"texts": ["", None, " "], "tokenizer": PRETOKENIZED}, "no words"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(nk.InputError, match=message):
        nk.LanguageModel.train(**{"texts": ["a b"], **options})
