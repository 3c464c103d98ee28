"""Past its budget, counting must give the very file that it gives in memory."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import ngramkit as nk
from ngramkit.counting import tallies
from ngramkit.runtime.paging import mapping_of
from ngramkit.text import spilling

ROWS = 1200
LABELS = [f"label {number**2 % 7}" if number % 11 else None for number in range(ROWS)]
CLICKS = {"clicks": np.arange(ROWS) % 13, "cost": (np.arange(ROWS) % 97 - 30) / 100}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("counts")


def both_ways(folder, texts, n, **options):
    whole = nk.count(texts, n, **options)
    whole.save(folder / "whole.ngk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spilling, "_LEAST_CHUNK", max(sum(map(len, texts)) // 20, 4))
        patch.setattr(tallies, "_ROWS_AT_ONCE", 500)
        sharded = nk.count(iter(texts), n, memory="1K", temp_dir=folder, **options)
        sharded.save(folder / "sharded.ngk")
    assert mapping_of(sharded.index.levels[0]) is not None
    assert mapping_of(whole.index.levels[0]) is None
    assert (folder / "sharded.ngk").read_bytes() == (folder / "whole.ngk").read_bytes()
    assert_frame_equal(sharded.top(None), whole.top(None))
    assert (len(sharded), sharded.total()) == (len(whole), whole.total())
    assert {file.suffix for file in folder.iterdir()} == {".ngk"}
    return whole, sharded


@pytest.mark.parametrize("n", [1, 2, (1, 3), (3, 4)])
@pytest.mark.parametrize("options", [{}, {"by": LABELS, "documents": True, "sums": CLICKS}])
def test_orders_labels_and_sums(folder, manual, n, options):
    both_ways(folder, manual[0][:ROWS], n, **options)


@pytest.mark.parametrize("options", [{}, {"by": LABELS}])
def test_trimmed_counts(folder, manual, options):
    tokenizer = nk.Tokenizer(trim=True, numbers="drop")
    both_ways(folder, manual[0][:ROWS], (1, 3), tokenizer=tokenizer, **options)


def test_counts_on_disk_do_all_that_others_do(folder, manual):
    whole, sharded = both_ways(folder, manual[0][:ROWS], (1, 2), by=LABELS)
    assert_frame_equal(sharded.distinctive(5), whole.distinctive(5))
    assert sharded.by_label("the") == whole.by_label("the")
    assert dict((sharded + sharded).items()) == dict((whole + whole).items())
    for other in pickle.loads(pickle.dumps(sharded)), copy.copy(sharded):
        assert_frame_equal(other.top(5), whole.top(5))


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from("aaaabbcdefg"), max_size=9)), st.integers(1, 4))
def test_any_small_text_is_counted_as_by_a_counter(folder, texts, n):
    texts = [["a"] * 40, *texts]
    _, sharded = both_ways(folder, texts, n, by=[len(text) % 2 for text in texts], documents=True)
    windows = (tuple(text[at : at + n]) for text in texts for at in range(len(text) - n + 1))
    assert dict(sharded.items()) == Counter(windows)


def test_texts_without_words(folder):
    assert len(both_ways(folder, ["", "..."] * 50, (1, 2), by=["a", "b"] * 50)[1]) == 0


def test_training_on_counts_says_when_it_passes_the_budget(manual):
    counts = nk.count(manual[0], (1, 3))
    with pytest.warns(nk.DataWarning, match="train on their texts"):
        nk.LanguageModel.train(counts, memory="100K")
