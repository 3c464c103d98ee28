import json
from pathlib import Path

import pytest
from pytest import approx

import ngramkit as nk


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, ngramkit):
    monkeypatch.chdir(tmp_path)
    Path("ab.txt").write_text("a b\na c\n")
    Path("cake.txt").write_text("It was a piece of cake.\nA piece of cake, please.\n" * 2)
    ngramkit("lm train ab.txt -n 2 -o ab.ngk")
    ngramkit("lm train cake.txt -n 3 -o cake.arpa")


@pytest.mark.parametrize(
    ("options", "b_after_a"),
    [
        ("ab.txt --smoothing add-k --k 0.1", 1.1 / 2.5),
        ("ab.txt --smoothing interpolated --lambdas 0.5,0.3,0.2", 0.34),
        ("ab.txt --smoothing interpolated --held-out ab.txt", 0.5),
        ("ab.txt --smoothing mle --max-words 1", 1),
        ("ab.txt --smoothing add-k --vocabulary cake.txt", 3 / 12),
        ("weighted.csv --smoothing mle --weights times", 0.75),
        ("counts.ngk", 0.35),
    ],
)
def test_training_options(ngramkit, options, b_after_a):
    Path("weighted.csv").write_text("text,times\na b,3\na c,1\n")
    ngramkit("count ab.txt -n 1-2 -o counts.ngk")
    ngramkit(f"lm train {options} -n 2 -o m.ngk")
    assert nk.load("m.ngk").prob("b", "a") == approx(b_after_a, abs=1e-3)


def test_explain_complete_and_generate(ngramkit):
    chain, factors, product = ngramkit("lm explain ab.ngk 'a b'").out.splitlines()[:3]
    assert (chain, factors) == ("P(a | <s>) · P(b | a) · P(</s> | b)", "= 0.6 · 0.35 · 0.65")
    assert product in ("= 0.136", "= 0.137")  # It is 0.1365, so the last bit decides.
    assert ngramkit("lm complete ab.ngk a -k 2 --format text").out == "b\t0.3500\nc\t0.3500\n"
    everything = json.loads(ngramkit("lm complete ab.ngk a --all --format json").out)
    assert sum(row["probability"] for row in everything) == approx(1)
    drawn = ngramkit("lm generate cake.arpa It --seed 3 --count 4 --temperature 2").out.splitlines()
    assert (len(drawn), drawn[0]) == (4, nk.load("cake.arpa").generate("It", seed=3, temperature=2))


def test_mix_prune_and_convert(ngramkit):
    assert "0.750, 0.250" in ngramkit("lm mix ab.ngk cake.arpa --weights 3,1 -o m.ngk").err
    assert "0.000, 1.000" in ngramkit("lm mix ab.ngk cake.arpa --held-out cake.txt -o n.ngk").err
    ngramkit("lm prune m.ngk --size 20 -o small.arpa.gz")
    ngramkit("lm convert small.arpa.gz small.ngk")
    assert 13 < sum(nk.load("small.ngk").info()["ngrams"]) <= 20
    assert nk.load("small.ngk").score("a b") == nk.load("small.arpa.gz").score("a b")


def test_compare(ngramkit):
    line = "lm compare ab.txt --held-out ab.txt -n 1-2 --smoothing mle,kneser-ney --plot p.svg"
    rows = json.loads(ngramkit(f"{line} --format json").out)
    assert [row["perplexity"] for row in rows[1::2]] == approx([2 ** (1 / 3), 1.94218], abs=1e-4)
    assert "kneser-ney" in Path("p.svg").read_text("utf-8")


def test_spell(ngramkit):
    Path("typed.txt").write_bytes(b"Helo, wrld!\r\n\r\na peace of cake\r\n")
    assert ngramkit("spell typed.txt").out == "Hello, world!\n\na peace of cake\n"
    rows = json.loads(ngramkit("spell typed.txt --model cake.arpa --format json").out)
    assert rows[2] == {"text": "a peace of cake", "corrected": "a piece of cake"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lm train ab.txt --smoothing stupid-backoff -o m.arpa", "ARPA cannot express"),
        ("lm train ab.txt --lambdas half -o m.ngk", "0.8,0.2"),
        ("lm train ab.txt --vocabulary cake.txt -o cake.txt", "also an input"),
        ("lm train ab.ngk -o m.ngk", "cannot be trained on a model"),
        ("lm mix ab.ngk cake.arpa -o ab.ngk", "also an input"),
        ("lm prune ab.ngk -o m.ngk", "a threshold above 0"),
        ("lm convert ab.ngk", "name one output"),
        ("lm generate ab.ngk --top-p 2", "top_p must be"),
        ("lmplz --text ab.txt", "-o/--order"),
        ("lmplz -o 2 --text ab.txt --intermediate x", "unrecognized"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(mistake, line, message):
    assert message in mistake(line)
