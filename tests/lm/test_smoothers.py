import math
from collections import Counter

import nltk.lm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.lm.preprocessing import padded_everygram_pipeline
from pytest import approx

import ngramkit as nk
from oracles import PRETOKENIZED, Textbook, assert_proper, counter, train_small, zipf_lines

PROPER = ["mle", "add-k", "interpolated", "witten-bell", "absolute", "katz", "kneser-ney"]

sentence = st.lists(st.sampled_from([*"aaabbcdef", "<unk>"]), max_size=7)
corpus = st.lists(sentence, min_size=1, max_size=12).filter(any)
orders = st.integers(1, 4)


# From "a b" and "a c": a and </s> stand twice among 6 tokens, b and c once, and V is 5.
@pytest.mark.parametrize(
    ("smoothing", "options", "b_after_a", "a_after_a"),
    [
        ("mle", {}, 1 / 2, 0),
        ("laplace", {}, (1 + 1) / (2 + 5), 1 / (2 + 5)),
        ("add-k", {"k": 0.1}, 1.1 / 2.5, 0.1 / 2.5),
        ("interpolated", {"lambdas": [0.5, 0.3, 0.2]}, 0.5 / 2 + 0.3 / 6 + 0.04, 0.3 / 3 + 0.04),
        ("witten-bell", {}, (1 + 2 * 0.18) / 4, 2 * 0.28 / 4),  # (1 + 4/5) / 10 and (2 + 4/5) / 10
        ("absolute", {"discount": 0.5}, 0.25 + 0.5 * 0.15, 0.5 * 19 / 60),
        ("katz", {}, 0.25, 0.5 * (1.5 / 6) / (1 - 2 * 0.5 / 6)),
        ("stupid-backoff", {}, 1 / 2, 0.4 * 2 / 6),
    ],
)
def test_values_worked_out_on_paper(smoothing, options, b_after_a, a_after_a):
    lm = train_small(["a b", "a c"], 2, smoothing=smoothing, **options)
    assert (lm.prob("b", "a"), lm.prob("a", "a")) == approx((b_after_a, a_after_a))


def test_eighty_twenty_is_one_call():
    lm = nk.LanguageModel.train(["a b", "a c"], 1, "interpolated", lambdas=[0.8, 0.2])
    assert (lm.prob("a"), lm.prob("z")) == approx((0.8 / 3 + 0.2 / 5, 0.2 / 5))


@pytest.mark.parametrize("smoothing", [*PROPER[:-1], "stupid-backoff"])
@given(corpus, orders, sentence)
def test_scores_follow_the_formulas(smoothing, lists, order, held_out):
    options = {"k": 0.5} if smoothing == "add-k" else {}
    lm, oracle = train_small(lists, order, smoothing=smoothing, **options), Textbook(lists, order)
    if any(found != [0.5] for found in lm.info().get("discounts", [])):
        return
    for tokens in lists[0], held_out:
        expected = oracle.probs(smoothing, tokens)
        assert [step.probability for step in lm.explain(tokens)] == approx(expected, rel=1e-4)
        assert 10 ** lm.score(tokens) == approx(math.prod(expected), rel=1e-4)
        assert min(expected) > 0 or smoothing == "mle"


@pytest.mark.parametrize("smoothing", PROPER)
@given(corpus, orders, st.sampled_from([0, (0, 1), 1]))
def test_every_context_sums_to_one(smoothing, lists, order, prune):
    prune = 0 if order == 1 else prune
    lm = train_small(lists, order, smoothing=smoothing, prune=prune)
    seen = counter([["<s>", *tokens] for tokens in lists], range(1, order))
    assert_proper(lm, [*list(seen)[::3], (), ("z",), ("a", "z", "a")])


def test_katz_discounts_by_good_turing():
    lines = zipf_lines(1500, 3000)
    lm = train_small(lines, 2, smoothing="katz", tokenizer=PRETOKENIZED)
    oracle = Textbook(map(str.split, lines), 2)
    n = Counter(count for ngram, count in oracle.counts.items() if len(ngram) == 2)
    reliable = len(lm.info()["discounts"][1]) - 1
    a = (reliable + 1) * n[reliable + 1] / n[1]
    for word, r in oracle.after["w1",].items():
        d = ((r + 1) * n[r + 1] / (r * n[r]) - a) / (1 - a) if r <= reliable else 1
        assert lm.prob(word, "w1") == approx(d * r / oracle.after["w1",].total(), rel=1e-5)
    assert reliable > 1
    assert_proper(lm, ["w1", "w20", "<s>"])


