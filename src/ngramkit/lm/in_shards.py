"""Training on n-grams that are in shards on disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.assembly import Assembly
from ngramkit.counting.grouping import tally
from ngramkit.counting.index import ABSENT, NgramIndex
from ngramkit.counting.occurrences import ROOT, SHARD
from ngramkit.counting.sharding import ADDRESSES, count_shards
from ngramkit.counting.shards import Shard
from ngramkit.counting.tallying import Notes
from ngramkit.lm.estimation import (
    Level,
    below,
    counts_of_counts,
    estimate_order,
    estimate_unigrams,
    narrowed,
)
from ngramkit.lm.gathering import rewritten, weights_as_notes, word_frequencies
from ngramkit.lm.linking import ASKED, PLACES, Answers, asked_slots, link
from ngramkit.lm.recipe import Recipe
from ngramkit.lm.shard_pruning import BACKOFFS, LOG_PROBS, PRUNED, Pruner
from ngramkit.lm.smoothers import Rule
from ngramkit.lm.tables import widths
from ngramkit.lm.unigrams import Unigrams, chosen_words
from ngramkit.resources.job import Job
from ngramkit.resources.mail import Parcels, letter
from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.arrays import F32, F64, I64, U32, Table
from ngramkit.text.spilling import Chunk, SpilledCorpus
from ngramkit.text.vocabulary import BOS, Vocabulary

_NEW_IDS, _LOWER = "model ids", "lower"


def from_spilled(
    corpus: SpilledCorpus, weights: Iterable[float] | None, recipe: Recipe, job: Job, size: int
) -> "InShards":
    """`gathering.from_corpus`, where a token takes `size` bytes."""
    notes = weights_as_notes(weights, corpus.texts, recipe.order)
    if notes or recipe.changes_tokens:
        tasks = [
            (chunk, notes and notes.values[chunk.texts.start : chunk.texts.stop, 0])
            for chunk in corpus.chunks
        ]
        found = np.zeros(len(corpus.vocabulary))
        for own in job.map("counting", partial(_frequencies, job.scratch, len(found)), tasks):
            found += own
        vocabulary, new_ids = chosen_words(corpus.vocabulary, found, recipe, corpus.tokenizer)
        job.scratch.save(_NEW_IDS, new_ids)
        rewrite = partial(_rewritten, job.scratch, recipe.skip_symbols)
        corpus = corpus.rewritten(job, rewrite, tasks, vocabulary)
    return InShards(corpus, notes, recipe, job, size)


def _frequencies(scratch: Scratch, words: int, task: tuple[Chunk, F64 | None]) -> NDArray[Any]:
    return word_frequencies(*task[0].load(scratch), task[1], words)


def _rewritten(scratch: Scratch, skip_symbols: bool, task: tuple[Chunk, F64 | None]) -> Chunk:
    (chunk, weights), (tokens, text_ends) = task, task[0].load(scratch)
    tokens = rewritten(tokens, text_ends, weights, scratch.load(_NEW_IDS), skip_symbols)
    return chunk.rewritten(scratch, tokens, text_ends)


class InShards:
    """See `training.Ngrams`."""

    def __init__(
        self, corpus: SpilledCorpus, notes: Notes | None, recipe: Recipe, job: Job, size: int
    ) -> None:
        self._job, self._prunes, self._answers = job, recipe.prunes, list[Answers]()
        self._pruner = Pruner(job.scratch, recipe.prune, recipe.only_words is not None)

        def rank(hub: Shard, index: NgramIndex, counts: I64) -> U32:
            if not hub.root_order:
                self.unigrams = Unigrams.of(counts, corpus.vocabulary, corpus.tokenizer, recipe)
                hub.save("counts", 1, self.unigrams.counts)
                self._vocabulary = corpus.vocabulary
                if recipe.prunes:
                    self._vocabulary = self._pruner.choose_words(self.unigrams)
            every = np.arange(len(counts), dtype=np.uint32)
            return self._pruner.rank(hub, index) if recipe.prunes else every

        self._shards = count_shards(corpus, recipe.order, notes, job, size, rank)
        self._tasks = _Tasks(recipe.order, self._shards.capacity, self._pruner)
        if not recipe.prunes:
            self._shards.check_size()

    def frequencies(self, tokens: U32) -> Iterator[tuple[I64, I64]]:
        shards = self._shards
        addresses = shards.all[0].load(ADDRESSES)[tokens] if shards.order > 1 else tokens
        for n in range(2, shards.order + 1):
            contexts, addresses = np.roll(addresses, 1, axis=0), np.full_like(addresses, ABSENT)
            holders, by_shard = shards.of_order(n), contexts[:, SHARD].argsort(kind="stable")
            bounds = contexts[by_shard, SHARD].searchsorted(np.arange(len(shards.all) + 1))
            places = [by_shard[bounds[one.number] : bounds[one.number + 1]] for one in holders]
            tasks = [
                (shard, contexts[own, ROOT], tokens[own])
                for shard, own in zip(holders, places, strict=True)
            ]
            counts, totals = np.zeros((2, len(tokens)), np.int64)
            results = self._job.map("fitting", partial(self._tasks.frequencies, n), tasks)
            for own, found in zip(places, results, strict=True):
                addresses[own], counts[own], totals[own] = found
            yield counts, totals

    def link(self) -> None:
        self._answers = list(link(self._shards, self._job))

    def count_left_extensions(self) -> None:
        self._tasks = replace(self._tasks, left_extensions=True)

    def counts_of_counts(self, most: int) -> list[list[int]]:
        shards, totals = self._shards.all, np.zeros((self._shards.order, most), np.int64)
        results = self._job.map("smoothing", partial(self._tasks.counts_of_counts, most), shards)
        for shard, own in zip(shards, results, strict=True):
            totals[shard.root_order : shard.orders[-1]] += own
        return [*totals.tolist()]

    def estimate(self, rules: Sequence[Rule]) -> tuple[NgramIndex, Vocabulary]:
        shards, job, first = self._shards, self._job, self._shards.all[0]
        counts = narrowed(self._tasks.counts(first, 1))
        log_probs = np.empty(len(counts), np.float32)
        probs = estimate_unigrams(self.unigrams, counts, rules[0], log_probs)
        self._tasks.finish(first, 1, probs, log_probs)
        for n, rule in enumerate(rules[1:], 2):
            answers = self._answers.pop(0)
            tasks = [(shard, answers[shard.number]) for shard in shards.of_order(n)]
            job.run("smoothing", partial(self._tasks.estimate, n, rule), tasks)
            used = [f"{kind}{n}" for kind in (ASKED, _LOWER, PLACES)]
            used += [] if self._prunes else [f"counts{n}"]
            job.remove(shard.name(kind) for shard in shards.all for kind in used)
        if self._prunes:
            job.run("pruning", self._pruner.prune, shards.all)
        assembly = Assembly(shards, job, PRUNED if self._prunes else "")
        return assembly.index(widths(shards.order), LOG_PROBS, BACKOFFS), self._vocabulary


@dataclass(frozen=True)
class _Tasks:
    order: int
    capacity: int
    pruner: Pruner
    left_extensions: bool = False  # whether those are the counts below the top order

    def counts(self, shard: Shard, n: int) -> NDArray[Any]:
        if not self.left_extensions or n == self.order:
            return shard.load("counts", n)
        adjusted = np.zeros(shard.length("counts", n), np.uint32)
        for slots in asked_slots(shard, n, self.capacity):
            tally(slots, len(adjusted), adjusted)
        if (opening := _opening(shard, n)).stop:
            adjusted[opening] = narrowed(shard.load("counts", n)[opening])
        return adjusted

    def counts_of_counts(self, most: int, shard: Shard) -> list[list[int]]:
        return [counts_of_counts(self.counts(shard, n), most) for n in shard.orders]

    def frequencies(self, n: int, task: tuple[Shard, U32, U32]) -> tuple[Table, I64, I64]:
        """With the address of each n-gram as a context."""
        shard, contexts, tokens = task
        counts = shard.load("counts", n)
        slots, own, totals = shard.index(n - 1, n).frequencies(2, counts, contexts, tokens)
        addresses = np.column_stack((np.full_like(slots, shard.number), slots))
        if shard.is_hub and n < self.order:
            addresses[slots != ABSENT] = shard.load(ADDRESSES)[slots[slots != ABSENT]]
        addresses[slots == ABSENT] = ABSENT
        return addresses, own, totals

    def estimate(self, n: int, rule: Rule, task: tuple[Shard, Parcels]) -> None:
        shard, answers = task
        contexts, counts = shard.load("level", n - 1), narrowed(self.counts(shard, n))
        kept = self.pruner.kept(shard, n) if self.pruner.prunes(n) else counts > 0
        lower = answers.read(shard.scratch, f"{_LOWER}{n}", 1).reshape(-1).view(np.float32)
        level = Level(contexts, _opening(shard, n - 1), counts, kept, shard.load(PLACES, n), lower)
        log_probs, backoffs = (
            np.empty(size, np.float32) for size in (len(counts), len(contexts) - 1)
        )
        probs = estimate_order(level, rule, log_probs, backoffs, 1)
        del level, contexts, lower
        shard.save(BACKOFFS, n - 1, backoffs)
        self.finish(shard, n, probs, log_probs)

    def finish(self, shard: Shard, n: int, probs: F32, log_probs: F32) -> None:
        """Keep the logarithms, and answer those who asked for these n-grams as suffixes."""
        shard.save(LOG_PROBS, n, log_probs)
        if n < self.order:
            answers = (probs[slots] for slots in asked_slots(shard, n, self.capacity))
            shard.scratch.write_rows(letter(f"{_LOWER}{n + 1}", shard.number), answers)


def _opening(shard: Shard, n: int) -> slice:
    """Its slots of order n that begin with <s>."""
    if not shard.root_order:
        return slice(BOS, BOS + 1)
    roots = shard.load("roots")
    found = np.flatnonzero((shard.path[0] if shard.path else roots) == np.full(len(roots), BOS))
    if not len(found):
        return slice(0, 0)
    slots = slice(int(found[0]), int(found[-1]) + 1)
    for order in range(shard.root_order, n):
        slots = below(shard.load("level", order), slots)
    return slots
