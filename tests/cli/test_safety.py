"""Defaults must not lose what users have."""

import json
import os
from pathlib import Path

import pytest

import ngramkit as nk

pytestmark = pytest.mark.filterwarnings("ignore:the text is too small")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("id,text,label\n7,helo there,a\n8,,a\n9,good day,b\n")


def test_a_splitters_model_is_not_written_over(mistake):
    Path("sp.model").write_text("pieces")
    assert "also an input" in mistake("lm train t.csv --splitter sp.model -o sp.model")


def test_a_read_only_file_is_not_replaced(ngramkit, monkeypatch):
    Path("out.csv").write_text("mine")
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "out.csv")  # for root
    assert "read-only" in ngramkit("count t.csv -o out.csv", 2).err
    assert Path("out.csv").read_text() == "mine"


def test_names_that_promise_something_else(mistake):
    assert "standard output" in mistake("classify train t.csv -o -")
    assert "plain text" in mistake("phrases t.csv --join -o joined.csv.gz")


@pytest.mark.parametrize("command", ["lm score m.ngk", "spell"])
def test_results_can_be_joined_back_to_their_rows(ngramkit, command):
    nk.LanguageModel.train(nk.read("t.csv"), 2).save("m.ngk")
    rows = json.loads(ngramkit(f"{command} t.csv --keep id --format json").out)
    assert [(row["row"], row["id"]) for row in rows] == [(2, "7"), (4, "9")]


def test_a_missing_weight_counts_once():
    model = nk.LanguageModel.train(["a", "b", "c"], 1, "mle", weights=[2, None, float("nan")])
    assert model.prob("a") == pytest.approx(2 * model.prob("b")) == 2 * model.prob("c")


def test_a_saved_splitter_is_not_swapped_for_none():
    nk.count(["a b"], tokenizer=nk.Tokenizer(split=str.split)).save("c.ngk")
    with pytest.raises(nk.InputError, match="splitter back"):
        nk.load("c.ngk", tokenizer=nk.Tokenizer())


def test_json_by_columns_keeps_the_rows_that_its_first_column_lacks():
    Path("t.json").write_text('{"label": {"0": "a"}, "text": {"0": "one text", "1": "another"}}')
    assert list(nk.read("t.json")) == ["one text", "another"]
