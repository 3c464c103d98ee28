import datetime
import decimal
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

import ngramkit as nk
from ngramkit.lm.filtering import at_percentiles
from ngramkit.reading import lines, sources
from ngramkit.reading.passing import parquet


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch, model, manual):
    monkeypatch.chdir(tmp_path)
    for module, name in (
        (sources, "BATCH_BYTES"),
        (lines, "JOINED_BYTES"),
        (parquet, "_BLOCK_BYTES"),
    ):
        monkeypatch.setattr(module, name, 3000)
    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 8000)
    model.save("m.ngk")
    texts = [f"{one}\n{other}" for one, other in zip(manual[1][:150], manual[1][50:], strict=False)]
    Path("in.jsonl").write_text(
        "".join(f"{json.dumps({'id': n, 'text': t})}\n" for n, t in enumerate(texts))
    )
    return texts


def records(text):
    return list(map(json.loads, text.splitlines()))


def by_kenlm(peer, sentences):
    tokens = sum(len(sentence.split()) + 1 for sentence in sentences)
    return 10 ** (-sum(map(peer.score, sentences)) / tokens)


def test_each_kind_of_model_gives_kenlms_perplexity(ngramkit, model, texts, kenlm, build_binary):
    model.to_arpa("m.arpa")
    peer = kenlm.Model(str(build_binary(Path("m.arpa"))))
    expected = [by_kenlm(peer, text.split("\n")) for text in texts]
    for name in "m.ngk", "m.arpa", "m.bin":
        found = records(ngramkit(f"lm filter {name} in.jsonl").out)
        np.testing.assert_allclose([one["perplexity"] for one in found], expected, rtol=1e-4)
    np.testing.assert_allclose(model.perplexity_batch(texts), expected, rtol=1e-4)


def test_sentencepiece_gets_whole_lines(ngramkit, manual, texts, kenlm):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(manual[0]), model_prefix="sp", vocab_size=400, minloglevel=2
    )
    pieces = sentencepiece.SentencePieceProcessor("sp.model").encode_as_pieces
    lines = [" ".join(pieces(line)) for line in manual[0]]
    nk.LanguageModel.train(lines, 3, tokenizer=nk.Tokenizer.pretokenized()).to_arpa("sp.arpa")
    Path("one.jsonl").write_text(json.dumps({"text": "The object. It is a List!\n\nA second line"}))
    (found,) = records(ngramkit("lm filter sp.arpa one.jsonl --splitter sp.model").out)
    sentences = [" ".join(pieces(line)) for line in found["text"].split("\n")]
    assert found["perplexity"] == pytest.approx(by_kenlm(kenlm.Model("sp.arpa"), sentences), 1e-4)


def test_every_other_byte_of_a_record_stays(ngramkit):
    written = [
        '{"text": "the \\u006fbject", "big": 123456789012345678901234567890, "x": 1.10}',
        '{ "meta": {"perplexity": 5, "a": [{}]}, "text":"é ☃ a list" , "n":NaN }',
        '{"text": null}',
        '{"other": "no text"}',
        "{ }",
        '{"text": "  "}',
    ]
    Path("odd.jsonl").write_bytes(("\ufeff\r\n" + " \r\n\r\n".join(written)).encode())
    result = ngramkit("lm filter m.ngk odd.jsonl")
    found = result.out.splitlines()
    assert [line.rpartition('"perplexity":')[0].rstrip(",") + "}" for line in found] == written
    assert [one["perplexity"] is None for one in records(result.out)] == [False] * 2 + [True] * 4
    assert "kept 6 of 6 documents; 4 had no words" in result.err
    assert len(ngramkit("lm filter m.ngk odd.jsonl --min 0").out.splitlines()) == 2


def test_a_range_and_percentiles(ngramkit, model, texts):
    values = model.perplexity_batch(texts)
    low, high = np.percentile(values, [10, 75])
    expected = np.flatnonzero((values >= low) & (values <= high)).tolist()
    for options in (
        f"--min {low} --max {high}",
        "--percentile 10-75",
        f"--percentile 75% --min {low}",
    ):
        found = records(ngramkit(f"lm filter m.ngk in.jsonl {options}").out)
        assert [one["id"] for one in found] == expected


@given(
    st.lists(st.floats(1e-3, 1e300) | st.sampled_from([2.0, float("nan")])),
    st.integers(0, 100),
    st.integers(0, 100),
)
def test_percentiles_are_numpys(values, one, other):
    values = np.array([*values, 7.5])
    low, high = at_percentiles(values, (one, other))
    assert np.nanpercentile(values, one + 1e-7 * (one < 100), method="higher") >= low
    assert np.nanpercentile(values, one - 1e-7 * (one > 0), method="higher") == low
    assert np.nanpercentile(values, other + 1e-7 * (other < 100), method="lower") == high


def test_parquet_keeps_its_types_and_metadata(ngramkit, model, texts):
    size = len(texts)
    columns = {
        "doc": pa.array([{"body": text, "n": 1} for text in texts]),
        "price": pa.array([decimal.Decimal("1.10")] * size),
        "seen": pa.array([datetime.datetime(2020, 1, 1)] * size, pa.timestamp("ms", "Asia/Tokyo")),
        "tags": pa.array([[("a", 1)]] * size, pa.map_(pa.string(), pa.int8())),
        "kind": pa.array(["x"] * size).dictionary_encode(),
    }
    pq.write_table(pa.table(columns, metadata={"source": "crawl"}), "in.parquet", row_group_size=40)
    values, before = model.perplexity_batch(texts), pq.read_table("in.parquet")
    ngramkit("lm filter m.ngk in.parquet in.parquet --percentile 50 -o out.parquet")
    after, kept = pq.read_table("out.parquet"), values <= np.median(values)
    assert after["perplexity"].to_pylist() == values[kept].tolist() * 2
    assert after.drop_columns("perplexity").schema.equals(before.schema, check_metadata=True)
    assert after.drop_columns("perplexity").to_pylist() == before.filter(kept).to_pylist() * 2
    ngramkit("lm filter m.ngk in.parquet --max 1 -o none.parquet")
    assert pq.read_table("none.parquet").schema == after.schema


