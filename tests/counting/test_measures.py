import math
import pickle
import random
import sys
from collections import Counter, defaultdict

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramkit as nk
from oracles import counter, zipf_lines

rows = st.lists(
    st.tuples(
        st.lists(st.sampled_from("abcdefg"), max_size=40).map(" ".join),
        st.sampled_from(["x", "y", None]),
        st.integers(-300, 300),
    ),
    max_size=12,
)


def counted(rows, n=(1, 3)):
    texts, labels, cents = zip(*rows, strict=True) if rows else ((), (), ())
    sums = {"cents": cents, "euros": [value / 100 for value in cents]}
    return nk.count(texts, n, by=labels, documents=True, sums=sums)


def by_definition(rows, orders=(1, 2, 3)):
    found = defaultdict(lambda: [0, 0, 0])
    for text, label, cents in rows:
        for ngram, count in counter([text.split()], orders).items():
            figures = found[label, " ".join(ngram)]
            figures[:] = figures[0] + count, figures[1] + 1, figures[2] + cents
    return {key: (*figures, figures[2] / 100) for key, figures in found.items()}


def figures(counts):
    return {row[:2]: row[3:] for row in counts.top(None).rows()}


@given(rows)
def test_each_text_counts_once_in_documents_and_sums(rows):
    assert figures(counted(rows)) == by_definition(rows)


@given(rows, rows)
def test_adding_and_pickling_keep_every_column(first, second):
    added = pickle.loads(pickle.dumps(counted(first, 2))) + counted(second, 2)
    assert figures(added) == by_definition(first + second, [2])


def test_many_partitions_and_labels(tmp_path):
    chance = random.Random(0)
    rows = [(line, chance.randrange(300), chance.randrange(99)) for line in zipf_lines(30_000, 99)]
    counted(rows, (1, 2)).save(tmp_path / "counts")
    counts = nk.load(tmp_path / "counts")
    assert figures(counts) == by_definition(rows, [1, 2])
    for sort in "count", "euros":
        expected = counts.top(None, sort=sort).group_by("label", maintain_order=True).head(3)
        assert counts.top(3, sort=sort).equals(expected)


def test_ratios_are_of_sums_and_rank_last_without_a_divisor():
    sums = {"Clicks": [2, 1, None], "Cost / day": [10, 90, 0]}
    counts = nk.count(["new new shoes", "new hat", "wool"], sums=sums)
    top = counts.top(ratios=["clicks/cost / day"], sort="Clicks/Cost / day")
    assert top.select("ngram", "Clicks/Cost / day").rows() == [
        ("shoes", 0.2), ("new", 0.03), ("hat", 1 / 90), ("wool", None),
    ]  # fmt: skip
    assert counts.top(sys.maxsize).equals(counts.top(None))
    assert counts.top(min_count=2).rows() == [("new", 1, 3, 3, 100)]


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_sums_may_be_any_table_with_any_names(table):
    top = nk.count(["a", "a b"], sums=table({"count": [1.5, None], "^.*$": [1, 2]})).top(
        1, sort="^.*$"
    )
    assert top.to_dicts() == [{"ngram": "a", "n": 1, "count": 2, "sum of count": 1.5, "^.*$": 3}]


@pytest.mark.parametrize("column", [list, pl.Series, pa.array, pd.Series])
def test_labels_may_be_any_column(column):
    counts = nk.count(["a", "a", "a", "b"], by=column(["y", None, "x", "y"]))
    assert (counts.labels, counts.by_label("b")) == (["y", None, "x"], {"y": 1, None: 0, "x": 0})


@pytest.mark.parametrize("prior", [0.01, 1])
def test_distinctive_ngrams_follow_monroes_formula(prior):
    texts = zipf_lines(300, 40)
    labels = [len(text) % 3 for text in texts]
    own = defaultdict(Counter)
    for text, label in zip(texts, labels, strict=True):
        own[label] += counter([text.split()], [2])
    overall, expected = sum(own.values(), Counter()), {}
    for label, counts in own.items():
        for ngram in counts:
            a, a0 = prior * overall[ngram], prior * overall.total()
            sides = [(side[ngram], side.total()) for side in (counts, overall - counts)]
            first, second = (math.log((y + a) / (n + a0 - y - a)) for y, n in sides)
            z = (first - second) / math.sqrt(sum(1 / (y + a) for y, _ in sides))
            if z > 0:
                expected[label, " ".join(ngram)] = pytest.approx((first - second, z))
    counts = nk.count(texts, (1, 2), by=labels)
    assert {row[:2]: row[4:] for row in counts.distinctive(None, 2, prior=prior).rows()} == expected


def test_what_is_distinctive_in_financial_news(data):
    docs = nk.read(data / "phrasebank/all-data.csv")
    counts = nk.count(docs, by=docs.labels)
    assert counts.top(1)["ngram"].to_list() == ["the"] * 3
    found = counts.distinctive(5).select("label", "ngram").rows()
    assert {("negative", "decreased"), ("positive", "rose")} < set(found)
    assert nk.count(docs, by=True).distinctive(5).equals(counts.distinctive(5))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: nk.count(["a"]).distinctive(), "no labels"),
        (lambda: nk.count(["a"], by=[1]).distinctive(), "two or more labels"),
        (lambda: nk.count(["a", "b"], by=[1, 2]).distinctive(prior=0), "above 0"),
        (lambda: nk.count(["a"], sums={"x": [1, 2]}), "2 values for 1 texts"),
        (lambda: nk.count(["a"], sums={"x": ["1.200"]}), "holds text"),
        (lambda: nk.count(["a"]).top(sort="x"), "choose from count"),
        (lambda: nk.count(["a"]).top(ratios=["x/y"]), "two summed columns"),
        (lambda: nk.count(["a"]) + nk.count(["a"], documents=True), "different columns"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(nk.InputError, match=message):
        mistake()
