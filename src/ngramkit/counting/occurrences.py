"""The places where a context occurs, with the tokens that follow: count them, or send them on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngramkit.counting.counter import grow, root_index
from ngramkit.counting.grouping import group_positions
from ngramkit.counting.index import NgramIndex
from ngramkit.counting.tallies import Tallies
from ngramkit.counting.tallying import Notes, Tallier, Tallying
from ngramkit.runtime.arrays import F64, I64, U32, Out, Table, signed, unsigned
from ngramkit.runtime.jit import kernel
from ngramkit.text.vocabulary import STOP

_TEXT, _LABEL, _VALUES = range(3)  # the columns of a note
SHARD, ROOT = range(2)  # the columns of an address


def notes_on_texts(first: int, labels: U32, values: F64) -> Table:
    """A row for each text. Its number may wrap around, since only its changes matter."""
    numbers = np.arange(first, first + len(labels)).astype(np.uint32)
    return np.column_stack((numbers, labels, np.ascontiguousarray(values).view(np.uint32)))


def note_width(columns: int) -> int:
    return _VALUES + 2 * columns


class Survey(NamedTuple):
    """The next tokens in order of first appearance, their counts, and tallies by token."""

    tokens: U32
    counts: U32
    tallies: Tallies | None


@dataclass(frozen=True)
class Occurrences:
    """In the order of the text. Occurrence i goes on at `tokens[i * stride]`.

    So a corpus is the occurrences of the empty context. All others are the rows of a table, which
    end with the number of their context.
    """

    tokens: U32
    stride: int
    notes: Table | None  # on the text of each, for tallies

    def survey(self, words: int, tallying: Tallying | None) -> Survey:
        grouped, counts = group_positions(self.tokens[:: self.stride].copy(), words, 1)
        skipped, counts[STOP] = int(counts[STOP]), 0
        positions, seen = grouped.array[skipped:], np.flatnonzero(counts).astype(np.uint32)
        seen = seen[positions[counts[seen].cumsum() - counts[seen]].argsort()]
        if tallying is None:
            return Survey(seen, counts[seen], None)
        tallier = self._tallier(tallying._replace(orders=range(1, 2)), 1)
        return Survey(seen, counts[seen], tallier.tally(1, positions, counts))

    def count(
        self, roots: U32, widths: Sequence[int], words: int, tallying: Tallying | None
    ) -> tuple[NgramIndex, list[U32], dict[int, Tallies]]:
        """The n-grams that go on from the contexts, whose last tokens are the `roots`."""
        index = root_index(roots, widths[0])
        contexts = self.tokens[self.stride - 1 :: self.stride].copy()
        grouped, sizes = group_positions(contexts, len(roots), 1)
        del contexts
        grouped.array *= np.uint32(self.stride)
        tallier = tallying and self._tallier(tallying, self.stride)
        counts = grow(index, self.tokens, grouped, sizes, widths[1:], words, 1, tallier)
        return index, counts, tallier.result() if tallier else {}

    def sent_on(self, addresses: Table, shards: int, depth: int) -> tuple[Table, Table | None, I64]:
        """Step over the next token, whose address says where the occurrence now belongs.

        Return rows with `depth` tokens and their notes, both by shard, and how many each shard has.
        """
        sizes = np.zeros(shards, np.int64)
        _count_by_shard(self.tokens, self.stride, addresses, sizes)
        rows = np.empty((sizes.sum(), depth + 1), np.uint32)
        origins = np.empty(0 if self.notes is None else len(rows), np.uint32)
        _distribute(self.tokens, self.stride, addresses, sizes.cumsum() - sizes, rows, origins)
        return rows, None if self.notes is None else self.notes[origins], sizes

    def _tallier(self, tallying: Tallying, stride: int) -> Tallier:
        assert self.notes is not None
        numbers = self.notes[:, _TEXT]
        lasts = np.flatnonzero(np.append(numbers[1:] != numbers[:-1], True)[: len(numbers)])
        notes = self.notes[lasts]
        values = notes[:, _VALUES:].copy().view(np.float64)
        return Tallier((lasts + 1) * stride, Notes(tallying, notes[:, _LABEL], values))


@kernel
def _count_by_shard(tokens: U32, stride: int, addresses: Table, sizes: Out[I64]) -> None:
    for at in range(0, len(tokens) - 1, stride):
        token = tokens[unsigned(at)]
        goes_on = (token != STOP) & (tokens[unsigned(at + 1)] != STOP)
        sizes[addresses[token, SHARD]] += goes_on


@kernel
def _distribute(
    tokens: U32,
    stride: int,
    addresses: Table,
    cursors: Out[I64],
    rows: Out[Table],
    origins: Out[U32],
) -> None:
    """What comes after a STOP in a row is never read."""
    depth, last = rows.shape[1] - 1, len(tokens) - 1
    for occurrence in range(len(tokens) // stride):
        at = signed(occurrence * stride)
        token = tokens[unsigned(at)]
        if token == STOP or tokens[unsigned(min(at + 1, last))] == STOP:
            continue
        shard = addresses[token, SHARD]
        row = unsigned(cursors[shard])
        cursors[shard] += 1
        for column in range(depth):
            rows[row, unsigned(column)] = tokens[unsigned(min(at + 1 + column, last))]
        rows[row, unsigned(depth)] = addresses[token, ROOT]
        if len(origins):
            origins[row] = occurrence
