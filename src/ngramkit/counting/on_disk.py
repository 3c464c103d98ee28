"""`count` for a corpus on disk."""

from functools import partial

import numpy as np

from ngramkit.counting.assembly import Assembly
from ngramkit.counting.index import NgramIndex, level_widths
from ngramkit.counting.sharding import count_shards
from ngramkit.counting.shards import Shard
from ngramkit.counting.tallies import Tallies
from ngramkit.counting.tallying import Notes
from ngramkit.resources.job import Job
from ngramkit.runtime.arrays import I64
from ngramkit.text.spilling import SpilledCorpus

_TRIMMED = "trimmed words"


def count_on_disk(
    corpus: SpilledCorpus, wanted: range, notes: Notes | None, job: Job, token_size: int
) -> tuple[NgramIndex, dict[int, I64], dict[int, Tallies]]:
    """The index, and each order's counts and tallies, all mapped from files."""
    shards = count_shards(corpus, wanted[-1], notes, job, token_size)
    shards.check_size()
    if corpus.tokenizer.trim:
        job.scratch.save(_TRIMMED, np.array(corpus.tokenizer.trimmed(corpus.vocabulary.strings())))
        job.run("trimming", partial(_trim, wanted, notes is not None), shards.all)
    assembly, tallies = Assembly(shards, job), {}
    totals = {n: assembly.column("counts", n, np.int64) for n in wanted}
    if notes is not None:
        labels, sums = int(notes.labels.max(initial=0)) + 1, notes.values.shape[1]
        shape = labels, notes.tallying.documents, sums
        tallies = {n: assembly.tallies(n, *shape, corpus.tokenizer.trim) for n in wanted}
    return assembly.index(level_widths(wanted[-1])), totals, tallies


def _trim(wanted: range, has_tallies: bool, shard: Shard) -> None:
    index, (at_ends, anywhere) = shard.index(), shard.scratch.load(_TRIMMED)
    holding = shard.holding(index, at_ends, anywhere)
    for own, (n, barred) in enumerate(zip(shard.orders, holding, strict=True), 2):
        if n in wanted:
            counts = shard.load("counts", n) * ~(barred | at_ends[index.tokens(own)])
            shard.save("counts", n, counts)
            if has_tallies:
                shard.save("listed", n, np.flatnonzero(counts[shard.load("tally slots", n)]))
