import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ngramkit as nk
from ngramkit.reading.texts import batches
from oracles import train_small

TEXTS = ["a b", None, "", "b c\nd"]
TOKENS = [["a", "b"], None, [], ["b", "c"]]


@pytest.mark.parametrize(
    "column",
    [
        list,
        tuple,
        iter,
        lambda texts: np.array(texts, object),
        pd.Series,
        lambda texts: pd.Series(texts, dtype="string"),
        lambda texts: pd.Series(texts, dtype="category"),
        pl.Series,
        pa.array,
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_every_kind_of_column_gives_one_result_for_each_text(column):
    lm = train_small(["a b c d"], 2)
    expected = [lm.score(text or "") for text in TEXTS]
    assert lm.score_batch(column(TEXTS)).tolist() == expected


@pytest.mark.parametrize("column", [list, iter, pd.Series, pl.Series, pa.array])
def test_columns_of_token_lists(column):
    counts = nk.count(column(TOKENS), 2, by=["w", "x", "y", "z"])
    assert counts.top().rows() == [("w", "a b", 2, 1), ("z", "b c", 2, 1)]


def test_token_lists_are_taken_as_they_are():
    counts = nk.count([["New York", "", "\n", "Inc."]], 2, tokenizer=nk.Tokenizer())
    assert set(counts) == {("New York", "\n"), ("\n", "Inc.")}
    assert nk.count([["New", "York"]], 2)["New York"] == 1


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("some text", r"pass \[text\], or Path"),
        (pd.DataFrame({"text": ["a"]}), "one column"),
        (pl.DataFrame({"text": ["a"]}), "one column"),
        (pa.table({"text": ["a"]}), "one column"),
        (["a", 3], r"texts\[1\]: expected str, not int"),
        ([b"a"], "not bytes"),
        ([["a", None]], "not NoneType"),
        (["a", ["b"]], "mixes"),
        ([["b"], "a"], "mixes"),
        ([Path("a.txt")], r"read\(\*paths\)"),
    ],
)
def test_wrong_input_says_what_to_pass(texts, message):
    with pytest.raises(TypeError, match=message):
        nk.count(texts)


def test_a_lone_surrogate_is_an_error_with_its_place():
    with pytest.raises(nk.InputError, match=r"texts\[200000\] .* position 2"):
        nk.count(["some words here"] * 200_000 + ["ab\udc80"])


def test_an_endless_generator_is_streamed():
    def endless():
        while True:
            yield "a b c d"

    _, scores = next(train_small(["a b c d"], 2).score_stream(endless()))
    assert len(scores) > 0


def test_a_generator_may_reuse_its_list():
    def reusing(tokens):
        for word in "abcdef":
            tokens[:] = [word]
            yield tokens

    assert nk.count(reusing([])) == {(word,): 1 for word in "abcdef"}


@pytest.mark.parametrize(
    "column", [pl.Series, pa.array, lambda texts: pd.Series(texts, dtype="string[pyarrow]")]
)
def test_arrow_columns_make_no_python_strings(column):
    texts = column([f"text number {number} é" for number in range(300_000)])
    next(batches(texts))
    tracemalloc.start()
    held = list(batches(texts))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * sum(batch.size for batch in held)  # Strings would take five times as much.
    assert [text for batch in held for text in batch.strings()] == pl.Series(texts).to_list()
