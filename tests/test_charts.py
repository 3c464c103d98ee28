from itertools import combinations
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import ngramkit as nk
from oracles import PRETOKENIZED, REVIEWS


def test_bars_have_the_lengths_of_their_counts(tmp_path):
    figure = nk.plot(nk.count(["a a a a b b c"]).top(), tmp_path / "top.PNG")
    lengths = [bar.get_extents().width for bar in figure.axes[0].collections[0].get_paths()]
    assert [length / lengths[-1] for length in lengths] == [4, 2, 1]
    assert (tmp_path / "top.PNG").read_bytes().startswith(b"\x89PNG")


def test_long_labels_neither_overlap_nor_leave_the_chart():
    texts = [text for text, _ in REVIEWS] + ["W" * 70 + " " + "M" * 30 + " end"]
    labels = [label for _, label in REVIEWS] + ["WIDE " * 30]
    figure = nk.plot(nk.count(texts, (1, 3), by=labels).top(30))
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.axes[0].texts]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_long_labels_keep_both_ends():
    labels = [f"Campaign_{'Brand_Search_' * 20}{end}" for end in ("US", "UK")] + [" "]
    shown = [text.get_text() for text in nk.plot(nk.count([*"abc"], by=labels).top()).axes[0].texts]
    assert [line[-2:] for line in shown if line.endswith(("US", "UK"))] == ["US", "UK"]


@pytest.mark.parametrize("sort", ["Clicks", "count"])
def test_the_bars_show_what_the_rows_are_ranked_by(sort):
    figure = nk.plot(nk.count(["a a", "b"], sums={"Clicks": [1, 5]}).top(sort=sort))
    assert ("Clicks" in figure.axes[0].texts[0].get_text()) == (sort == "Clicks")


def test_users_text_stays_text(tmp_path):
    ngrams = [r"$\frac$", "$x^2$", "</text><script>", "\x1b[2J\x01", "中文"]
    counts = nk.count([" ".join(ngrams)], by=["$a_$"], tokenizer=PRETOKENIZED)
    nk.plot(counts.top(), tmp_path / "top.svg")
    shown = set(ElementTree.parse(tmp_path / "top.svg").getroot().itertext())
    assert {*ngrams[:3], r"\x1b[2J\x01", "中文", "$a_$"} < shown


def test_too_many_labels_get_a_remark_and_none_get_an_empty_chart():
    with pytest.warns(nk.DataWarning, match="first 24 of 30 labels"):
        nk.plot(nk.count(["a"] * 30, by=range(30)).top())
    texts = nk.plot(nk.count([], by=[]).top()).axes[0].texts
    assert texts[-1].get_text() == "There are no n-grams."
