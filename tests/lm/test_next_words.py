from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ngramkit as nk
from oracles import train_small, zipf_lines

words = st.sampled_from(["a", "a", "ab", "abc", "b", "b", "ba", "c", "é", "<unk>"])
corpus = st.lists(st.lists(words, max_size=7), min_size=1, max_size=12).filter(any)
smoothings = st.sampled_from(["kneser-ney", "katz", "mle", "add-k", "stupid-backoff"])


@pytest.mark.filterwarnings("ignore:add-k ranks")
@given(
    corpus,
    st.integers(1, 4),
    smoothings,
    st.lists(words, max_size=4),
    st.integers(0, 9),
    st.sampled_from(["", "a", "ab"]),
)
def test_completion_equals_a_brute_force_ranking(lists, order, smoothing, context, k, prefix):
    lm = train_small(lists, order, smoothing=smoothing)
    probs = {word: lm.prob(word, context) for word in [*lm.vocabulary, "<unk>", "</s>"]}
    assert lm.distribution(context) == approx(probs, rel=1e-4)
    possible = [w for w in lm.vocabulary if probs[w] > 0 and w.startswith(prefix)]
    found = lm.complete(context, k, prefix=prefix)
    assert [p for _, p in found] == approx(
        sorted(map(probs.get, possible), reverse=True)[:k], rel=1e-4
    )
    assert dict(found) == approx({word: probs[word] for word, _ in found}, rel=1e-4)
    assert found == sorted(found, key=lambda pair: (-pair[1], pair[0]))
    assert len({word for word, _ in found}.intersection(possible)) == len(found)


def test_completion_on_real_text(model, manual):
    for line in manual[1][:40]:
        context = line.split()[:5]
        probs = model.distribution(context)
        ranked = sorted(model.vocabulary, key=lambda word: (-probs[word], word))
        assert [word for word, _ in model.complete(context, 30)] == ranked[:30]


def test_the_end_is_listed_only_on_request():
    lm = train_small(["Profit rose", "Profit rose", "Profit rose again"], 2)
    assert [lm.complete("rose", 1, end=end)[0][0] for end in (False, True)] == ["again", "</s>"]
    assert lm.complete("Profit", prefix="RO")[0][0] == "rose"


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz"])
@pytest.mark.parametrize(
    "how",
    [
        {},
        {"temperature": 0.5},
        {"temperature": 3},
        {"top_k": 4},
        {"top_p": 0.7},
        {"top_p": 0.99, "temperature": 2},
        {"top_k": 6, "top_p": 0.8, "temperature": 0.7},
    ],
)
def test_sampled_frequencies_fit_the_model(smoothing, how):
    lm = train_small(zipf_lines(150, 150), 3, smoothing=smoothing, min_count=2)
    probs = lm.distribution("<s> w1 w2")
    del probs["<unk>"]
    ranked = sorted(probs, key=lambda word: (-probs[word], word))[: how.get("top_k")]
    weights = {word: probs[word] ** (1 / how.get("temperature", 1)) for word in ranked}
    kept, enough = {}, how.get("top_p", 1) * sum(weights.values())
    for word in ranked:
        if sum(kept.values()) < enough:
            kept[word] = weights[word]

    draws = 6000
    texts = (lm.generate("w1 w2", seed=seed, max_tokens=1, **how) for seed in range(draws))
    seen = Counter([*text.split(), "</s>"][2] for text in texts)
    assert seen.keys() <= kept.keys()
    expected = {word: draws * weight / sum(kept.values()) for word, weight in kept.items()}
    chi_square = sum((seen[word] - mean) ** 2 / mean for word, mean in expected.items())
    assert chi_square < len(kept) + 5 * (2 * len(kept)) ** 0.5


def test_generation_is_seeded_and_safe_on_threads(model):
    texts = [model.generate("the", seed=seed, sentences=3) for seed in range(30)]
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda seed: model.generate("the", seed=seed, sentences=3), range(30)))
            == texts
        )
    assert len(set(texts)) == 30
    assert model.generate("the", temperature=1e-4, seed=0, max_tokens=3) == model.generate(
        "the", temperature=0, max_tokens=3
    )


def test_generated_text_is_readable():
    text = 'he said "it costs $5 (or more)", a well-known fact! 你好。'
    lm = train_small(
        [text], 4, smoothing="mle", tokenizer=nk.Tokenizer(punctuation=True, split_sentences=False)
    )
    assert lm.generate() == text
    assert lm.generate("He  SAID ") == "He  SAID" + text[7:]


def test_a_finished_prompt_gets_a_new_sentence():
    lm = train_small(["Prices rose at 10:30."], 3, smoothing="mle")
    assert lm.generate("Sales rose.", seed=np.int64(1)) == "Sales rose. prices rose at 10:30."


def test_unk_is_never_drawn_even_where_nothing_else_has_followed():
    lm = train_small(["a x", "a y", "b b"], 2, smoothing="mle", min_count=2)
    texts = [lm.generate("a", seed=seed) for seed in range(50)]
    assert set(" ".join(texts).split()) == {"a", "b"}


def test_the_chain_rule_is_shown():
    lm = train_small(["She ate fish", "He ate"], 2, smoothing="stupid-backoff")
    chain = lm.explain("She ate rice", bos=False, eos=False)
    assert str(chain).splitlines()[0] == "P(she) · P(ate | she) · P(rice | ate)"
    assert chain.to_frame().select("order", "known").rows() == [(1, True), (2, True), (1, False)]
    assert [step.probability for step in chain] == approx([1 / 7, 1, 0.4 * 0.4 / 7])
    assert lm.explain("She ate. He ate.").score == approx(lm.score("She ate. He ate."))


@pytest.mark.parametrize("how", [{"temperature": -1}, {"top_k": 0}, {"top_p": 0}, {"sentences": 0}])
def test_mistakes(model, how):
    with pytest.raises(nk.InputError, match=next(iter(how))):
        model.generate(**how)
