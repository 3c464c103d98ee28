import csv
import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import sentencepiece

import ngramkit as nk

TERMS = """Search terms report
Search term,Campaign,Clicks,Impr.,=Cost
new new shoes,Shoes,2,10,1.10
new hat,=Hats(),1,90,0.40
=cheap shoes,shoes ,"1,200","24,000",2.20
Total: Account,,"1,203","24,100",3.70
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("terms.csv").write_text(TERMS)
    Path("good.txt").write_text("The food was great\nThe great view\n")
    Path("bad.txt").write_text("The food was cold\n")


def test_the_top_of_each_label_and_order(ngramkit):
    assert ngramkit("count terms.csv -n 1-2 --by 2 --top 1 --plot top.svg").out.splitlines() == [
        "label    ngram        n  count  documents",
        "Shoes    new          1      2          1",
        "Shoes    cheap shoes  2      1          1",
        "=Hats()  hat          1      1          1",
        "=Hats()  new hat      2      1          1",
    ]
    assert ">cheap shoes<" in Path("top.svg").read_text("utf-8")


def test_sums_and_ratios(ngramkit):
    result = ngramkit("count terms.csv --sum =cost --ratio clicks/impr --top 2 --format text")
    assert result.out.splitlines() == [
        "shoes\t1\t2\t2\t3.30\t1202\t24010\t0.0501",
        "cheap\t1\t1\t1\t2.20\t1200\t24000\t0.0500",
    ]


def test_summed_columns_may_have_any_name_or_a_number(ngramkit):
    Path("odd.csv").write_text("text,n,count\nred shoes,1,100000\nred hats,0,200000\n")
    result = ngramkit("count odd.csv --sum n count --ratio 2/count --sort 3 --top 1 --format text")
    assert result.out == "red\t1\t2\t2\t1\t300000\t3.33e-06\n"


@pytest.mark.parametrize("format_", ["csv", "jsonl"])
def test_no_control_code_reaches_a_terminal(ngramkit, monkeypatch, format_):
    Path("odd.csv").write_text("text,label\nred shoes,\x1b[31m\x9bred\n", "utf-8")
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    shown = ngramkit(f"count odd.csv --by label --format {format_}").out
    assert "x1b[31m" in shown
    assert shown.replace("\n", "").isprintable()


def test_files_are_labels_only_when_asked(ngramkit):
    assert ngramkit("count good.txt bad.txt --top 1 --format text").out == "the\t1\t3\n"
    rows = json.loads(ngramkit("count good.txt bad.txt --distinctive --top 1 --format json").out)
    assert [(row["label"], row["ngram"]) for row in rows] == [("good", "great"), ("bad", "cold")]


def test_no_formula_reaches_a_spreadsheet(ngramkit):
    for suffix in "xlsx", "csv", "parquet":
        ngramkit(f"count terms.csv --by Campaign --sum 5 --pretokenized -o out.{suffix}")
    sheet, exact = openpyxl.load_workbook("out.xlsx").active, pd.read_parquet("out.parquet")
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert list(sheet.values) == [tuple(exact.columns), *exact.itertuples(index=False)]
    cells = {cell for row in csv.reader(Path("out.csv").read_text().splitlines()) for cell in row}
    assert {cell for cell in cells if "=" in cell} == {"'=Cost", "'=Hats()", "'=cheap"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--stop-words en --stop-words paid,", "café 3 companies"),
        ("--stop-words bad.txt --no-accents --numbers drop", "cafe paid companies"),
        ("--symbols --numbers words --stem", "the café paid $ three compani"),
        ("--lemmas", "the café pay 3 company"),
        ("--stem porter --keep-case", "The café paid 3 compani"),
        ("--splitter shlex:split", "the café paid $3 companies"),
    ],
)
def test_cleaning_options(ngramkit, options, expected):
    Path("one.txt").write_text("The café paid $3 companies\n", "utf-8")
    assert ngramkit(f"tokenize one.txt {options}").out == f"{expected}\n"


def test_trimming_and_letter_bigrams(ngramkit):
    assert ngramkit("count bad.txt -n 2-3 --trim --format text").out == "food was cold\t3\t1\n"
    assert ngramkit("count good.txt -n 2 --unit letters --top 1 --format text").out == "at\t2\t2\n"


def test_a_sentencepiece_model_as_the_splitter(ngramkit, manual):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(manual[0][:300]), model_prefix="sp", vocab_size=200, minloglevel=2
    )
    pieces = sentencepiece.SentencePieceProcessor("sp.model").encode_as_pieces("The food was cold")
    options = "--splitter sp.model --keep-case --punctuation"
    assert ngramkit(f"tokenize bad.txt {options}").out.split() == pieces
    ngramkit(f"lm train bad.txt -n 2 -o m.ngk {options}")
    assert "--splitter" in ngramkit("lm score m.ngk bad.txt", 2).err
    scored = json.loads(ngramkit("lm score m.ngk bad.txt --splitter sp.model --format json").out)
    assert scored[0]["score"] == pytest.approx(nk.load("m.ngk").score(pieces))


def test_language_models_read_tables(ngramkit):
    ngramkit("lm train terms.csv -n 2 -o m.ngk")
    assert ["shoes" in nk.load("m.ngk"), "clicks" in nk.load("m.ngk")] == [True, False]
    scored = json.loads(ngramkit("lm score m.ngk terms.csv --format json").out)
    assert [row["text"] for row in scored] == ["new new shoes", "new hat", "=cheap shoes"]


def test_a_table_from_a_pipe_and_its_one_line():
    command = [sys.executable, "-m", "ngramkit", "count", "-", "--sum", "Clicks", "--top", "1"]
    done = subprocess.run(command, input=TERMS, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-5:] == ["shoes", "1", "2", "2", "1202"]
    assert [line for line in done.stderr.splitlines() if "compiling" not in line] == [
        "ngramkit: standard input: 3 rows; text from column 'Search term'; labels from column "
        "'Campaign' (Shoes: 2, =Hats(): 1); left out 1 title row, 1 total row"
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("count terms.csv --by Group", "no column 'Group'; give a name or a number. Its columns"),
        ("count terms.csv --sum Campaign", "row 3, column 'Campaign': 'Shoes' is not a number"),
        ("count terms.csv --ratio Clicks", "as in Clicks/Impr."),
        ("count terms.csv --by 1 --label 2", "pass one"),
        ("count terms.csv --plot top.gif", ".png or .svg"),
        ("count terms.csv --plot nowhere/top.png", "folder does not exist"),
        ("count good.txt --distinctive", "no labels"),
        ("count good.txt --sum Clicks", "need a table"),
        ("count good.txt --stop-words eur", "write 'eur,'"),
        ("count good.txt --stop-words mine.txt", "mine.txt: No such file"),
        ("count good.txt --splitter absent:split", "No module named 'absent'"),
        ("count good.txt --splitter math:pi", "is no function"),
        ("count good.txt --splitter math:sqrt", "math:sqrt failed on 'The food was great'"),
        ("count terms.csv --plot a.svg -o a.svg --format csv", "the same file"),
        ("count terms.csv --sheet 1", "no workbook"),
        ("count . -o terms.csv", "also an input"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(mistake, line, message):
    assert message in mistake(line)
