import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ngramkit as nk
from oracles import PRETOKENIZED, assert_proper, counter, parse_arpa, train_small, zipf_lines

corpus = st.lists(
    st.lists(st.sampled_from("aaabbcdef"), max_size=7), min_size=1, max_size=10
).filter(any)
orders = st.integers(1, 4)


def ngrams_of(lists, order):
    return list(counter([["<s>", *tokens, "</s>"] for tokens in lists], range(1, order + 1)))


@given(corpus, orders, corpus, orders)
def test_a_mixture_has_the_weighted_mean_of_each_listed_ngram(first, n, second, m):
    models = train_small(first, n), train_small(second, m, smoothing="witten-bell")
    mixed = nk.LanguageModel.mix(models, [3, 1])
    listed = ngrams_of(first, n) + ngrams_of(second, m)
    assert sum(mixed.info()["ngrams"]) == len({*listed, ("<unk>",)})
    for *context, word in listed:
        one, other = (lm.prob(word, context) if word in lm else 0 for lm in models)
        assert mixed.prob(word, context) == approx(0.75 * one + 0.25 * other, rel=1e-4)
    assert_proper(mixed, [*listed[::4], ("z",)])


def test_fitted_weights_find_the_share_of_each_source(manual, tmp_path):
    others = [line for line in zipf_lines(1200, 300) if line]
    nk.LanguageModel.train(manual[0], 3, tokenizer=PRETOKENIZED).to_arpa(tmp_path / "a.arpa")
    models = nk.load(tmp_path / "a.arpa"), train_small(others[100:], 2, tokenizer=PRETOKENIZED)
    held_out = manual[1] + others[:100]
    mixed = nk.LanguageModel.mix(models, held_out=held_out)
    tokens = [len(" ".join(part).split()) + len(part) for part in (manual[1], held_out)]
    assert mixed.info()["weights"][0] == approx(tokens[0] / tokens[1], abs=0.02)
    assert mixed.perplexity(held_out) < nk.LanguageModel.mix(models).perplexity(held_out)


@given(corpus, orders, st.integers(0, 30), st.sampled_from(["kneser-ney", "katz", "add-k"]))
def test_a_pruned_model_fits_its_size_and_sums_to_one(lists, order, longer, smoothing):
    lm = train_small(lists, order, smoothing=smoothing)
    size = lm.info()["ngrams"][0] + longer
    pruned = lm.prune(size=size)
    assert sum(pruned.info()["ngrams"]) == min(size, sum(lm.info()["ngrams"]))
    assert_proper(pruned, [*ngrams_of(lists, order)[::3], ("z",)])


def test_the_threshold_is_on_each_ngrams_relative_entropy(tmp_path):
    lists = [line.split() for line in zipf_lines(60, 12)]
    lm, threshold = train_small(lists, 2, smoothing="witten-bell"), 2e-4
    lm.prune(threshold).to_arpa(tmp_path / "m.arpa")
    kept = {ngram for ngram in parse_arpa((tmp_path / "m.arpa").read_text()) if len(ngram) == 2}

    bigrams, unigrams, expected = set(ngrams_of(lists, 2)), lm.distribution(), set()
    for first, second in (ngram for ngram in bigrams if len(ngram) == 2):
        before = lm.distribution([first])
        unseen = [word for word in before if (first, word) not in bigrams or word == second]
        weight = sum(map(before.get, unseen)) / sum(map(unigrams.get, unseen))
        entropy = sum(before[w] * math.log(before[w] / (weight * unigrams[w])) for w in unseen)
        if math.expm1(unigrams.get(first, unigrams["</s>"]) * entropy) > threshold:
            expected.add((first, second))
    assert kept == expected
    assert 10 < len(kept) < lm.info()["ngrams"][1] - 10


@pytest.mark.parametrize("name", ["irstlm_animal_lm-3_gram.arpa", "sphinx_turtle.lm"])
def test_models_that_did_not_sum_to_one_do_afterwards(data, name):
    lm = nk.load(data / "arpa" / name)
    for result in lm.prune(1e-9), nk.LanguageModel.mix([lm, lm]):
        assert_proper(result, [(), "<s>", *lm.vocabulary[:20], f"<s> {lm.vocabulary[0]}"])


def test_pruning_real_text_to_a_size(model, manual):
    full = sum(model.info()["ngrams"])
    halved = model.prune(size=full // 2)
    assert 0.99 * (full // 2) < sum(halved.info()["ngrams"]) <= full // 2
    assert halved.perplexity(manual[1]) < 1.3 * model.perplexity(manual[1])
    assert model.prune(size=full).score_batch(manual[1]) == approx(
        model.score_batch(manual[1]), rel=1e-3
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda lm: lm.prune(), "a threshold above 0"),
        (lambda lm: lm.prune(size=3), "unigrams"),
        (lambda lm: lm.mix([lm, lm], [1]), "each of the 2 models"),
        (lambda lm: lm.mix([lm], [1], held_out=["a"]), "either"),
        (lambda lm: lm.train(["a"], 2, "stupid-backoff").prune(1e-7), "no probabilities"),
    ],
)
def test_mistakes(model, mistake, message):
    with pytest.raises(nk.InputError, match=message):
        mistake(model)


def test_models_whose_tokens_differ_are_not_mixed_by_default(manual):
    words, stems = (
        nk.LanguageModel.train(manual[0], 1, "witten-bell", tokenizer=nk.Tokenizer(stem=stem))
        for stem in (False, True)
    )
    with pytest.raises(nk.InputError, match="differ in stem"):
        nk.LanguageModel.mix([words, stems])
    assert nk.LanguageModel.mix([words, stems], tokenizer=stems.tokenizer).tokenizer.stem
