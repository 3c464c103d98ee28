import gzip
import json
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ngramkit as nk
from oracles import REVIEWS, pairs

PRICES = [1.125, 1200, -3.5, 0, 2, 7]
FRAME = pd.DataFrame(REVIEWS, columns=["review", "sentiment"]).assign(price=PRICES)
RECORDS = FRAME.to_dict("records")
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)

WRITERS = {
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "offset.xlsx": lambda path: FRAME.to_excel(path, startrow=3, startcol=2),
    "tabs.xls": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "a.parquet": FRAME.to_parquet,
    "part [1]*": FRAME.to_parquet,
    "a.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
    "a.csv.zip": FRAME.to_csv,
    "a.csv.xz": FRAME.to_csv,
    "a.jsonl": lambda path: path.write_text(LINES),
    "a.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lines.json": lambda path: path.write_text(LINES.replace("\n", "\r\n\r\n"), "utf-16"),
    "lines.txt": lambda path: path.write_text(LINES),
    "array.jsonl": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
    "wrapped.json": lambda path: path.write_text(json.dumps({"n": 6, "r": {"items": RECORDS}})),
    "grid.json": lambda path: path.write_text(
        json.dumps({"range": "A1", "values": [[*FRAME], *FRAME.values.tolist()]})
    ),
    "named.json": lambda path: FRAME.set_axis([*"abcdef"]).to_json(path),
    "beside.json": lambda path: path.write_text(
        json.dumps({"data": RECORDS, "users": [{"name": "A B"}] * 9})
    ),
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
    **{
        f"{orient}.json": lambda path, orient=orient: FRAME.to_json(path, orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_rows(tmp_path, name):
    WRITERS[name](tmp_path / name)
    docs = nk.read(tmp_path / name)
    assert pairs(docs) == REVIEWS
    assert docs.numbers("Price")["price"].to_list() == PRICES


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"review": object, "sentiment": "category"}),
        lambda frame: frame.to_dict("list"),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.table,
        lambda frame: frame.set_index("review"),
        lambda frame: frame.assign(review=frame["review"].str.split()),
        lambda frame: pl.from_pandas(frame).cast({"review": pl.Binary}),
    ],
)
def test_data_frames(convert):
    docs = nk.read(convert(FRAME))
    assert (pairs(docs), docs.numbers(3)["price"].to_list()) == (REVIEWS, PRICES)


def test_nested_values_and_token_lists(tmp_path, saved):
    records = [{"doc": {"words": ["a", "b"], "class": 1}}, {"doc": {"words": ["c"], "class": 2}}]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    for path in tmp_path / "a.parquet", saved("\n".join(map(json.dumps, records)), "a.jsonl"):
        assert pairs(nk.read(path, text="doc.words", label="doc.class")) == [
            ("a b", "1"),
            ("c", "2"),
        ]


@pytest.mark.parametrize("sound_lines", [0, 30_000])
def test_json_as_programs_write_it(saved, sound_lines):
    odd = '{"text": NaN}\n\n{"label": 1}\n{"text": "cut \\ud83d", "label": 2}\n{"text": 7}\n'
    docs = nk.read(saved('{"text": "a b c", "label": 0}\n' * sound_lines + odd, "a.jsonl"))
    assert pairs(docs)[sound_lines:] == [("cut ?", "2"), ("7", None)]
    assert sum(docs.left_out.values()) == 3


@pytest.mark.parametrize(
    ("value", "labels"),
    [
        (["a b", "c d"], None),
        ({"source": "x", "texts": ["a b", "c d"]}, None),
        ({"id0": "a b", "id1": "c d"}, None),
        ({"message": "ok", "data": [{"text": "a b"}, {"text": "c d"}]}, None),
        ({"good": ["a b"], "bad": ["c d"]}, ["good", "bad"]),
        ({"train": [{"text": "a b"}], "test": [{"text": "c d"}]}, ["train", "test"]),
    ],
)
def test_shapes_of_json(saved, value, labels):
    docs = nk.read(saved(json.dumps(value), "a.json"))
    assert (list(docs), docs.labels) == (["a b", "c d"], labels)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_single_record_is_not_its_inner_list(saved, name):
    record = {"text": "a b c", "entities": [{"name": "x y"}, {"name": "z"}]}
    assert list(nk.read(saved(json.dumps(record), name))) == ["a b c"]


def test_keys_that_are_data(saved):
    texts = {f"id{n}": "a b" if n < 200 else "a b c d" for n in range(1500)}
    assert len(nk.read(saved(json.dumps(texts), "a.json"))) == 1500
    lines = (json.dumps({"text": "a b", "votes": {f"u{n}": 1}}) for n in range(1500))
    assert len(nk.read(saved("\n".join(lines), "a.jsonl"))) == 1500


def test_lists_of_messages_and_of_labels():
    frame = pl.DataFrame({"messages": [[{"content": "a b"}, {"content": "c"}]], "labels": [[1, 2]]})
    assert pairs(nk.read(frame)) == [("a b c", "1 2")]


def test_a_faulty_frame_is_one_line():
    with pytest.raises(nk.InputError, match=r"^cannot read the table: [^\n]*$"):
        nk.read({"text": ["a"], "label": [1, 2]})


def test_the_largest_sheet_is_read_unless_one_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data 2026")
    for row in [["All reviews"], [], ["Text", "Label"], *REVIEWS, ["Total: 6"]]:
        sheet.append(row)
    book.create_sheet("Empty")
    book.save(path := tmp_path / "a.xlsx")
    assert pairs(nk.read(path)) == pairs(nk.read(path, sheet="data 2026")) == REVIEWS
    assert "sheet 'Data 2026' of 3" in nk.read(path).summary
    assert (list(nk.read(path, sheet=1)), list(nk.read(path, sheet=3))) == (["Read me first"], [])
    with pytest.raises(nk.InputError, match="no sheet 'x'; its sheets are 'Sheet', 'Data 2026'"):
        nk.read(path, sheet="x")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.zip", "a.jsonl.gz", "records.json"])
def test_a_cut_off_file_is_one_line_that_names_it(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(nk.InputError, match=rf"^[^\n]*{name}[^\n]*(damaged|not valid)[^\n]*$"):
        list(nk.read(path))


def test_a_faulty_json_line_is_an_error_with_its_number(saved):
    with pytest.raises(nk.InputError, match="line 30001, column 10: not valid JSON"):
        list(nk.read(saved('{"text": "a b c d e f g"}\n' * 30_000 + '{"text": }\n', "a.jsonl")))


def test_a_word_document_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    with pytest.raises(nk.InputError, match=r"\.docx files cannot be read; save it as text"):
        nk.read(tmp_path / "a.docx")
