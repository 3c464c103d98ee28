"""Build a model from an ARPA file, and fill in what other toolkits leave out."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ngramkit.counting.counter import extend, unigram_index
from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.errors import warn
from ngramkit.lm.arpa_parser import ArpaFile, Lines
from ngramkit.lm.model import LanguageModel
from ngramkit.lm.tables import backoffs, log_probs, widths
from ngramkit.reading.lines import line_batches
from ngramkit.reading.sources import Source
from ngramkit.runtime.arrays import F32, U32, Table
from ngramkit.runtime.threads import map_ordered
from ngramkit.text.vocabulary import EOS, STOP, UNK, Vocabulary

_UNLISTED_UNK = -100.0  # as in KenLM


class _Entries(NamedTuple):
    """N-grams of one order. A log probability of NaN is to be filled in by backing off."""

    rows: Table
    probs: F32
    weights: F32


def read_arpa(source: Source, encoding: str | None, threads: int | None) -> LanguageModel:
    arpa = ArpaFile(source.name, line_batches(source, encoding))
    width_of = widths(len(arpa.counts))

    def complete(n: int, entries: list[_Entries]) -> list[_Entries]:
        listed, stated = sum(len(part.rows) for part in entries), arpa.counts[n - 1]
        if listed != stated:
            raise arpa.damaged(f"it lists {listed:,} {n}-grams where its header has {stated:,}")
        return entries

    spelled = Vocabulary()  # as in the file, where the unknown word may be <UNK>
    unigrams = []
    for lines in arpa.section(1):
        words, probs, weights = lines.parse(1)
        unigrams.append(_Entries(spelled.add(words)[:, None], probs, weights))
    unigram = _Entries(*map(np.concatenate, zip(*complete(1, unigrams), strict=True)))
    vocabulary, new_ids = _with_standard_unk(spelled, unigram.rows)
    index = unigram_index(len(vocabulary), width_of[0])
    _set_unigrams(index, unigram._replace(rows=new_ids[unigram.rows]), len(width_of))
    repeats = len(unigram.rows) - int(np.count_nonzero(np.bincount(unigram.rows[:, 0])))

    def parse(n: int, lines: Lines) -> _Entries:
        words, probs, weights = lines.parse(n)
        ids = spelled.find(words, STOP)
        if not ids.all():
            line = lines.batch.offsets.searchsorted(words.starts[ids.argmin()], "right") - 1
            raise lines.fault(int(line), "the file is damaged: a word is not among its 1-grams")
        return _Entries(
            (ids if vocabulary is spelled else new_ids[ids]).reshape(-1, n), probs, weights
        )

    for n in range(2, len(width_of) + 1):
        entries = list(map_ordered(partial(parse, n), arpa.section(n), threads))
        _add_order(index, complete(n, entries), width_of, threads)
        repeats += arpa.counts[n - 1] - index.count(n)
    arpa.finish()
    if repeats:
        warn(f"{arpa.path} lists {repeats:,} n-grams a second time; the later lines count")
    return LanguageModel(index, vocabulary, arpa.tokenizer, {})


def _with_standard_unk(spelled: Vocabulary, listed: Table) -> tuple[Vocabulary, U32]:
    ids, capital = np.arange(len(spelled), dtype=np.uint32), spelled.id("<UNK>", STOP)
    if capital == STOP or UNK in listed:
        return spelled, ids
    return spelled.subset(np.delete(ids, capital))


def _set_unigrams(index: NgramIndex, unigrams: _Entries, order: int) -> None:
    ids, probs = unigrams.rows[:, 0], log_probs(index, 1)
    probs[UNK] = _UNLISTED_UNK
    probs[ids] = unigrams.probs
    if order > 1:
        backoffs(index, 1)[ids] = unigrams.weights
    if EOS not in ids:
        probs[EOS] = probs[UNK]


def _add_order(
    index: NgramIndex, entries: list[_Entries], width_of: list[int], threads: int | None
) -> None:
    """Add the next level. Every prefix and suffix of its n-grams ends up in the level below."""
    n = index.order + 1

    def locate(part: _Entries) -> tuple[U32, Table]:
        prefixes, suffixes = part.rows[:, :-1], part.rows[:, 1:]
        parents = index.find(prefixes)
        lacking = prefixes[parents == ABSENT], suffixes[index.find(suffixes) == ABSENT]
        return parents, np.concatenate(lacking)

    entries = entries or [_unlisted(np.empty((0, n), np.uint32))]
    parents, lacking = zip(*map_ordered(locate, entries, threads), strict=True)
    if any(map(len, lacking)):
        slots = index.filled(n - 1)
        values = log_probs(index, n - 1)[slots], backoffs(index, n - 1)[slots]
        shorter = [_Entries(index.rows(n - 1, slots), *values), *map(_unlisted, lacking)]
        index.levels.pop()
        _add_order(index, shorter, width_of, threads)
        parents, _ = zip(*map_ordered(locate, entries, threads), strict=True)

    tokens = np.concatenate([part.rows[:, -1] for part in entries])
    extend(index, np.concatenate(parents), tokens, width_of[n - 1], threads)

    def place(number: int) -> U32:
        rows, probs, _ = entries[number]
        if (unlisted := np.isnan(probs)).any():
            probs[unlisted] = backoffs(index, n - 1)[parents[number][unlisted]]
            probs[unlisted] += log_probs(index, n - 1)[index.find(rows[unlisted, 1:])]
        return index.children(n, parents[number], rows[:, -1])

    for part, slots in zip(entries, map_ordered(place, range(len(entries)), threads), strict=True):
        log_probs(index, n)[slots] = part.probs
        if n < len(width_of):
            backoffs(index, n)[slots] = part.weights


def _unlisted(rows: Table) -> _Entries:
    return _Entries(rows, np.full(len(rows), np.nan, np.float32), np.zeros(len(rows), np.float32))
