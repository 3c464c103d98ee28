"""Count a corpus on disk into shards.

A hub's occurrences are passed over twice, a piece at a time. The first pass counts its block, by
which the shards below it are planned; the second sends each occurrence to one of those. They stay
in the order of the text, so each block comes out as it would in memory.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ngramkit.counting.counter import extend, root_index, unigram_index
from ngramkit.counting.index import NgramIndex, level_widths
from ngramkit.counting.occurrences import (
    ROOT,
    SHARD,
    Occurrences,
    Survey,
    note_width,
    notes_on_texts,
)
from ngramkit.counting.shards import RANKING, Shard, Shards
from ngramkit.counting.tallies import Tallies
from ngramkit.counting.tallying import Notes, Tallying
from ngramkit.resources.job import Job
from ngramkit.resources.mail import Mail, Parcels, letter
from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.threads import packed, slices
from ngramkit.text.spilling import Chunk, SpilledCorpus

Load = list[Chunk] | Parcels  # as much of a shard's occurrences as a task takes

# From a hub, its index and its counts to its slots, in the order in which they will be listed
Rank = Callable[[Shard, NgramIndex, I64], U32]

ADDRESSES = "addresses"  # of a hub's slots as contexts: a shard's number, and a root there
_NOTES = "notes"
_TASK_BYTES_PER_WORD = 16


def bytes_per_token(order: int, slot_bytes: int, tallied_orders: int = 0, sums: int = 0) -> int:
    """The memory to allow for, should nearly all n-grams be distinct."""
    notes = 8 * note_width(sums) + tallied_orders * (16 + 8 * sums) if tallied_orders else 0
    return 32 + 4 * order + (order - 1) * slot_bytes + notes


def count_shards(
    corpus: SpilledCorpus,
    order: int,
    notes: Notes | None,
    job: Job,
    token_size: int,
    rank: Rank | None = None,
) -> Shards:
    """It uses the corpus up."""
    words = len(corpus.vocabulary)
    held = corpus.vocabulary.nbytes + words * _TASK_BYTES_PER_WORD * job.local_workers
    capacity = job.shard_capacity(corpus.size, token_size, held)
    shards = Shards(order, capacity)
    sums = notes.values.shape[1] if notes else 0
    counter = _Counter(job.scratch, order, words, notes and notes.tallying, sums)
    if notes:
        _save_notes(job, notes)
    shards.all.append(Shard(job.scratch, 0, (), range(1, 2), is_hub=True))
    shards.all[0].save("roots", "", np.zeros(1, np.uint32))
    sizes = np.array([chunk.size for chunk in corpus.chunks], np.int64)
    hubs = [(shards.all[0], list[Load](corpus.chunks[part] for part in packed(sizes, capacity)))]
    files = [name for chunk in corpus.chunks for name in chunk.files]
    while hubs:
        tasks = [(hub, at, load) for hub, own in hubs for at, load in enumerate(own)]
        surveys = job.map("counting", counter.survey, tasks)
        for hub, own in hubs:
            index, sizes, counts = _count_block(hub, islice(surveys, len(own)), counter)
            shards.slots[hub.number, hub.orders[0]] = len(sizes)
            ranking = rank(hub, index, counts) if rank else np.arange(len(sizes), dtype=np.uint32)
            if hub.orders[0] < order:
                _plan(shards, hub, index, sizes, ranking)
        surveys.close()
        inboxes = _send_on(shards, hubs, counter, job) if hubs[0][0].orders[0] < order else []
        job.remove(files)
        files = [letter(f"{k}{hub.number}", at) for hub, at, _ in tasks for k in ("rows", _NOTES)]
        plain = [(shard, inbox) for shard, inbox in inboxes if not shard.is_hub]
        for slots in job.map("counting", counter.count, plain):
            shards.slots |= slots
        hubs = [(hub, [*inbox.loads(capacity)]) for hub, inbox in inboxes if hub.is_hub]
    job.remove(files)
    return shards


def _save_notes(job: Job, notes: Notes) -> None:
    parts = (
        notes_on_texts(part.start, notes.labels[part], notes.values[part])
        for part in slices(len(notes.labels))
    )
    job.scratch.write_rows(_NOTES, parts)


@dataclass(frozen=True)
class _Counter:
    """The tasks."""

    scratch: Scratch
    order: int
    words: int
    tallying: Tallying | None
    sums: int  # columns of values for each text

    def tallying_of(self, shard: Shard) -> Tallying | None:
        """With the orders as the shard's own index has them, if it has any that are wanted."""
        wanted = [n for n in shard.orders if self.tallying and n in self.tallying.orders]
        if self.tallying is None or not wanted:
            return None
        before = shard.root_order - 1
        return self.tallying._replace(orders=range(wanted[0] - before, wanted[-1] + 1 - before))

    def survey(self, task: tuple[Shard, int, Load]) -> Survey:
        hub, _, load = task
        return self._occurrences(hub, load).survey(self.words, self.tallying_of(hub))

    def send_on(self, task: tuple[Shard, int, Load, int]) -> I64:
        hub, sender, load, receivers = task
        occurrences, depth = self._occurrences(hub, load), self.order - hub.orders[0]
        rows, notes, sizes = occurrences.sent_on(hub.load("routes"), receivers, depth)
        self.scratch.write_rows(letter(f"rows{hub.number}", sender), [rows])
        if notes is not None:
            self.scratch.write_rows(letter(f"{_NOTES}{hub.number}", sender), [notes])
        return sizes

    def count(self, task: tuple[Shard, Parcels]) -> dict[tuple[int, int], int]:
        shard, inbox = task
        index, counts, tallies = self._occurrences(shard, inbox).count(
            shard.load("roots"),
            level_widths(1 + len(shard.orders)),
            self.words,
            self.tallying_of(shard),
        )
        for n, level in enumerate(index.levels, shard.root_order):
            shard.save("level", n, level)
        for own, (n, of_order) in enumerate(zip(shard.orders, counts, strict=True), 2):
            self.save_counts(shard, n, of_order, tallies.get(own))
        return {(shard.number, n): len(own) for n, own in zip(shard.orders, counts, strict=True)}

    def save_counts(
        self, shard: Shard, n: int, counts: U32 | I64, tallies: Tallies | None
    ) -> U32 | I64:
        if tallies is not None and self.tallying and self.tallying.each_time:
            counts = np.zeros(len(counts), np.int64)
            counts[tallies.slots] = np.minimum(tallies.sums[:, 0], 2**62)
        elif tallies is not None:
            shard.save_tallies(n, tallies)
        shard.save("counts", n, counts)
        return counts

    def _occurrences(self, shard: Shard, load: Load) -> Occurrences:
        if isinstance(load, Parcels):
            stride, notes = self.order - shard.root_order + 1, None
            if self.tallying:
                notes = load.read(self.scratch, f"{_NOTES}{shard.hub}", note_width(self.sums))
            rows = load.read(self.scratch, f"rows{shard.hub}", stride)
            return Occurrences(rows.reshape(-1), stride, notes)
        tokens, text_ends = zip(*(chunk.load(self.scratch) for chunk in load), strict=True)
        notes = None
        if self.tallying:
            lengths = np.concatenate([np.diff(ends, prepend=0) for ends in text_ends])
            notes = np.empty((len(lengths), note_width(self.sums)), np.uint32)
            self.scratch.read_rows(_NOTES, load[0].texts.start, notes)
            notes = notes.repeat(lengths, axis=0)
        return Occurrences(np.concatenate(tokens), 1, notes)


