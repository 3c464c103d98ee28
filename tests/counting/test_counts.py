import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramkit as nk
from oracles import PRETOKENIZED, counter, zipf_lines

sentences = st.lists(
    st.lists(st.sampled_from([*"abcdefghij", "<s>", "</s>"]), max_size=40), max_size=12
)
spans = st.tuples(st.integers(1, 32), st.integers(1, 4)).map(lambda pair: tuple(sorted(pair)))


def count(lists, n, **options):
    return nk.count(map(" ".join, lists), n, tokenizer=PRETOKENIZED, **options)


@given(sentences, spans)
def test_counts_equal_a_counters(lists, n):
    counts, expected = count(lists, n), counter(lists, range(n[0], n[1] + 1))
    assert dict(counts.items()) == expected
    assert (len(counts), counts.total()) == (len(expected), expected.total())
    assert all(counts[ngram] == expected[ngram] for ngram in list(expected)[::7])


def test_order_32():
    tokens = [str(number % 33) for number in range(100)]
    assert dict(nk.count([tokens], 32).items()) == counter([tokens], [32])


def test_a_corpus_of_many_batches_gives_one_result_for_any_number_of_threads(tmp_path):
    lines = zipf_lines(60_000, 30_000)
    for threads in (1, 2, 5):
        nk.count(lines, (1, 3), threads=threads).save(tmp_path / str(threads))
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == 1
    assert dict(nk.load(tmp_path / "5").items()) == counter(map(str.split, lines), [1, 2, 3])


def test_no_ngram_crosses_a_sentence_or_a_text():
    counts = nk.count(["Sales fell. Prices rose.", "Dr. Lee joined Acme Inc. in May."], n=2)
    assert counts["fell prices"] == counts["rose dr"] == 0
    assert counts["Dr. Lee"] == counts["inc in"] == 1


def test_lookups():
    counts = nk.count(["Profit rose, and profit rose again"], n=2)
    assert counts["Profit  ROSE"] == counts["profit", "rose"] == 2
    assert counts["profit fell"] == counts["profit"] == counts[""] == counts["", "rose"] == 0
    assert "rose again" in counts
    assert "again rose" not in counts


@given(sentences, st.one_of(st.none(), st.integers(0, 12)))
def test_top_is_by_count_and_then_alphabetical(lists, k):
    rows = [(" ".join(ngram), len(ngram), n) for ngram, n in counter(lists, [1, 2]).items()]
    rows.sort(key=lambda row: (-row[2], row[0]))
    counts = count(lists, (1, 2))
    assert counts.top(k).columns == ["ngram", "n", "count"]
    assert counts.top(k).rows() == rows[:k]
    assert counts.top(k, n=2).rows() == [row for row in rows if row[1] == 2][:k]


@given(sentences, st.one_of(st.none(), st.integers(0, 5)))
def test_each_label_has_the_counts_of_its_own_texts(lists, k):
    labels = [["x", None, "z"][len(tokens) % 3] for tokens in lists]
    counts, expected = count(lists, (2, 3), by=labels), []
    for label in dict.fromkeys(labels):
        own = count([t for t, its in zip(lists, labels, strict=True) if its == label], (2, 3))
        expected += [(label, *row) for row in own.top(k).rows()]
        assert counts.by_label("a a")[label] == own["a a"]
    assert counts.top(k).rows() == expected
    assert dict(counts.items()) == counter(lists, [2, 3])


@given(sentences, sentences, spans, st.booleans())
def test_adding_equals_counting_together(first, second, n, labelled):
    def counted(lists):
        return count(lists, n, by=[len(tokens) % 3 for tokens in lists] if labelled else None)

    added, together = sum([counted(first), counted(second)]), counted(first + second)
    assert dict(added.items()) == dict(together.items())
    assert added.top(None).rows() == together.top(None).rows()


def test_counts_are_a_mapping():
    counts = nk.count(["a b a b"], 2)
    assert counts == dict(counts) == Counter(counts) == {("a", "b"): 2, ("b", "a"): 1}
    assert (counts.get("a b"), counts.get("b b"), sorted(counts.values())) == (2, None, [1, 2])


def test_merging_many_parts_some_of_them_empty():
    parts = [[], [["A", "b"]], [], [["A", "b", "c"]]]
    merged = nk.NgramCounts.merge(nk.count(part, 2) for part in parts)
    assert (merged["A b"], merged["b c"], len(merged)) == (2, 1, 2)


def test_dates_as_labels():
    assert nk.count(["a"], by=np.array(["2020-01-01"], "M8[D]")).labels == ["2020-01-01"]


def test_saving_and_pickling_keep_everything(tmp_path):
    tokenizer = nk.Tokenizer(lowercase=False)
    counts = nk.count(["A b c", "b c", ""], (2, 3), by=np.array([1, 2, 3]), tokenizer=tokenizer)
    counts.save(tmp_path / "counts.ngk")
    for copy in nk.load(tmp_path / "counts.ngk"), pickle.loads(pickle.dumps(counts)):
        assert copy.top(None).equals(counts.top(None))
        assert (copy.tokenizer, copy.labels, (copy + counts)["A b"]) == (tokenizer, [1, 2, 3], 2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: nk.count(["a"], 0), "from 1 to 32"),
        (lambda: nk.count(["a"], 33), "from 1 to 32"),
        (lambda: nk.count(["a"], (3, 1)), "the smaller first"),
        (lambda: nk.count(["a"], 1.5), "whole number"),
        (lambda: nk.count(["a"], threads=0), "threads"),
        (lambda: nk.count(["a"], by=[1, 2]), "2 labels for 1 texts"),
        (lambda: nk.count(["a"]).top(n=2), "was not counted"),
        (lambda: nk.count(["a"]).top(-1), "k must be"),
        (lambda: nk.count(["a"]).by_label("a"), "no labels"),
        (lambda: nk.count(["a"]) + nk.count(["a"], 2), "n=1 and n=2"),
        (lambda: nk.count(["a"]) + nk.count(["a"], by=[1]), "with and without labels"),
        (lambda: nk.count(["a"]) + nk.count(["a"], tokenizer=PRETOKENIZED), "different tokenizers"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(nk.InputError, match=message):
        mistake()
