"""The two steps from which every index is built: group items by a key, and split the groups.

An item is a position in an array of tokens. Both steps are stable, so the result depends on the
input alone, and neither compares or sorts.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngramkit.counting.index import block_size, home, most_slots
from ngramkit.runtime.arrays import U32, Out, signed, unsigned
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.shrinking import ShrinkingArray
from ngramkit.runtime.threads import TASK_SIZE, map_ordered, run_all, slices, thread_count
from ngramkit.text.vocabulary import STOP

_LOOKAHEAD, _HALF_LOOKAHEAD = unsigned(64), unsigned(32)
_KEYS_PER_CALL = 1 << 24  # Ctrl-C is noticed between calls.


class Blocks(NamedTuple):
    """The children of some consecutive parents."""

    sizes: U32  # each parent's number of slots
    tokens: U32  # each slot's token
    counts: U32  # each slot's number of items


def group_positions(keys: U32, size: int, threads: int | None) -> tuple[ShrinkingArray, U32]:
    """The positions in `keys`, grouped by their key, and the count of each key below `size`."""
    # A stripe costs an array of `size`, so each must have enough keys to pay for it.
    stripe = max(-(-len(keys) // thread_count(threads)), size, TASK_SIZE)
    stripes = slices(len(keys), stripe)
    tallies = list(map_ordered(lambda part: tally(keys[part], size), stripes, threads))
    counts = sum(tallies, np.zeros(size, np.uint32))
    cursors = [np.cumsum(counts, dtype=np.uint32) - counts]
    for earlier in tallies[:-1]:
        cursors.append(cursors[-1] + earlier)
    positions = ShrinkingArray(len(keys))

    def scatter(number: int) -> None:
        own = stripes[number]
        for part in slices(own.stop - own.start, _KEYS_PER_CALL):
            _scatter(keys[own][part], own.start + part.start, cursors[number], positions.array)

    run_all(scatter, range(len(stripes)), threads)
    return positions, counts


def tally(keys: U32, size: int, counts: U32 | None = None) -> U32:
    """`np.bincount`, in half the memory and without the GIL. It can add to earlier `counts`."""
    counts = np.zeros(size, np.uint32) if counts is None else counts
    for part in slices(len(keys), _KEYS_PER_CALL):
        _tally(keys[part], counts)
    return counts


class Splitter:
    """Splits groups of items by their next token. It owns one thread's buffers."""

    def __init__(self, words: int) -> None:
        self._tally = np.zeros(words, np.uint32)
        self._seen = np.empty(words + 1, np.uint32)
        self._buffers = np.empty((4, 0), np.uint32)

    def split(
        self, tokens: U32, items: U32, group_sizes: U32, depth: int, keep_items: bool
    ) -> Iterator[tuple[Blocks, U32]]:
        """Give each group a block, with a slot for each distinct `tokens[item]` but STOP.

        Then split each slot's items by the token after that, and so on, to `depth` levels in all.
        The `items` are used up. With `keep_items`, each level comes with its items in slot order,
        which last until the next.
        """
        room = most_slots(len(items))
        if self._buffers.shape[1] < room:
            self._buffers = np.empty((4, max(room, 4 * TASK_SIZE)), np.uint32)
        keys, regrouped, slot_tokens, counts = self._buffers
        for level in range(depth):
            left = depth - level - 1
            if left or depth == 1 or keep_items:
                # The last tokens take the items' place while their cache lines are at hand.
                _read_keys(tokens[level:], items, keys, left == 1 and not keep_items)
            else:
                keys = items
            sizes = np.empty(len(group_sizes), np.uint32)
            slots, kept = _split(
                keys, items, group_sizes, left > 0 or keep_items, self._tally, self._seen,
                regrouped, sizes, slot_tokens, counts,
            )  # fmt: skip
            blocks = Blocks(sizes, slot_tokens[:slots].copy(), counts[:slots].copy())
            group_sizes, items, regrouped = blocks.counts, regrouped[:kept], items
            yield blocks, items


@kernel
def _tally(keys: U32, counts: Out[U32]) -> None:
    for i in range(len(keys)):
        counts[keys[i]] += 1


@kernel
def _scatter(keys: U32, first: int, cursors: Out[U32], positions: Out[U32]) -> None:
    last = unsigned(len(keys) - 1)
    for i in range(unsigned(len(keys))):
        prefetch(cursors, keys[min(i + _LOOKAHEAD, last)])
        prefetch(positions, cursors[keys[min(i + _HALF_LOOKAHEAD, last)]])
        at = cursors[keys[i]]
        positions[at] = unsigned(first) + i
        cursors[keys[i]] = at + 1


@kernel
def _read_keys(tokens: U32, items: Out[U32], keys: Out[U32], replace_items: bool) -> None:
    last_item, last_token = unsigned(len(items) - 1), unsigned(len(tokens) - 1)
    for i in range(unsigned(len(items))):
        prefetch(tokens, items[min(i + _LOOKAHEAD, last_item)])
        keys[i] = tokens[items[i]]
        if replace_items:
            items[i] = tokens[min(items[i] + unsigned(1), last_token)]


@inlined
def _place(seen: U32, distinct: int, tokens: Out[U32], first: int) -> int:
    """Put the tokens into a new block that starts at `first`. Return its size."""
    size = block_size(distinct)
    if size == distinct:
        for i in range(distinct):
            tokens[unsigned(first + i)] = seen[i]
        return size
    for i in range(size):
        tokens[unsigned(first + i)] = STOP
    for i in range(distinct):
        at = home(seen[i], size)
        while tokens[unsigned(first + at)] != STOP:
            at = at + 1 if at + 1 < size else 0
        tokens[unsigned(first + at)] = seen[i]
    return size


@kernel
def _split(
    keys: U32,
    items: U32,
    group_sizes: U32,
    regroup: bool,
    tally: Out[U32],  # by token; all zero before and after
    seen: Out[U32],
    regrouped: Out[U32],
    sizes: Out[U32],
    tokens: Out[U32],
    counts: Out[U32],
) -> tuple[int, int]:
    """Return the number of slots, and of items in them. `regroup` puts those in slot order."""
    start = slots = kept = signed(0)
    for group in range(len(group_sizes)):
        size = signed(group_sizes[group])
        if size <= 1 and start < len(items):  # Most long n-grams occur once: no branches for them.
            token = keys[unsigned(start)]
            live = signed(token != STOP) & size
            tokens[unsigned(slots)], counts[unsigned(slots)] = token, 1
            regrouped[unsigned(kept)], sizes[group] = items[unsigned(start)], live
            start, slots, kept = start + size, slots + live, kept + live
            continue

        distinct = signed(0)
        tally[STOP] = 1  # as if seen, so that it gets no slot
        for i in range(unsigned(start), unsigned(start + size)):
            token = keys[i]
            seen[unsigned(distinct)] = token
            distinct += tally[token] == 0
            tally[token] += 1
        sizes[group] = block = _place(seen, distinct, tokens, slots)

        for slot in range(unsigned(slots), unsigned(slots + block)):
            token = tokens[slot]
            counts[slot] = count = signed(tally[token]) * (token != STOP)
            tally[token] = kept if regroup else 0  # where the token's next item goes
            kept += count
        if regroup:
            for i in range(unsigned(start), unsigned(start + size)):
                token = keys[i]
                if token != STOP:
                    regrouped[tally[token]] = items[i]
                    tally[token] += 1
            for i in range(distinct):
                tally[seen[i]] = 0
        start, slots = start + size, slots + block
    return slots, kept