@pytest.mark.parametrize("nanoseconds", [False, True])
def test_parquet_as_spark_and_others_write_it(ngramkit, nanoseconds):
    times = pa.array([datetime.datetime(9999, 12, 31)] * 3, pa.timestamp("us"))
    times = pa.array([1_000_000_001] * 3, pa.timestamp("ns")) if nanoseconds else times
    table = pa.table({"text": pa.array(["the", "", "a list"], pa.string_view()), "until": times})
    Path("set").mkdir()
    for name in "README.md", "_SUCCESS":
        Path("set", name).write_text("about it")
    pq.write_table(table, "set/0.parquet", use_deprecated_int96_timestamps=True, compression="zstd")
    ngramkit("lm filter m.ngk set --min 0 -o out.parquet")
    file = pq.ParquetFile("out.parquet", coerce_int96_timestamp_unit=times.type.unit)
    assert (
        file.read()["until"].cast(pa.int64()).to_pylist() == times.cast(pa.int64()).to_pylist()[:2]
    )
    assert file.read()["text"].to_pylist() == ["the", "a list"]
    column = file.metadata.row_group(0).column(1)
    assert (column.physical_type, column.compression) == ("INT96", "ZSTD")


def test_a_pandas_index_stays_with_its_rows(ngramkit):
    index = pd.RangeIndex(10, 16, 2, name="id")
    pd.DataFrame({"text": ["the", "", "a list"]}, index).to_parquet("in.parquet")
    ngramkit("lm filter m.ngk in.parquet --min 0 -o out.parquet")
    frame = pd.read_parquet("out.parquet")
    assert (frame.index.name, frame["text"].to_dict()) == ("id", {10: "the", 14: "a list"})


def test_blocks_are_small_where_a_long_value_repeats():
    pq.write_table(pa.table({"licence": ["x" * 1000] * 5000}), "in.parquet")
    assert parquet._rows_per_block(pq.ParquetFile("in.parquet")) <= 4


def test_lines_of_text(ngramkit, model):
    Path("in.txt").write_text('the "object"\n\nlist the a of\n')
    first = model.perplexity(['the "object"'])
    shown = [line.split("\t") for line in ngramkit("lm filter m.ngk in.txt").out.splitlines()]
    assert (float(shown[0][0]), shown[1]) == (pytest.approx(first), ["", ""])
    ngramkit("lm filter m.ngk in.txt --min 0 --no-field -o out.txt.gz")
    assert gzip.decompress(Path("out.txt.gz").read_bytes()) == b'the "object"\nlist the a of\n'
    ngramkit("lm filter m.ngk in.txt -o out.jsonl --field ppl")
    assert records(Path("out.jsonl").read_text())[:2] == [
        {"text": 'the "object"', "ppl": pytest.approx(first)},
        {"text": "", "ppl": None},
    ]


@pytest.mark.parametrize("options", [[], ["--percentile", "40"]])
def test_a_pipe(ngramkit, options):
    command = [sys.executable, "-m", "ngramkit", "lm", "filter", "m.ngk", "-", *options]
    piped = subprocess.run(command, input=Path("in.jsonl").read_bytes(), capture_output=True)
    assert piped.stdout.decode() == ngramkit(f"lm filter m.ngk in.jsonl {' '.join(options)}").out


def test_an_earlier_perplexity_is_not_overwritten(ngramkit, mistake):
    ngramkit("lm filter m.ngk in.jsonl -o once.jsonl")
    again = ngramkit("lm filter m.ngk once.jsonl")
    assert "adding 'perplexity_2'" in again.err
    assert list(records(again.out)[0]) == ["id", "text", "perplexity", "perplexity_2"]
    assert "name another with --field" in mistake("lm filter m.ngk once.jsonl --field id")
    Path("late.jsonl").write_text(Path("in.jsonl").read_text() + '{"text": "a", "perplexity": 1}')
    assert "--field" in mistake("lm filter m.ngk late.jsonl -o out.jsonl")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.jsonl -o in.jsonl", "also an input"),
        (". -o in.jsonl", ""),
        ("in.jsonl -o out.parquet", "write a .jsonl file"),
        ("in.jsonl --min 5 --max 2", "--min is the lower"),
        ("in.jsonl --percentile 90-10", "from 0 to 100"),
        ("in.jsonl --text body", "has no column 'body'"),
        ("in.jsonl a.txt", "differ in format"),
        ("a.csv", "not JSON Lines, Parquet or lines"),
        ("list.jsonl", "is json, not JSON Lines"),
        ("broken.jsonl -o out.jsonl", "line 151, column"),
    ],
)
def test_mistakes(mistake, arguments, message):
    before = Path("in.jsonl").read_text()
    Path("a.txt").write_text("a line\n")
    Path("list.jsonl").write_text('[\n{"text": "a"}\n]')
    Path("a.csv").write_text("text\na line\n")
    Path("broken.jsonl").write_text(before + '{"text": "cut of')
    assert message in mistake(f"lm filter m.ngk {arguments}")
    assert (Path("in.jsonl").read_text(), Path("out.jsonl").exists()) == (before, False)
