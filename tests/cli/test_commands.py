import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from pytest import approx

import ngramkit as nk


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("news.txt").write_text("Profit rose. Sales fell.\n\nProfit rose again.\n")
    Path("ab.txt").write_text("a b\na c\n")
    Path("empty.txt").touch()


def test_count_lists_the_top_of_each_order(ngramkit):
    assert ngramkit("count news.txt -n 1-2 --top 1").out.splitlines() == [
        "ngram        n  count",
        "profit       1      2",
        "profit rose  2      2",
    ]


@pytest.mark.parametrize(
    ("suffix", "parse"),
    [
        ("json", json.loads),
        ("jsonl", lambda text: map(json.loads, text.splitlines())),
        ("csv", lambda text: csv.DictReader(io.StringIO(text))),
        ("tsv", lambda text: csv.DictReader(io.StringIO(text), delimiter="\t")),
    ],
)
def test_formats(ngramkit, suffix, parse):
    printed = ngramkit(f"count news.txt ab.txt -n 2 --all --format {suffix}").out
    assert {row["ngram"]: int(row["count"]) for row in parse(printed)} == {
        "profit rose": 2, "rose again": 1, "sales fell": 1, "a b": 1, "a c": 1,
    }  # fmt: skip
    ngramkit(f"count news.txt ab.txt -n 2 --all -o out.{suffix}.gz")
    assert gzip.decompress(Path(f"out.{suffix}.gz").read_bytes()).decode() == printed
    assert list(parse(ngramkit(f"count empty.txt --format {suffix}").out)) == []


def test_counts_can_be_saved(ngramkit):
    ngramkit("count news.txt -n 2 -o counts.ngk")
    assert nk.load("counts.ngk")["profit rose"] == 2
    assert "not a model" in ngramkit("lm info counts.ngk", 2).err


def test_users_text_stays_text(ngramkit):
    Path("odd.txt").write_text("=1+2 @SUM(A1) -5 - \x1b[2J 中文 \u202eabc\n", "utf-8")
    rows = csv.DictReader(io.StringIO(ngramkit("count odd.txt --pretokenized --format csv").out))
    assert {"'=1+2", "'@SUM(A1)", "-5", "-"} < {row["ngram"] for row in rows}
    table = ngramkit("count odd.txt --pretokenized").out
    assert "\\x1b[2J    1" in table
    assert "\\u202eabc  1" in table
    assert "中文       1" in table


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "profit rose\nsales fell\nprofit rose again\n"),
        ("--keep-case --punctuation", "Profit rose .\nSales fell .\nProfit rose again .\n"),
        ("--no-sentences", "profit rose sales fell\nprofit rose again\n"),
        ("--pretokenized --lowercase", "profit rose. sales fell.\n\nprofit rose again.\n"),
    ],
)
def test_tokenize(ngramkit, options, expected):
    assert ngramkit(f"tokenize news.txt {options}").out == expected


@pytest.mark.parametrize("name", ["m.ngk", "m.arpa", "m.ARPA.gz"])
def test_train_score_perplexity_and_info(ngramkit, name):
    trained = ngramkit(f"lm train ab.txt -n 2 -o {name}")
    assert trained.out == ""
    assert "using 0.5, 1 and 1.5" in trained.err
    assert Path(name).read_bytes().startswith(b"\x89NGK") == name.endswith(".ngk")

    Path("test.txt").write_bytes(b"A b\r\n\r\n")
    assert json.loads(ngramkit(f"lm score {name} test.txt --format json").out) == [
        {"score": approx(-0.864867), "text": "A b"},
        {"score": approx(-0.823909), "text": ""},
    ]
    assert ngramkit(f"lm score {name} test.txt").out.splitlines()[1].split() == [
        "-0.8649",
        "A",
        "b",
    ]
    figures = json.loads(ngramkit(f"lm perplexity {name} test.txt --format json").out)
    assert figures == approx(dict(nk.load(name).evaluate(["a b"])))
    assert figures["perplexity"] == approx(1.94218, abs=1e-5)
    assert "1.9422" in ngramkit(f"lm perplexity {name} test.txt").out
    assert json.loads(ngramkit(f"lm info {name} --format json").out)["ngrams"] == [6, 5]
    assert (
        next(csv.DictReader(io.StringIO(ngramkit(f"lm info {name} --format csv").out)))["order"]
        == "2"
    )


def test_pruning_and_tokenizer_options_reach_the_model(ngramkit):
    ngramkit("lm train ab.txt -n 2 --prune 0,1 --pretokenized -o m.ngk")
    assert nk.load("m.ngk").info()["ngrams"] == [6, 1]
    Path("upper.txt").write_text("A B\n")
    assert "case or tokenization" in ngramkit("lm perplexity m.ngk upper.txt").err
    assert ngramkit("lm perplexity m.ngk upper.txt --lowercase").err == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("count missing.txt", "missing.txt: No such file"),
        ("lm info .", "not a folder"),
        ("count", "Missing argument"),
        ("count ab.txt -n two", "2 or 1-3"),
        ("count ab.txt -n 40", "from 1 to 32"),
        ("count ab.txt --top 3 --all", "exclude each other"),
        ("count ab.txt -o out.doc", "cannot write a .doc"),
        ("count ab.txt -o ./ab.txt", "also an input"),
        ("count ab.txt --encoding hex", "unknown encoding"),
        ("count ab.txt --pretokenized --no-punctuation", "keeps every token"),
        ("cuont ab.txt", "No such command"),
        ("lm train ab.txt", "Missing option"),
        ("lm train ab.txt -o nowhere/m.ngk", "folder does not exist"),
        ("lm train ab.txt -o m.ngk.gz", "name a .ngk"),
        ("lm train empty.txt -o m.ngk", "no words"),
        ("lm score ab.txt ab.txt", "nor an ARPA model"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(mistake, line, message):
    assert message in mistake(line)
