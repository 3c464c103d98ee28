from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def table(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("text,label,Likes\nProfit rose,up,2\nSales rose,up,3\nProfit fell,down,4\n", "in.csv")


def test_it_prints_a_summary_and_writes_a_page(ngramkit):
    printed = ngramkit("analyze in.csv --sum likes").out
    assert "in.csv: 3 texts, 6 words, 2 labels\nTypical of “up”: rose, sales" in printed
    assert "Top words by Likes: profit (6), rose (5)" in printed
    assert printed.endswith("report.html\n")
    assert Path("report.html").read_text("utf-8").startswith("<!doctype html>")


def test_by_default_it_replaces_only_a_report(ngramkit, saved):
    saved("<p>mine</p>", "report.html")
    for _ in range(2):
        assert ngramkit("analyze in.csv").out.endswith("report-2.html\n")
    assert Path("report.html").read_text() == "<p>mine</p>"


def test_mistakes(mistake):
    assert "end the name out.csv in .html" in mistake("analyze in.csv -o out.csv")
    assert "about words" in mistake("analyze in.csv --unit characters")
