"""Real texts that hold an n-gram, with its place in them as they were written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ngramkit.features.analyzer import Layout
from ngramkit.features.columns import Columns, indexed
from ngramkit.features.rows import present
from ngramkit.reading.batch import Batch
from ngramkit.report.material import Material
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.threads import TASK_SIZE, map_ordered
from ngramkit.text.corpus import Corpus
from ngramkit.text.scans import scan_spaces, scan_words
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import STOP, Words

Key = tuple[str | None, str]  # a label, or None for any; and an n-gram

_CONTEXT_BYTES = 220  # on either side
_AS_IN_TOKENS = str.maketrans("İ’\xa0", "I' ")  # and of the same length in lower case
_FARTHEST = 200  # characters from one token to the next


class Example(NamedTuple):
    before: str
    match: str
    after: str


def examples_of(material: Material, wanted: Mapping[Key, int]) -> dict[Key, list[Example]]:
    """Up to the wanted number for each, from the first texts that are no copies."""
    ngrams = [*dict.fromkeys(ngram for _, ngram in wanted)]
    table, found = _as_ids(ngrams, material.corpus), {key: list[Example]() for key in wanted}
    labels = [None, *material.groups]
    columns, places = ({one: at for at, one in enumerate(own)} for own in (ngrams, labels))
    lacking = np.zeros((len(ngrams), len(labels)), np.int64)
    for (label, ngram), number in wanted.items():
        lacking[columns[ngram], places[label]] = number
    by_text, ids = defaultdict[int, list[int]](list), [row[row != STOP].tobytes() for row in table]
    for row, cell in _holders(material, table, lacking.ravel(), len(labels)):
        by_text[row].append(cell)
    for row, cells in sorted(by_text.items()):
        text = _Text(material.text(row), material.tokens(row), material.corpus)
        for column, label_at in (divmod(cell, len(labels)) for cell in cells):
            found[labels[label_at], ngrams[column]].append(text.around(ids[column]))
    return found


def _as_ids(ngrams: list[str], corpus: Corpus) -> np.ndarray:
    """One with an unknown word is all STOP."""
    split = [ngram.split(" ") for ngram in ngrams]
    lengths = np.array([*map(len, split)], int)
    words = Words.of(Batch.of_strings([word for own in split for word in own]))
    table = np.zeros((len(split), lengths.max(initial=1)), np.uint32)
    table[np.arange(table.shape[1]) < lengths[:, None]] = corpus.vocabulary.find(words, STOP)
    table[np.count_nonzero(table, axis=1) < lengths] = STOP
    return table


def _holders(
    material: Material, table: np.ndarray, lacking: I64, width: int
) -> Iterator[tuple[int, int]]:
    """Texts, each with a cell of `lacking`: an n-gram's row has any label and then each group."""
    corpus, first = material.corpus, 0
    index = indexed(table, len(corpus.vocabulary), 1)[0]
    columns = Columns(Layout(1, index.order, " "), corpus.vocabulary, index, len(table))
    is_distinct = np.zeros(len(material), bool)
    is_distinct[material.distinct] = True
    parts = corpus.parts(TASK_SIZE)
    for held in map_ordered(lambda part: present(columns, *part), parts, material.threads):
        rows = first + np.repeat(np.arange(len(held.lengths)), np.diff(held.starts))
        cells, first = held.columns.astype(np.int64) * width, first + len(held.lengths)
        if width > 1:
            rows, cells = np.tile(rows, 2), np.append(cells, cells + 1 + material.group_of[rows])
        useful = np.flatnonzero((lacking[cells] > 0) & is_distinct[rows])
        useful = useful[cells[useful].argsort(kind="stable")]
        rows, cells = rows[useful], cells[useful]
        taken = np.arange(len(cells)) - cells.searchsorted(cells) < lacking[cells]
        np.subtract.at(lacking, cells[taken], 1)
        yield from zip(rows[taken].tolist(), cells[taken].tolist(), strict=True)


class _Text:
    def __init__(self, text: str, tokens: U32, corpus: Corpus) -> None:
        self._data, self._ids, is_word = text.encode(), tokens.tobytes(), tokens != STOP
        self._words_before = is_word.cumsum() - is_word
        spans = _scanned_spans(text, corpus.tokenizer)
        if spans is None or len(spans[0]) != self._words_before[-1]:
            spans = _searched_spans(text, corpus.vocabulary.strings(tokens[is_word]))
        self._starts, self._ends = spans

    def around(self, ids: bytes) -> Example:
        at = self._ids.find(ids)
        while at % 4:  # An id has four bytes.
            at = self._ids.index(ids, at + 1)
        first, data = self._words_before[at // 4], self._data
        start, end = int(self._starts[first]), int(self._ends[first + len(ids) // 4 - 1])
        left, right = max(start - _CONTEXT_BYTES, 0), end + _CONTEXT_BYTES
        before, match, after = (
            str(data[a:b], "utf-8", "ignore")
            for a, b in ((left, start), (start, end), (end, right))
        )
        return Example("…" * (left > 0) + before, match, after + "…" * (right < len(data)))


def _scanned_spans(text: str, tokenizer: Tokenizer) -> tuple[U32, U32] | None:
    """Each token has the bytes of the written word that it was made of."""
    if callable(tokenizer.split):
        return None
    batch, marks = Batch.of_strings([text]), tokenizer.punctuation or bool(tokenizer.symbols)
    by_spaces = tokenizer.split == "spaces"
    words = (scan_spaces(batch, True, False) if by_spaces else scan_words(batch, marks, True)).words
    starts, ends = words.starts.copy(), words.ends.copy()
    if not tokenizer.cleans:
        return starts, ends
    counts = tokenizer.token_lists(Batch.of_strings(words.strings())).token_counts
    assert counts is not None
    return starts.repeat(counts), ends.repeat(counts)


def _searched_spans(text: str, tokens: list[str]) -> tuple[U32, U32]:
    """A splitter gives no places, so each token is looked for behind the last."""
    lowered, spans, end = text.translate(_AS_IN_TOKENS).lower(), [], 0
    for token in (token.translate(_AS_IN_TOKENS).lower().lstrip("▁") for token in tokens):
        start = lowered.find(token, end, end + len(token) + _FARTHEST)
        start, end = (end, end) if start < 0 else (start, start + len(token))
        spans.append((start, end))
    data = np.frombuffer(f"{text} ".encode(), np.uint8)
    starts, ends = np.flatnonzero(data >> 6 != 2).astype(np.uint32)[np.array(spans).T]
    return starts, ends
