"""Prune shards, each by itself.

A pruned block is hashed anew, which changes the order of everything below it. What is pruned
depends on the counts alone, so a hub ranks its slots in their later order from the start.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramkit.counting.counter import unigram_index
from ngramkit.counting.index import NgramIndex, level_widths
from ngramkit.counting.rebuild import Selection, rebuild
from ngramkit.counting.shards import RANKING, Shard
from ngramkit.lm.unigrams import Unigrams
from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.arrays import U32, Flags
from ngramkit.text.vocabulary import Vocabulary

LOG_PROBS, BACKOFFS = "log probs", "backoffs"
PRUNED = "pruned "  # before the names of a pruned shard's files
_BARRED, _NEW_IDS, _KEPT_WORDS = "barred words", "pruned ids", "kept words"


@dataclass(frozen=True)
class Pruner:
    scratch: Scratch
    thresholds: Sequence[int]
    bars_words: bool

    def choose_words(self, unigrams: Unigrams) -> Vocabulary:
        kept = np.flatnonzero(unigrams.kept).astype(np.uint32)
        vocabulary, new_ids = unigrams.vocabulary.subset(kept)
        self.scratch.save(_KEPT_WORDS, kept)
        self.scratch.save(_NEW_IDS, new_ids)
        if unigrams.barred is not None:
            self.scratch.save(_BARRED, unigrams.barred)
        return vocabulary

    def prunes(self, n: int) -> bool:
        return self.bars_words or self.thresholds[n - 1] > 0

    def kept(self, shard: Shard, n: int) -> Flags:
        kept = shard.load("counts", n) > self.thresholds[n - 1]
        if self.bars_words:
            barred = self.scratch.load(_BARRED)
            kept &= ~shard.holding(shard.index(last=n), barred, barred)[-1]
        return np.asarray(kept)

    def rank(self, hub: Shard, index: NgramIndex) -> U32:
        _, (kept,), (moved,) = self._rebuilt(hub, index)
        ranks = np.full(index.slots(2), index.slots(2), np.uint32)
        ranks[kept] = moved
        return ranks.argsort(kind="stable").astype(np.uint32)

    def prune(self, shard: Shard) -> None:
        smaller, kept, moved = self._rebuilt(shard, shard.index())
        for n, level in enumerate(smaller.levels, shard.root_order):
            shard.save(f"{PRUNED}level", n, level)
        if shard.is_hub:
            shard.save(PRUNED + RANKING, "", np.sort(moved[0]))
        if shard.root_order:
            shard.save(PRUNED + BACKOFFS, shard.root_order, shard.load(BACKOFFS, shard.root_order))
        for own, (n, old, new) in enumerate(zip(shard.orders, kept, moved, strict=True), 2):
            for kind in (LOG_PROBS, BACKOFFS) if n < shard.orders[-1] else (LOG_PROBS,):
                values = np.zeros(smaller.slots(own), np.float32)
                values[new] = shard.load(kind, n)[old]
                shard.save(PRUNED + kind, n, values)

    def _rebuilt(self, shard: Shard, index: NgramIndex) -> tuple[NgramIndex, list[U32], list[U32]]:
        """The pruned index and, for each order, the slots that are kept and their new ones."""
        new_ids = self.scratch.load(_NEW_IDS)
        if not shard.root_order:
            kept = [self.scratch.load(_KEPT_WORDS)]
            words = unigram_index(len(kept[0]) + 1, 1)  # with STOP
            return NgramIndex([index.levels[0], *words.levels]), kept, [new_ids[kept[0]]]
        kept = [np.flatnonzero(self.kept(shard, n)).astype(np.uint32) for n in shard.orders]
        selection = Selection(index, new_ids, [new_ids[:0], *kept])
        widths = level_widths(index.order)
        smaller, moves = rebuild([selection], len(new_ids), widths, 1, index.tokens(1))
        return smaller, kept, [moved[old] for old, (moved,) in zip(kept, moves[1:], strict=True)]