def _count_block(
    hub: Shard, surveys: Iterable[Survey], counter: _Counter
) -> tuple[NgramIndex, I64, I64]:
    """The hub's index and, for each slot of its block, the occurrences and the count."""
    by_token, seen = np.zeros(counter.words, np.int64), [np.empty(0, np.uint32)]
    tallying, parts = counter.tallying_of(hub), list[Tallies]()
    if tallying:
        parts.append(Tallies.empty(tallying.documents, counter.sums))
    for survey in surveys:
        seen.append(survey.tokens[by_token[survey.tokens] == 0])
        by_token[survey.tokens] += survey.counts
        if survey.tallies is not None:
            parts.append(survey.tallies)
            if sum(len(part.slots) for part in parts) > 2 * len(parts[0].slots):
                parts = [Tallies.joined(parts).added_up()]

    index, tokens = root_index(hub.load("roots"), 2), np.concatenate(seen)
    tallies = Tallies.joined(parts).added_up() if parts else None
    if hub.root_order:
        extend(index, np.zeros_like(tokens), tokens, 1, 1, counter.words)
        if tallies is not None:
            slots = index.children(2, np.zeros_like(tallies.slots), tallies.slots)
            tallies = tallies._replace(slots=slots).added_up()
    else:
        index.levels[0][-1, -1] = counter.words
        index.levels.extend(unigram_index(counter.words, 1).levels)
    for n, level in enumerate(index.levels, hub.root_order):
        hub.save("level", n, level)
    sizes = by_token[index.tokens(2)]
    return index, sizes, counter.save_counts(hub, hub.orders[0], sizes, tallies).astype(np.int64)


def _plan(shards: Shards, hub: Shard, index: NgramIndex, sizes: I64, ranking: U32) -> None:
    """Make the slots of a hub the roots of new shards."""
    n, tokens = hub.orders[0], index.tokens(2)
    path = (*hub.path, int(index.tokens(1)[0])) if hub.root_order else ()
    addresses, first = np.empty((len(ranking), 2), np.uint32), len(shards.all)
    for ranks in packed(sizes[ranking] + 1, shards.capacity):  # An empty slot takes room too.
        slots, number = ranking[ranks], len(shards.all)
        is_hub = bool(sizes[slots[0]] >= shards.capacity)
        orders = range(n + 1, (n + 1 if is_hub else shards.order) + 1)
        own = range(ranks.start, ranks.stop)
        shards.all.append(Shard(hub.scratch, number, path, orders, is_hub, hub.number, own))
        shards.all[-1].save("roots", "", tokens[slots])
        addresses[slots, SHARD], addresses[slots, ROOT] = number, np.arange(len(slots))
    shards.below[hub.number] = shards.all[first:]
    hub.save(RANKING, "", ranking)
    hub.save(ADDRESSES, "", addresses)
    routes = np.zeros((int(tokens.max(initial=0)) + 1, 2), np.uint32)
    routes[tokens] = addresses - np.array([first, 0], np.uint32)
    hub.save("routes", "", routes)


def _send_on(
    shards: Shards, hubs: list[tuple[Shard, list[Load]]], counter: _Counter, job: Job
) -> list[tuple[Shard, Parcels]]:
    tasks = [
        (hub, sender, load, len(shards.below[hub.number]))
        for hub, loads in hubs
        for sender, load in enumerate(loads)
    ]
    sizes = iter(list(job.map("sorting", counter.send_on, tasks)))
    inboxes: list[tuple[Shard, Parcels]] = []
    for hub, loads in hubs:
        below = shards.below[hub.number]
        mail = Mail(range(len(loads)), list(islice(sizes, len(loads))), len(below))
        inboxes += zip(below, mail.inboxes(), strict=True)
    return inboxes
