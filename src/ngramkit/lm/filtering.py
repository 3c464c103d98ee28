"""Keep documents by their perplexity, in constant memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from ngramkit.lm.evaluation import Totals, joined_measures
from ngramkit.lm.scoring_model import ScoringModel
from ngramkit.reading.batch import Batch
from ngramkit.reading.passing.files import CorpusFiles
from ngramkit.resources.job import Job
from ngramkit.runtime.arrays import F64, Flags
from ngramkit.runtime.paging import drop_pages, in_parts
from ngramkit.runtime.threads import map_ordered

Range = tuple[float, float]  # with both ends

_DIGIT_BITS = 16


@dataclass
class Outcome:
    bounds: Range | None
    read: int = 0
    kept: int = 0
    without_words: int = 0
    totals: Totals = field(default_factory=Totals)


def filter_corpus(
    model: ScoringModel,
    files: CorpusFiles,
    stream: BinaryIO,
    bounds: Range | None,
    percentiles: Range | None,
    job: Job,
) -> Outcome:
    """Without a range, all documents stay; with one, those without words go."""
    measure, outcome = partial(_measured, model.perplexities(), files), Outcome(bounds)
    tasks: Iterator[tuple[Any, F64 | None]] = ((block, None) for block in files.blocks())
    if percentiles:
        sizes: list[int] = []

        def first_pass() -> Iterator[F64]:
            for values, totals in map_ordered(measure, files.blocks(), job.threads):
                outcome.totals += totals
                sizes.append(len(values))
                yield values

        everything = job.scratch.mapped(first_pass(), float)
        low, high = at_percentiles(everything, percentiles)
        outcome.bounds = (max(low, bounds[0]), min(high, bounds[1])) if bounds else (low, high)
        tasks = zip(files.blocks(), _again(everything, sizes), strict=True)

    def passed(task: tuple[Any, F64 | None]) -> tuple[Any, F64, Flags, Totals]:
        (block, known), within = task, outcome.bounds
        values, totals = measure(block) if known is None else (known, Totals())
        kept = (
            (values >= within[0]) & (values <= within[1]) if within else np.ones(len(values), bool)
        )
        return files.written(block, kept, values), values, kept, totals

    with files.writer(stream) as write:
        for written, values, kept, totals in map_ordered(passed, tasks, job.threads):
            write(written)
            outcome.totals += totals
            outcome.read += len(values)
            outcome.kept += int(kept.sum())
            outcome.without_words += int(np.isnan(values).sum())
    outcome.totals.remark_on_unknown_words()
    return outcome


def _measured(
    measure: Callable[[Batch], tuple[F64, Totals]], files: CorpusFiles, block: Any
) -> tuple[F64, Totals]:
    return joined_measures(map(measure, files.texts(block)))


def _again(values: F64, sizes: list[int]) -> Iterator[F64]:
    start = 0
    for size in sizes:
        yield values[start : start + size].copy()
        drop_pages(values)
        start += size


def at_percentiles(values: F64, percentiles: Range) -> Range:
    """The least and the greatest value between `numpy.nanpercentile`'s two."""
    last = sum(int(np.count_nonzero(~np.isnan(part))) for part in in_parts(values)) - 1
    low, high = (round(percent * last / 100, 9) for percent in percentiles)
    if last < 0:
        return math.inf, math.inf
    return _at_rank(values, math.ceil(low)), _at_rank(values, math.floor(high))


def _at_rank(values: F64, rank: int) -> float:
    """Positive numbers sort as their bits do, and before NaN. Each pass settles some of those."""
    known = 0
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        tallies = np.zeros(1 << _DIGIT_BITS, np.int64)
        for part in in_parts(values):
            digits = (part.view(np.uint64) >> np.uint64(shift)) ^ np.uint64(known << _DIGIT_BITS)
            tallies += np.bincount(
                digits[digits < len(tallies)].astype(np.intp), None, len(tallies)
            )
        digit = int(tallies.cumsum().searchsorted(rank, "right"))
        rank, known = rank - int(tallies[:digit].sum()), known << _DIGIT_BITS | digit
    return float(np.uint64(known).view(np.float64))
