"""Count the pairs of neighbouring words, with any connector words between them."""

from collections.abc import Iterator

import numpy as np

from ngramkit.counting.counter import extend, unigram_index
from ngramkit.counting.index import MAX_ORDER
from ngramkit.runtime.arrays import U8, U32, Out, Table, signed, unsigned
from ngramkit.runtime.jit import kernel

# A token's role. A pair needs one FRESH word, so a later round passes over what it has seen.
BARRIER, CONNECTOR, SEEN, FRESH = range(4)


def count_pairs(
    tokens: U32, roles: U8, min_count: int, threads: int | None
) -> Iterator[tuple[Table, U32, int]]:
    """By length: the frequent pairs as rows of tokens, their counts, and the number of all."""
    parents, following, places = np.empty((3, len(tokens) + 1), np.uint32)
    pairs, linked = _list_pairs(tokens, roles, parents, following, places)
    parents, following, places = parents[:pairs], following[:pairs], places[:linked]
    index = unigram_index(len(roles), 2)
    while len(parents):
        counts = extend(index, parents, following, 2, threads)
        n = index.order
        complete = roles.take(index.tokens(n)) > CONNECTOR
        slots = np.flatnonzero(complete & (counts >= min_count)).astype(np.uint32)
        yield index.rows(n, slots), counts[slots], int(np.count_nonzero(complete))
        if n == 2:
            parents, following = tokens.take(places), tokens[1:].take(places)
        going_on = np.flatnonzero(roles.take(following) == CONNECTOR)
        parents, places = (
            index.children(n, parents[going_on], following[going_on]),
            places[going_on],
        )
        following = tokens[n:].take(places)


@kernel
def _list_pairs(
    tokens: U32, roles: U8, firsts: Out[U32], seconds: Out[U32], linked_starts: Out[U32]
) -> tuple[int, int]:
    """List each pair's first two tokens, and the starts of those with connectors. Count both."""
    pairs = linked = start = signed(0)
    last_role = signed(BARRIER)
    for at in range(len(tokens)):
        role = signed(roles[tokens[at]])
        is_pair = (min(role, last_role) > CONNECTOR) & (max(role, last_role) == FRESH)
        is_pair &= at - start < MAX_ORDER
        firsts[unsigned(pairs)] = tokens[unsigned(start)]
        seconds[unsigned(pairs)] = tokens[unsigned(min(start + 1, at))]
        linked_starts[unsigned(linked)] = start
        pairs, linked = pairs + is_pair, linked + (is_pair & (at - start > 1))
        start = start if role == CONNECTOR else at
        last_role = last_role if role == CONNECTOR else role
    return pairs, linked
