"""Find phrases in rounds: pairs of words, and then pairs with a phrase in them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngramkit.counting.grouping import tally
from ngramkit.phrases.association import Pairs, log_likelihood
from ngramkit.phrases.joining import Round
from ngramkit.phrases.pairs import BARRIER, CONNECTOR, FRESH, SEEN, count_pairs
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import F64, I64, U8, U32, Table
from ngramkit.text.corpus import Corpus
from ngramkit.text.vocabulary import BOS, EOS, STOP, Words


class Found(NamedTuple):
    rounds: list[Round]
    counts: I64  # by phrase, round after round
    scores: F64


@dataclass(frozen=True)
class Finder:
    measure: Callable[[Pairs], F64]
    threshold: float
    min_count: int
    max_words: int
    connectors: Iterable[str]
    delimiter: str
    threads: int | None

    def find(self, corpus: Corpus) -> tuple[Found, Corpus]:
        """The phrases, and the corpus with them joined. Its vocabulary gains their tokens."""
        vocabulary, roles = corpus.vocabulary, self._roles(corpus)
        sizes = np.ones(len(roles), np.int64)  # by token: its words, without connectors
        rounds, counts, scores = list[Round](), [np.empty(0, np.int64)], [np.empty(0)]
        totals: tuple[int, int] | None = None
        for _ in range(self.max_words - 1):
            table, together, distinct = self._frequent_pairs(corpus, roles)
            alone = tally(corpus.tokens, len(roles)).astype(float)
            types = distinct + int(np.count_nonzero(alone[roles > CONNECTOR]))
            totals = totals or (int(alone[STOP + 1 :].sum()), types)
            first, last = table[:, 0], table[np.arange(len(table)), (table != STOP).sum(axis=1) - 1]
            pairs = Pairs(
                together.astype(float), alone[first], alone[last], *totals, self.min_count
            )
            score, size = self.measure(pairs), sizes[first] + sizes[last]
            passes = (score > self.threshold) & (size <= self.max_words)
            if self.measure is log_likelihood and self.threshold >= 0:
                passes &= pairs.together > pairs.expected  # It is high for words that shun, too.
            chosen = np.flatnonzero(passes)
            if not len(chosen):
                break
            table = table[chosen, : (table[chosen] != STOP).sum(axis=1).max()]
            joined = vocabulary.add(Words.of(vocabulary.joined(table, self.delimiter)))
            rounds.append(Round(table, joined))
            counts.append(together[chosen].astype(np.int64))
            scores.append(score[chosen])
            corpus = rounds[-1].apply(corpus, self.threads)

            added = 0, len(vocabulary) - len(roles)
            roles, sizes = np.pad(np.minimum(roles, SEEN), added), np.pad(sizes, added)
            sizes[joined] = size[chosen]
            roles[joined] = np.where(sizes[joined] < self.max_words, FRESH, BARRIER)
        return Found(rounds, np.concatenate(counts), np.concatenate(scores)), corpus

    def _frequent_pairs(self, corpus: Corpus, roles: U8) -> tuple[Table, U32, int]:
        none = np.empty((0, 2), np.uint32), np.empty(0, np.uint32), 0
        found = none, *count_pairs(corpus.tokens, roles, self.min_count, self.threads)
        tables, counts, distinct = zip(*found, strict=True)
        width = max(table.shape[1] for table in tables if len(table) or table is none[0])
        padded = [np.pad(own, ((0, 0), (0, width - own.shape[1]))) for own in tables if len(own)]
        return np.concatenate(padded or [none[0]]), np.concatenate(counts), sum(distinct)

    def _roles(self, corpus: Corpus) -> U8:
        vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
        roles = np.full(len(vocabulary), FRESH, np.uint8)
        if tokenizer.split == "words" and (tokenizer.punctuation or tokenizer.symbols):
            roles[[not any(map(str.isalnum, word)) for word in vocabulary.strings()]] = BARRIER
        if tokenizer.trim and tokenizer.numbers == "drop":
            roles[tokenizer.trimmed(vocabulary.strings())[1]] = BARRIER
        roles[vocabulary.find(Words.of(Batch.of_strings([*self.connectors])), STOP)] = CONNECTOR
        roles[[STOP, BOS, EOS]] = BARRIER
        return roles
