import csv
import io
import json

import pytest
from openpyxl import Workbook


@pytest.fixture(autouse=True)
def files(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("".join(f"w{n} Bank of England x{n}.\n" for n in range(6)), "news.txt")
    saved("id,name\n007,Acme Inc.\n008,\n009,Bolt Limited\n010,Qq\n", "ours.csv")
    saved("firm;code\nBolt Ltd;b\nACME Inc;a\n", "theirs.csv")
    saved("red boots\ncat toys\nweather\n", "keywords.txt")


def rows(result):
    return [tuple(row) for row in csv.reader(io.StringIO(result.out))]


def test_phrases_are_listed_joined_and_saved(ngramkit, mistake, saved):
    assert rows(ngramkit("phrases news.txt --format csv"))[1] == (
        "bank of england",
        "3",
        "6",
        "1.0",
    )
    assert ngramkit("phrases news.txt --join").out.startswith("w0 bank_of_england x0\nw1")
    assert "no phrase was found" in ngramkit("phrases news.txt --min-count 7").err
    ngramkit("phrases news.txt --connectors '' --max-words 2 --delimiter + -o p.ngk")
    saved("Bank of England\n\nnews\n", "new.txt")
    assert ngramkit("phrases new.txt --model p.ngk --join").out == "bank+of england\n\nnews\n"
    assert "--join" in mistake("phrases new.txt --model p.ngk")
    assert "also an input" in mistake("phrases new.txt --model p.ngk --join -o p.ngk")


def test_two_lists_are_joined(ngramkit, mistake):
    options = "--text name --right-text firm --keep id --right-keep code --one-to-one --format csv"
    header, *found = rows(ngramkit(f"match ours.csv theirs.csv {options}"))
    assert header == (
        "left row",
        "left id",
        "right row",
        "right code",
        "left",
        "right",
        "similarity",
    )
    assert [row[:4] for row in found] == [
        ("2", "007", "3", "a"),
        ("4", "009", "2", "b"),
        ("5", "010", "", ""),
    ]
    assert "two files" in mistake("match ours.csv")


@pytest.mark.parametrize(
    "content",
    [
        "Shoes: boots, sandals\n\nPets: cat\n",
        'topic,terms\r\nShoes,"boots, sandals"\r\nPets,cat\r\n',
        "Topic;Term\nShoes;sandals\nPets;cat\nshoes ;boots\n",
        [("Topic", "Term 1", "Term 2"), ("Shoes", "sandals", "boots"), ("Pets", "cat")],
    ],
)
def test_keywords_are_sorted_into_topics(content, ngramkit, saved):
    path = "topics.xlsx" if isinstance(content, list) else saved(content, "topics.csv")
    if isinstance(content, list):
        book = Workbook()
        for row in content:
            book.active.append(row)
        book.save(path)
    result = ngramkit(f"match keywords.txt --topics {path} --format csv")
    assert [row[1] for row in rows(result)] == ["topic", "Shoes", "Pets", "other"]
    assert "2 in all: Shoes, Pets" in result.err


def test_group(ngramkit, saved):
    saved("Bolt Ltd\nAcme Inc\nACME, Inc.\nAcme Inc\n", "names.txt")
    assert [row[1] for row in rows(ngramkit("group names.txt --format csv"))[1:]] == [
        "Bolt Ltd"
    ] + ["Acme Inc"] * 3
    assert rows(ngramkit("group names.txt --summary --format csv"))[1] == (
        "Acme Inc",
        "3",
        "ACME, Inc.",
    )


def test_topics(ngramkit, saved):
    saved("goal match team\nteam goal\nbank rate\nrate loan bank\nloan rate\n", "mixed.txt")
    assert "Topic 1: 3 texts" in ngramkit("topics mixed.txt -k 2").out
    assert json.loads(ngramkit("topics mixed.txt -k 2 --format json").out)[0]["terms"][0] == "rate"
    assert [
        row[0] for row in rows(ngramkit("topics mixed.txt -k 2 --documents --format csv"))[1:]
    ] == [*"22111"]
    assert rows(ngramkit("topics mixed.txt -k 2 --format csv"))[0][-1] == "typical"
