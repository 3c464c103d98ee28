import csv
import io
import json

import pytest

import ngramkit as nk

GOOD = [f"a {word} {thing}" for word in ("good", "great", "fine") for thing in ("film", "book")]
BAD = [f"a {word} {thing}" for word in ("bad", "awful", "poor") for thing in ("film", "book")]


@pytest.fixture(autouse=True)
def files(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("\n".join(GOOD), "good.txt")
    saved("\n".join(BAD), "bad.txt")
    saved("A great book\r\n\r\n=awful\r\n", "new.txt")
    saved("", "empty.txt")


def rows(result):
    return list(csv.DictReader(io.StringIO(result.out)))


def test_train_and_predict(ngramkit):
    assert "2 classes, from 12 texts" in ngramkit("classify train good.txt bad.txt -o c.ngk").err
    found = rows(
        ngramkit("classify predict c.ngk new.txt --neutral 0.1 --all --explain --format csv")
    )
    assert [row["label"] for row in found] == ["good", "neutral", "bad"]
    expected = nk.load("c.ngk").predict_proba(["A great book"])[0, 1]
    assert float(found[0]["probability good"]) == pytest.approx(expected)
    assert (found[0]["text"], found[2]["because"].split(", ")[0]) == ("A great book", "awful")
    assert (
        ngramkit("classify predict c.ngk empty.txt --format csv").out == "label,probability,text\n"
    )


def test_the_options_reach_the_classifier(ngramkit):
    ngramkit("classify train good.txt bad.txt -o c.ngk --method bayes -n 1-3 --words-only --stem")
    expected = nk.Classifier(
        "bayes", n=(1, 3), characters=False, tokenizer=nk.Tokenizer(punctuation=True, stem=True)
    )
    assert nk.load("c.ngk").get_params() == expected.get_params()


def test_language_models_give_perplexities(ngramkit):
    ngramkit("classify train good.txt bad.txt -o c.ngk --method language-model")
    first, blank, _ = rows(ngramkit("classify predict c.ngk new.txt --format csv"))
    assert float(first["perplexity good"]) < float(first["perplexity bad"])
    assert blank["perplexity good"] == ""


def test_evaluate(ngramkit):
    shown = ngramkit("classify evaluate good.txt bad.txt --folds 3").out
    for part in "12 texts; 3 folds", "macro-F1", "baseline  50.0%", "recall", "→ good", "words 1-3":
        assert part in shown
    found = json.loads(
        ngramkit("classify evaluate good.txt bad.txt --held-out 0.5 --format json").out
    )
    expected = nk.evaluate(nk.read("good.txt", "bad.txt"), held_out=0.5, compare=False)
    assert found["confusion"] == expected.confusion.tolist()


def test_mistakes(ngramkit, mistake):
    assert "label" in mistake("classify train good.txt -o c.ngk")
    assert "also an input" in mistake("classify train good.txt bad.txt -o bad.txt")
    assert "exclude each other" in mistake("classify evaluate good.txt --words-only --characters 3")
    ngramkit("lm train good.txt -n 1 --smoothing mle -o lm.ngk")
    assert "is no classifier" in mistake("classify predict lm.ngk new.txt")
    ngramkit("classify train good.txt bad.txt -o c.ngk")
    assert "holds a classifier" in mistake("lm score c.ngk new.txt")


def test_keywords_and_text_that_is_generated_from_them(ngramkit):
    ngramkit("lm train good.txt -n 2 --smoothing mle -o lm.ngk")
    found = rows(ngramkit("keywords good.txt -k 1 -n 1 --generate lm.ngk --seed 0 --format csv"))
    expected = [(str(number), text.split()[1]) for number, text in enumerate(GOOD, 1)]
    assert [(row["text"], row["keyword"]) for row in found] == expected
    assert all(row["generated"].lower().split()[0] == row["keyword"] for row in found)
    assert all(row["generated"].split()[1] in ("film", "book") for row in found)
    assert rows(ngramkit("keywords empty.txt --format csv")) == []


def test_sentiment(ngramkit):
    found = rows(ngramkit("sentiment new.txt --format csv"))
    assert [row["sentiment"] for row in found] == ["positive", "neutral", "negative"]
    assert found[2]["text"] == "'=awful"


@pytest.mark.parametrize("command", ["sentiment", "keywords -k 1", "classify predict c.ngk"])
def test_results_name_their_rows_and_keep_columns(command, ngramkit, saved):
    ngramkit("classify train good.txt bad.txt -o c.ngk")
    saved("id,review\n007,a really great film\n008,\n009,such an awful book\n", "new.csv")
    found = rows(ngramkit(f"{command} new.csv --keep id --format csv"))
    assert [(row["row"], row["id"]) for row in found] == [("2", "007"), ("4", "009")]
