import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import ngramkit as nk
from ngramkit.text.sorting import alphabetical
from ngramkit.text.vocabulary import Vocabulary


@given(st.lists(st.text("a\0é😀", max_size=20) | st.text(), max_size=200))
def test_words_sort_as_in_python(words):
    vocabulary = Vocabulary(words)
    assert vocabulary.strings(alphabetical(vocabulary)) == sorted(vocabulary.strings())


@pytest.mark.parametrize("k", [1, 4, 10**12])
def test_keywords_are_the_top_of_scikit_learns_tf_idf(k, manual):
    lines, tokenizer = [*manual[0][:400], ""], nk.Tokenizer.pretokenized()
    peer = TfidfVectorizer(token_pattern=r"[^ ]+", lowercase=False, ngram_range=(1, 2))
    matrix, names = peer.fit_transform(lines), peer.get_feature_names_out()
    for row, found in zip(matrix, nk.keywords(lines, k, tokenizer=tokenizer), strict=True):
        pairs = zip(names[row.indices], row.data, strict=True)
        best = sorted(pairs, key=lambda pair: (-round(pair[1], 12), " " in pair[0], pair[0]))[:k]
        assert [name for name, _ in found] == [name for name, _ in best]
        np.testing.assert_allclose([w for _, w in found], [w for _, w in best])


def test_keywords_have_no_stop_words_at_their_ends_and_no_numbers():
    first, *others = nk.keywords(["The Bank of England paid 300.", None, "of the"], 9, n=(1, 3))
    assert [name for name, _ in first] == [
        "bank",
        "england",
        "paid",
        "england paid",
        "bank of england",
    ]
    assert others == [[], []]
    assert nk.keywords([]) == []
    with pytest.raises(nk.InputError, match="k must be"):
        nk.keywords(["text"], 0)
