"""What every part of a report draws on: the texts, their tokens, their groups, and samples."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ngramkit.classify.splits import text_hashes
from ngramkit.counting.grouping import tally
from ngramkit.counting.labels import labels_for, number_labels
from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.columns import is_table
from ngramkit.reading.documents import Documents, read
from ngramkit.reading.texts import Texts, batches
from ngramkit.report.stop_words import language_of
from ngramkit.runtime.arrays import I64, U32, Flags
from ngramkit.runtime.threads import TASK_SIZE
from ngramkit.text.corpus import Corpus, encode_batches
from ngramkit.text.numbering import renumber
from ngramkit.text.spelling_out import without_stops
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or
from ngramkit.text.vocabulary import RESERVED, STOP, Vocabulary, Words

NO_LABEL, OTHER_LABELS = "(no label)", "(other labels)"

_MOST_GROUPS = 60
_WORDS_ALWAYS_KEPT = 400  # of a text in a sample


class CannotTellError(Exception):
    """A part of the report is left out. The message tells the reader why."""


class Sample(NamedTuple):
    rows: I64  # in random order
    most_words: int  # of one text
    note: str  # for the reader; empty if nothing is missing


@dataclass(frozen=True)
class Material:
    documents: Documents | None
    batches: list[Batch]
    corpus: Corpus
    language: str
    groups: list[str]  # the labels' names, the largest first; empty without labels
    group_of: U32  # by text
    label_count: int
    seed: int
    threads: int | None

    @classmethod
    def of(
        cls,
        texts: Texts,
        labels: Iterable[Any] | None,
        tokenizer: Tokenizer | None,
        seed: int,
        threads: int | None,
    ) -> "Material":
        if tokenizer_or(Tokenizer(), tokenizer).unit != "words":
            raise InputError("a report is about words; leave out the tokenizer's unit")
        if isinstance(labels, str | bytes):
            raise TypeError("labels takes a label for each text; name a column in read(label=...)")
        texts = read(texts) if isinstance(texts, os.PathLike) or is_table(texts) else texts
        documents = texts if isinstance(texts, Documents) else None
        parts = [*batches(texts)]
        corpus = encode_batches(parts, tokenizer, False, threads)
        if not corpus.tokens.any():
            raise InputError("the texts hold no words; check the file and the column of the text")
        by = (documents is not None and documents.has_labels) if labels is None else labels
        found, numbers = labels_for(texts, by, len(corpus.text_ends), "labels")
        parts = [*map(Batch.as_texts, parts)]
        corpus, groups = _without_spaces(corpus), _groups(found, numbers)
        return cls(documents, parts, corpus, language_of(corpus), *groups, seed, threads)

    def __len__(self) -> int:
        return len(self.corpus.text_ends)

    @cached_property
    def lengths(self) -> I64:
        """In words."""
        parts = map(without_stops, self.corpus.parts(8 * TASK_SIZE))
        return np.concatenate([np.diff(ends, prepend=0) for _, ends in parts])

    @cached_property
    def shuffled(self) -> tuple[I64, Flags]:
        """The texts in an order that the file's does not affect, and which repeat the last."""
        hashes = text_hashes(self.batches, self.seed)
        order = np.lexsort((self.group_of, hashes))
        return order, np.append(False, np.diff(hashes[order]) == 0)

    @cached_property
    def distinct(self) -> I64:
        """Texts with words, shuffled. One that is repeated under its label stands once."""
        order, repeats = self.shuffled
        is_copy = repeats & (np.diff(self.group_of[order], prepend=0) == 0)
        return order.compress(~is_copy & (self.lengths[order] > 0))

    @cached_property
    def unique(self) -> I64:
        """`distinct`, whatever the labels."""
        order, repeats = self.shuffled
        return order.compress(~repeats & (self.lengths[order] > 0))

    def sample(self, most_texts: int, most_words: int, among: I64 | None = None) -> Sample:
        among = self.unique if among is None else among
        each = max(most_words // min(len(among) or 1, most_texts), _WORDS_ALWAYS_KEPT)
        lengths = self.lengths[among[:most_texts]]
        each = max(each, int(lengths.max(initial=0))) if lengths.sum() <= most_words else each
        rows = among[: np.minimum(lengths, each).cumsum().searchsorted(most_words, "right")]
        return Sample(rows, each, self.note_on(rows, each, len(among)))

    def note_on(self, rows: I64, most_words: int, total: int) -> str:
        used = [f"a random {len(rows):,} of {total:,} texts"] * (len(rows) < total)
        if self.lengths[rows].max(initial=0) > most_words:
            used.append(f"the first {most_words:,} words of longer texts")
        return f"Sampled: this part uses {', and '.join(used)}." if used else ""

    def tokens(self, row: int) -> U32:
        ends = self.corpus.text_ends
        return self.corpus.tokens[ends[row - 1] if row else 0 : ends[row]]

    def text(self, row: int) -> str:
        batch = int(self._batch_starts.searchsorted(row, "right")) - 1
        return self.batches[batch].string(row - int(self._batch_starts[batch])).strip()

    def texts(self, sample: Sample) -> list[str]:
        """A long one is cut in proportion to its words."""
        kept = sample.most_words / self.lengths[sample.rows]
        texts = zip(map(self.text, sample.rows.tolist()), kept.tolist(), strict=True)
        return [text if share >= 1 else text[: int(share * len(text))] for text, share in texts]

    def corpus_of(self, sample: Sample) -> Corpus:
        """With a vocabulary of its own."""
        parts = (self.tokens(row) for row in sample.rows.tolist())
        cut = [own[: own.nonzero()[0][: sample.most_words][-1] + 2] for own in parts]
        tokens, ends = np.concatenate(cut), np.cumsum([*map(len, cut)])
        tokens[ends - 1] = STOP
        used = tally(tokens, len(self.corpus.vocabulary)).nonzero()[0].astype(np.uint32)
        vocabulary, new_ids = self.corpus.vocabulary.subset(used[used >= len(RESERVED)])
        return Corpus(new_ids[tokens], ends, vocabulary, self.corpus.tokenizer)

    def pretokenized(self, sample: Sample) -> list[str]:
        """The texts written from their ids, a sentence a line, so that none is tokenized again."""
        corpus = self.corpus_of(sample)
        words = np.array(["\n", *corpus.vocabulary.strings()[1:]], object)[corpus.tokens].tolist()
        return [" ".join(words[a : b - 1]) for a, b in pairwise([0, *corpus.text_ends.tolist()])]

    @cached_property
    def _batch_starts(self) -> I64:
        return np.cumsum([0, *map(len, self.batches)])


def _without_spaces(corpus: Corpus) -> Corpus:
    """Spaces part an n-gram's tokens, so those within a token become no-break spaces."""
    words = corpus.vocabulary.batch()
    if np.count_nonzero(words.data[: words.size] <= ord(" ")) == len(words):
        return corpus
    vocabulary = Vocabulary()
    joined = [re.sub(r"(?a)\s", "\xa0", word) for word in words.strings()]
    renumber(corpus.tokens, vocabulary.add(Words.of(Batch.of_strings(joined))))
    return replace(corpus, vocabulary=vocabulary)


def _name(label: Any) -> str:
    if isinstance(label, float) and label.is_integer():  # as pandas has those beside a gap
        return str(int(label))
    return NO_LABEL if label is None or not str(label).strip() else str(label)


def _groups(labels: list[Any] | None, numbers: U32) -> tuple[list[str], U32, int]:
    if not labels or labels == [None]:
        return [], numbers, 0
    names, merged = number_labels([*map(_name, labels)])
    sizes = np.bincount(merged[numbers]).tolist()
    order = sorted(range(len(names)), key=lambda at: (-sizes[at], names[at]))
    groups = [str(names[at]) for at in order[:_MOST_GROUPS]]
    groups += [OTHER_LABELS] * (len(names) > _MOST_GROUPS)
    ranks = np.minimum(np.argsort(order), _MOST_GROUPS).astype(np.uint32)
    return groups, ranks[merged][numbers], len(names) - (NO_LABEL in names)
