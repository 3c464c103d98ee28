"""Suffix links between shards.

An n-gram's suffix is a child of its context's suffix. So, an order at a time, each shard asks the
shards that hold those contexts, and they note which of their slots were `ASKED` for. These notes
later serve to count left extensions, and to answer with probabilities. The asker keeps each slot's
place among its answers.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ngramkit.counting.index import LISTED, TOKEN, block_of
from ngramkit.counting.occurrences import ROOT, SHARD
from ngramkit.counting.sharding import ADDRESSES
from ngramkit.counting.shards import RANKING, Shard, Shards
from ngramkit.resources.job import Job
from ngramkit.resources.mail import Mail, Parcels, letter
from ngramkit.runtime.arrays import I64, U32, Out, Table, unsigned
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import slices
from ngramkit.text.vocabulary import STOP

ASKED, PLACES = "asked", "places"
_QUESTIONS, _ONWARD, _FOR_ROOTS = "questions", "onward", "suffixes"

Answers = dict[int, Parcels]  # by the number of the shard that asked


def link(shards: Shards, job: Job) -> Iterator[Answers]:
    """For n = 2, 3, ...: where the shards of order n find their answers."""
    is_hub = np.array([shard.is_hub for shard in shards.all])
    answers: Answers = {}
    for n in range(2, shards.order + 1):
        askers, holders = shards.of_order(n), shards.of_order(n - 1)
        hubs = [(shard, answers.get(shard.number)) for shard in holders if shard.is_hub]
        job.run("linking", partial(_pass_down, is_hub), hubs)
        tasks = [(shard, answers.get(shard.number)) for shard in askers]
        sizes = list(job.map("linking", partial(_ask, n, is_hub), tasks))
        mail = Mail([shard.number for shard in askers], sizes, len(shards.all))
        inboxes = list(mail.inboxes())
        asked = [(shard, inboxes[shard.number]) for shard in holders]
        job.run("linking", partial(_look_up, n, shards.capacity, n < shards.order), asked)
        job.remove(letter(f"{_QUESTIONS}{n}", shard.number) for shard in askers)
        answers = dict(zip((shard.number for shard in askers), mail.answers(), strict=True))
        yield answers


def asked_slots(shard: Shard, n: int, most: int) -> Iterator[U32]:
    """The slots of its n-grams that are suffixes, once for each time and `most` at a time."""
    name = letter(f"{ASKED}{n + 1}", shard.number)
    for part in slices(shard.scratch.size(name) // 4, most):
        rows = np.empty((part.stop - part.start, 1), np.uint32)
        yield shard.scratch.read_rows(name, part.start, rows).reshape(-1)


def _suffix_addresses(shard: Shard, n: int, answers: Parcels, is_hub: np.ndarray) -> Table:
    """Where the suffixes of its n-grams are contexts: a row for each answer, and one to spare."""
    addresses, at = np.zeros((answers.sizes.sum() + 1, 2), np.uint32), 0
    for number, (holder, size) in enumerate(zip(answers.senders, answers.sizes, strict=True)):
        parcel, rows = answers.take(slice(number, number + 1)), addresses[at : at + size]
        if is_hub[holder]:
            rows[:] = parcel.read(shard.scratch, f"{_ONWARD}{n}", 2)
        else:
            rows[:, SHARD], rows[:, ROOT:] = holder, parcel.read(shard.scratch, f"{ASKED}{n}", 1)
        at += size
    return addresses


def _pass_down(is_hub: np.ndarray, task: tuple[Shard, Parcels | None]) -> None:
    """A hub's slots are the roots of other shards, which need their suffixes."""
    (hub, answers), n = task, task[0].orders[0]
    ranking = hub.load(RANKING)
    addresses = np.zeros((len(ranking), 2), np.uint32)  # the empty context's, for unigrams
    if answers is not None:
        addresses = _suffix_addresses(hub, n, answers, is_hub)[hub.load(PLACES, n)[ranking]]
    hub.scratch.write_rows(hub.name(_FOR_ROOTS), [addresses])


def _ask(n: int, is_hub: np.ndarray, task: tuple[Shard, Parcels | None]) -> I64:
    shard, answers = task
    if answers is None:
        addresses = np.empty((len(shard.ranks), 2), np.uint32)
        shard.scratch.read_rows(letter(_FOR_ROOTS, shard.hub), shard.ranks.start, addresses)
        known = np.arange(len(addresses), dtype=np.uint32)
    else:
        addresses = _suffix_addresses(shard, n - 1, answers, is_hub)
        known = shard.load(PLACES, n - 1)
    contexts, level = shard.index(n - 1, n).levels
    sizes, places = np.zeros(len(is_hub), np.int64), np.empty(len(level) - 1, np.uint32)
    _count_questions(contexts, level, addresses, known, sizes)
    questions = np.empty((sizes.sum(), 2), np.uint32)
    _list_questions(contexts, level, addresses, known, sizes.cumsum() - sizes, questions, places)
    shard.scratch.write_rows(letter(f"{_QUESTIONS}{n}", shard.number), [questions])
    shard.save(PLACES, n, places)
    return sizes


def _look_up(n: int, capacity: int, goes_on: bool, task: tuple[Shard, Parcels]) -> None:
    shard, inbox = task
    index = shard.index(n - 2, n - 1)

    def found() -> Iterator[U32]:
        for load in inbox.loads(capacity):
            contexts, tokens = load.read(shard.scratch, f"{_QUESTIONS}{n}", 2).T
            yield index.children(2, contexts.copy(), tokens) if shard.root_order else tokens

    shard.scratch.write_rows(letter(f"{ASKED}{n}", shard.number), found())
    if shard.is_hub and goes_on:
        addresses = shard.load(ADDRESSES)
        onward = (addresses.take(slots, axis=0) for slots in asked_slots(shard, n - 1, capacity))
        shard.scratch.write_rows(letter(f"{_ONWARD}{n}", shard.number), onward)


@kernel
def _count_questions(
    contexts: Table, level: Table, addresses: Table, known: U32, sizes: Out[I64]
) -> None:
    """A context's suffix is at `addresses[known[context]]`."""
    for context in range(len(known)):
        first, size = block_of(contexts, context)
        children = size
        if size > LISTED:
            children = 0
            for slot in range(unsigned(first), unsigned(first + size)):
                children += level[slot, TOKEN] != STOP
        sizes[addresses[known[context], SHARD]] += children


@kernel
def _list_questions(
    contexts: Table,
    level: Table,
    addresses: Table,
    known: U32,
    cursors: Out[I64],
    questions: Out[Table],
    places: Out[U32],
) -> None:
    """An empty slot's place is the one after the last."""
    for context in range(len(known)):
        first, size = block_of(contexts, context)
        shard, suffix = addresses[known[context], SHARD], addresses[known[context], ROOT]
        at = unsigned(cursors[shard])
        for slot in range(unsigned(first), unsigned(first + size)):
            places[slot] = len(questions)
            token = level[slot, TOKEN]
            if token != STOP:
                questions[at, 0], questions[at, 1], places[slot] = suffix, token, at
                at += unsigned(1)
        cursors[shard] = at