@pytest.mark.parametrize("smoothing", ["mle", "add-k", "witten-bell", "absolute", "stupid-backoff"])
def test_nltk_agrees_where_the_definitions_do(smoothing):
    lists = [line.split() for line in zipf_lines(200, 30) if line]
    peers = {
        "mle": nltk.lm.MLE,
        "add-k": nltk.lm.Laplace,
        "witten-bell": nltk.lm.WittenBellInterpolated,
        "absolute": nltk.lm.AbsoluteDiscountingInterpolated,
        "stupid-backoff": nltk.lm.StupidBackoff,
    }
    lm, peer = nk.LanguageModel.train(lists, 3, smoothing), peers[smoothing](order=3)
    peer.fit(*padded_everygram_pipeline(3, lists))
    # NLTK counts <s> as a word, and leaves unigrams unsmoothed: it is given ours for both.
    peer.vocab = nltk.lm.Vocabulary([*lm.vocabulary, "</s>"])
    if hasattr(peer, "estimator"):
        peer.estimator.unigram_score = lm.prob
    for first, second, word in counter(lists, [3]):
        ours = lm.prob(word, [first, second])
        assert ours == approx(peer.unmasked_score(word, (first, second)), rel=1e-4)


def test_fitted_weights_beat_their_neighbours(manual):
    def train(**options):
        return nk.LanguageModel.train(
            manual[0], 3, "interpolated", tokenizer=PRETOKENIZED, **options
        )

    fitted = train(held_out=manual[1])
    best, lambdas = fitted.perplexity(manual[1]), fitted.info()["lambdas"]
    assert train(lambdas=lambdas).perplexity(manual[1]) == approx(best)
    for raised in range(4):
        for factor in 0.8, 1.25:
            other = [weight * factor ** (at == raised) for at, weight in enumerate(lambdas)]
            assert train(lambdas=[w / sum(other) for w in other]).perplexity(manual[1]) > best


@pytest.mark.parametrize("smoothing", [*PROPER[1:], "stupid-backoff"])
def test_saved_models_score_the_same(tmp_path, manual, smoothing):
    lm = train_small(manual[0][:300], 3, smoothing=smoothing, tokenizer=PRETOKENIZED)
    for name in ["m.ngk"] if smoothing == "stupid-backoff" else ["m.ngk", "m.arpa"]:
        lm.save(tmp_path / name)
        loaded = nk.load(tmp_path / name)
        assert loaded.score_batch(manual[1]) == approx(list(map(lm.score, manual[1])))
        assert all(map(math.isfinite, loaded.score_batch(manual[1])))


def test_remarks_on_figures_that_mean_little():
    with pytest.warns(nk.DataWarning, match="compares with none"):
        nk.LanguageModel.train(["a b"], 2, "stupid-backoff").perplexity(["a"])
    with pytest.warns(nk.DataWarning, match="only after 2 tokens"):
        nk.LanguageModel.train(["a b"], 3, "add-k").complete("a")


def test_arpa_says_what_it_cannot_express(tmp_path, kenlm):
    with pytest.raises(nk.InputError, match="ARPA cannot express stupid-backoff"):
        nk.LanguageModel.train(["a b"], 2, "stupid-backoff").to_arpa(tmp_path / "m.arpa")
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(nk.DataWarning, match="probability of zero"):
        nk.LanguageModel.train(["a b", "a c"], 2, "mle").to_arpa(tmp_path / "m.arpa")
    assert kenlm.Model(str(tmp_path / "m.arpa")).score("a b") == approx(math.log10(0.5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"smoothing": "good-turing"}, "choose from mle, add-k"),
        ({"k": 1}, "k is for the smoothing add-k"),
        ({"smoothing": "add-k", "k": 0}, "above 0"),
        ({"smoothing": "absolute", "discount": 1}, "below 1"),
        ({"smoothing": "interpolated", "lambdas": [1]}, "3 weights that sum to 1"),
        ({"smoothing": "interpolated", "lambdas": [0.5, 0.5]}, "uniform one must be above 0"),
        ({"smoothing": "interpolated", "held_out": []}, "no held-out text"),
        ({"held_out": ["a"]}, "held_out fits the lambdas"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(nk.InputError, match=message):
        nk.LanguageModel.train(["a b"], 2, **options)


def test_comparing_orders_and_smoothers(manual, tmp_path):
    held_out = [*manual[1], "zzz " * 200]
    with pytest.warns(nk.DataWarning, match="favours smoothers"):
        frame = nk.compare(iter(manual[0]), iter(held_out), (1, 3), tokenizer=PRETOKENIZED)
    assert frame.select("smoothing", "order").rows() == [(s, n) for s in PROPER for n in (1, 2, 3)]
    best = nk.LanguageModel.train(manual[0], 3, tokenizer=PRETOKENIZED).perplexity(held_out)
    assert frame["perplexity"][-1] == approx(best)
    lines = nk.plot(frame, tmp_path / "orders.svg").axes[0].lines
    assert (lines[0].get_label(), lines[-1].get_ydata()[-1]) == ("mle (infinite)", approx(best))
