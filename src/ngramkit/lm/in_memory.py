"""Training on n-grams that are all in one index."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ngramkit.counting.grouping import tally
from ngramkit.counting.index import NgramIndex
from ngramkit.lm.estimation import Level, below, counts_of_counts, estimate_order, estimate_unigrams
from ngramkit.lm.pruning import keep_only
from ngramkit.lm.recipe import Recipe
from ngramkit.lm.smoothers import Rule
from ngramkit.lm.tables import backoffs, log_probs
from ngramkit.lm.unigrams import Unigrams
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered, run_all
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, STOP, Vocabulary


class InMemory:
    """See `training.Ngrams`."""

    def __init__(
        self,
        index: NgramIndex,
        counts: list[U32],
        vocabulary: Vocabulary,
        tokenizer: Tokenizer,
        recipe: Recipe,
        threads: int | None,
    ) -> None:
        self.unigrams = Unigrams.of(counts[0], vocabulary, tokenizer, recipe)
        self._index, self._counts, self._prunes = index, counts, recipe.prunes
        self._suffixes, self._threads = list[U32](), threads
        self._kept = [count > least for count, least in zip(counts, recipe.prune, strict=True)]
        if (barred := self.unigrams.barred) is not None:
            for flags, holds_one in zip(self._kept, index.holding(barred, barred), strict=True):
                flags &= ~holds_one
        self._kept[0] = self.unigrams.kept
        self._opening = [slice(BOS, BOS + 1)]  # each order's slots of n-grams that begin with <s>
        for contexts in index.levels[:-1]:
            self._opening.append(below(contexts, self._opening[-1]))

    def frequencies(self, tokens: U32) -> Iterator[tuple[I64, I64]]:
        slots = tokens
        for n, counts in enumerate(self._counts[1:], 2):
            slots, own, total = self._index.frequencies(n, counts, np.roll(slots, 1), tokens)
            yield own, total

    def link(self) -> None:
        with progress("linking", sum(map(len, self._counts[1:])), " n-grams") as advance:
            for links in self._index.suffixes(self._threads):
                self._suffixes.append(links)
                advance(len(links))

    def count_left_extensions(self) -> None:
        def adjust(n: int) -> None:
            adjusted = tally(self._suffixes[n - 1], self._index.slots(n) + 1)[:-1]
            adjusted[self._opening[n - 1]] = self._counts[n - 1][self._opening[n - 1]]
            self._counts[n - 1] = adjusted

        run_all(adjust, range(self._index.order - 1, 0, -1), self._threads)
        self._counts[0][STOP] = 0

    def counts_of_counts(self, most: int) -> list[list[int]]:
        return list(map_ordered(partial(counts_of_counts, most=most), self._counts, self._threads))

    def estimate(self, rules: Sequence[Rule]) -> tuple[NgramIndex, Vocabulary]:
        index, counts, kept, threads = self._index, self._counts, self._kept, self._threads
        lower = estimate_unigrams(self.unigrams, counts.pop(0), rules[0], log_probs(index, 1))
        with progress("smoothing", sum(map(len, counts)), " n-grams") as advance:
            for n, rule in enumerate(rules[1:], 2):
                contexts = index.levels[n - 2], self._opening[n - 2]
                level = Level(*contexts, counts.pop(0), kept[n - 1], self._suffixes.pop(0), lower)
                columns = log_probs(index, n), backoffs(index, n - 1)
                lower = estimate_order(level, rule, *columns, threads)
                del level
                advance(len(lower))
        del lower
        if self._prunes:
            return keep_only(index, self.unigrams.vocabulary, kept, threads)
        return index, self.unigrams.vocabulary
