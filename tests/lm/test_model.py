import math
import multiprocessing
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ngramkit as nk
from oracles import PRETOKENIZED, train_small

NEWS = ["Profit rose. Sales fell.", "Profit rose again, they said.", "Café sales rose."]


@pytest.fixture(scope="module")
def news():
    return train_small(NEWS, 3)


def test_by_default_a_model_lowercases_and_keeps_punctuation(news):
    assert news.tokenizer == nk.Tokenizer(punctuation=True)
    assert news.score("PROFIT rose.") == news.score(["profit", "rose", "."])
    assert news.score("Profit rose. Sales fell.") == approx(
        news.score("Profit rose.") + news.score("Sales fell.")
    )
    assert "CAFE\u0301" in news
    assert "loss" not in news
    assert "<unk>" not in news


def test_a_model_of_token_lists_reads_strings_as_pretokenized():
    lm = train_small([["The", "U.S."]], 2)
    assert lm.score("The U.S.") == lm.score(["The", "U.S."])


def test_blank_lines_change_nothing_by_default(news):
    assert train_small(["", *NEWS, " ", None], 3).evaluate(["", *NEWS]) == news.evaluate(NEWS)


@pytest.mark.filterwarnings("ignore:.*unknown to the model")
@given(
    st.lists(
        st.lists(st.sampled_from(["Profit", " ", "rose", ". ", "\n", "É", "<s>"])).map("".join)
    ),
    st.sampled_from([PRETOKENIZED, nk.Tokenizer(), nk.Tokenizer(split_sentences=False)]),
    st.booleans(),
    st.booleans(),
)
def test_score_batch_equals_score(news, texts, tokenizer, bos, eos):
    lm = news.with_tokenizer(tokenizer)
    one_by_one = [lm.score(text, bos=bos, eos=eos) for text in texts]
    assert lm.score_batch(texts, bos=bos, eos=eos).tolist() == one_by_one


@pytest.mark.parametrize("size", [255, 256, 257, 4095, 4096, 4097, 50_000])
def test_long_sentences_follow_the_chain_rule(size):
    lm = train_small([list("abcabdabcd" * 3)], 4)
    tokens = (list("abc") * size)[:size]
    chain = [lm.prob(word, tokens[:at]) for at, word in enumerate(tokens[:6])]
    expected = sum(math.log10(chain[at if at < 3 else 3 + at % 3]) for at in range(size))
    assert lm.score(" ".join(tokens), bos=False, eos=False) == approx(expected, 1e-6)


@pytest.mark.parametrize("size", [8191, 8192, 8193])
def test_the_densest_short_text(model, size):
    assert model.score("\n" * size) == approx(size * model.score(""))


def test_prob_reads_its_context_like_any_text(news):
    assert news.prob("Rose", "They said PROFIT") == news.prob("rose", ["they", "said", "profit"])
    assert news.prob("fell", "It rose. Sales") == news.prob("fell", ["<s>", "sales"])
    assert news.prob("fell", "<s> Sales") == news.prob("fell", ["<s>", "sales"])
    assert news.prob("zebra", "profit") == news.prob("<unk>", "profit") > 0
    assert news.prob("<s>") == 0
    assert news.prob("profit rose") == approx(news.prob("profit") * news.prob("rose", "profit"))
    with pytest.raises(nk.InputError, match="no token"):
        news.prob(" ")


def test_evaluate():
    result = train_small(["a b", "a c"], 2).evaluate(["a z", "a b"])
    known, unknown = 0.6 * 0.3 * 0.6 * 0.35 * 0.65, 0.05
    assert dict(result) == approx(
        {
            "perplexity": (known * unknown) ** (-1 / 6),
            "perplexity_known": known ** (-1 / 5),
            "cross_entropy": -math.log2(known * unknown) / 6,
            "log_likelihood": math.log10(known * unknown) / 6,
            "tokens": 6,
            "oov": 1,
        }
    )
    assert result.oov == result["oov"]


def test_nothing_to_evaluate(news):
    assert news.score_batch([]).shape == (0,)
    with pytest.raises(nk.InputError, match="no text to evaluate"):
        news.perplexity([])


@pytest.mark.parametrize("method", ["perplexity", "score_batch"])
def test_mostly_unknown_words_get_a_remark_at_the_users_line(model, method):
    with pytest.warns(nk.DataWarning, match="case or tokenization") as caught:
        getattr(model, method)(["THE VALUE OF a Name"])
    assert caught[0].filename == __file__


def test_threads_can_share_a_model(model, manual):
    lines = manual[1] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.score, lines)) == model.score_batch(lines).tolist()


@pytest.mark.parametrize(
    "method", sorted({"spawn", "fork"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_worker_process_gives_the_same_scores(model, manual, method, tmp_path):
    model.save(tmp_path / "model.ngk")
    lines = manual[0] * 5
    expected = model.score_batch(lines).tolist()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fork")
        with multiprocessing.get_context(method).Pool(1) as pool:
            for lm in model, nk.load(tmp_path / "model.ngk"):
                assert pool.apply_async(lm.score_batch, [lines]).get(120).tolist() == expected
