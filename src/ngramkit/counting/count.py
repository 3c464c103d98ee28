"""`count`: from texts to their counts."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.counter import count_corpus
from ngramkit.counting.counts import NgramCounts
from ngramkit.counting.index import NgramIndex, level_widths
from ngramkit.counting.labels import labels_for
from ngramkit.counting.measures import column_names, values_to_sum
from ngramkit.counting.on_disk import count_on_disk
from ngramkit.counting.sharding import bytes_per_token
from ngramkit.counting.tallies import Tallies
from ngramkit.counting.tallying import Notes, Tallier, Tallying
from ngramkit.counting.windows import Orders, orders
from ngramkit.reading.documents import Documents
from ngramkit.reading.texts import Texts
from ngramkit.resources.job import Engine, Job
from ngramkit.resources.memory import Size
from ngramkit.runtime.arrays import Flags
from ngramkit.storage.atomic import StrPath
from ngramkit.text.corpus import Corpus
from ngramkit.text.spilling import SpilledCorpus, encode_within, engine_for
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import Vocabulary

_SLOT_BYTES = 12  # a token, a first child and a count


def count(
    texts: Texts | Corpus,
    n: Orders = 1,
    *,
    by: Iterable[Any] | bool | None = None,
    documents: bool = False,
    sums: Any = None,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
    memory: Size | None = None,
    temp_dir: StrPath | None = None,
    engine: Engine | None = None,
) -> NgramCounts:
    """Count n-grams exactly. None of them crosses the end of a sentence.

    n: `3` counts trigrams alone, and `(1, 3)` all orders up to them.
    by: a label for each text, to be counted apart as well. True takes the labels that `read`
        finds, without a second pass over the files.
    documents: also count the texts that hold each n-gram.
    sums: a frame or dict of columns with a number for each text. They are added up over the texts
        that hold an n-gram, each text once.
    memory, temp_dir: past a budget such as "2G", the work and its result go to files in that
        folder. The default is half of the memory that this process may still take.
    engine: "ray" counts on a Ray cluster.

    >>> count(["Profit rose.", "Profit rose again."], n=2)["profit rose"]
    2
    """
    wanted = orders(n)
    if isinstance(by, str | bytes):
        raise TypeError("by takes a label for each text, not a column's name: pass the column")
    if by is True and not isinstance(texts, Documents):
        raise TypeError("by=True is for what read returns: pass a label for each text")
    sums = {} if sums is None else sums
    columns = len(column_names(sums))
    tallied = documents or columns or not (by is None or by is False)
    token_size = bytes_per_token(wanted[-1], _SLOT_BYTES, len(wanted) if tallied else 0, columns)
    with Job(memory, temp_dir, engine_for(texts, engine), threads) as job:
        corpus = (
            texts
            if isinstance(texts, Corpus)
            else encode_within(job, texts, tokenizer, False, token_size)
        )
        vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
        labels, text_labels = labels_for(texts, by, corpus.texts, "by")
        summed, values = values_to_sum(sums, corpus.texts)
        notes = Notes(Tallying(wanted, documents), text_labels, values) if tallied else None
        if isinstance(corpus, SpilledCorpus):
            index, totals, tallies = count_on_disk(corpus, wanted, notes, job, token_size)
        else:
            index, totals, tallies = _count_in_memory(corpus, wanted, notes, threads)
    return NgramCounts(tokenizer, vocabulary, index, totals, labels, tallies, summed)


def _count_in_memory(
    corpus: Corpus, wanted: range, notes: Notes | None, threads: int | None
) -> tuple[NgramIndex, dict[int, NDArray[Any]], dict[int, Tallies]]:
    vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
    tallier = notes and Tallier(corpus.text_ends, notes)
    index, counts = count_corpus(corpus, level_widths(wanted[-1]), threads, tallier)
    totals, tallies = {n: counts[n - 1] for n in wanted}, tallier.result() if tallier else {}
    del tallier
    if tokenizer.trim:
        for order, barred in enumerate(trimmed(index, vocabulary, tokenizer), 1):
            if order in totals:
                totals[order][barred] = 0
        for order, rows in tallies.items():
            tallies[order] = rows.take(np.flatnonzero(totals[order][rows.slots]))
    return index, totals, tallies


def trimmed(index: NgramIndex, vocabulary: Vocabulary, tokenizer: Tokenizer) -> Iterator[Flags]:
    """For n = 1, 2, ...: which n-grams hold a token where the tokenizer's `trim` bars it."""
    at_ends, anywhere = tokenizer.trimmed(vocabulary.strings())
    for n, barred in enumerate(index.holding(at_ends, anywhere), 1):
        yield barred | at_ends[index.tokens(n)]
