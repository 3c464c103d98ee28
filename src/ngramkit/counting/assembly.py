"""From shards to whole arrays, which are mapped from nameless files. It uses the shards up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngramkit.counting.index import MAX_SLOTS, TOKEN, TOO_MANY, NgramIndex
from ngramkit.counting.shards import RANKING, Shard, Shards
from ngramkit.counting.tallies import Tallies
from ngramkit.errors import InputError
from ngramkit.resources.job import Job
from ngramkit.runtime.arrays import U32, Table
from ngramkit.runtime.threads import map_ordered


@dataclass(frozen=True)
class Assembly:
    shards: Shards
    job: Job
    prefix: str = ""  # of the names of the files to take

    def index(self, widths: list[int], by_slot: str = "", by_context: str = "") -> NgramIndex:
        """Two kinds of file may fill the columns after the token."""
        counts = [0] * len(widths)

        def parts(n: int) -> Iterator[Table]:
            first = 0
            for shard in self.shards.of_order(n):
                rows, sizes = self._rows(shard, n, widths[n - 1], by_slot, by_context)
                counts[n - 1] += int(np.count_nonzero(rows[:, TOKEN]))
                if sizes is not None:
                    first = point_at_blocks(rows[:, -1], sizes, first)
                yield rows
            yield np.array([[0] * (widths[n - 1] - 1) + [first]], np.uint32)

        def level(n: int) -> Table:
            return self.job.scratch.mapped(parts(n), np.uint32, widths[n - 1])

        levels = list(map_ordered(level, range(len(widths), 0, -1), self.job.local_workers))
        return NgramIndex(levels[::-1], counts)

    def column(self, kind: str, n: int, dtype: DTypeLike) -> NDArray[Any]:
        parts = (shard.take(kind, n) for shard in self.shards.of_order(n))
        return self.job.scratch.mapped(parts, dtype)

    def tallies(self, n: int, labels: int, documents: bool, sums: int, trimmed: bool) -> Tallies:
        """If they are `trimmed`, each shard names the rows that are `listed`."""

        def parts(name: str) -> Iterator[NDArray[Any]]:
            first = 0
            for shard in self.shards.of_order(n):
                part = shard.take(f"tally {name}", n)
                part = part[shard.load("listed", n)] if trimmed else part
                yield part + np.uint32(first) if name == "slots" else part
                first += self.shards.slots[shard.number, n]

        mapped = self.job.scratch.mapped
        return Tallies(
            mapped(parts("slots"), np.uint32),
            mapped(parts("labels"), np.min_scalar_type(labels - 1)),
            mapped(parts("counts"), np.int64),
            mapped(parts("documents"), np.int64, int(documents)),
            mapped(parts("sums"), np.float64, sums),
        )

    def _rows(
        self, shard: Shard, n: int, width: int, by_slot: str, by_context: str
    ) -> tuple[Table, U32 | None]:
        """Without their first children, but with the sizes of their blocks if they have any."""
        level = shard.take(f"{self.prefix}level", n)
        rows = np.empty((len(level) - 1, width), np.uint32)
        rows[:, TOKEN] = level[:-1, TOKEN]
        if by_slot:
            rows[:, 1] = shard.take(self.prefix + by_slot, n).view(np.uint32)
        if n == self.shards.order:
            return rows, None
        ranking = shard.take(self.prefix + RANKING) if shard.is_hub else None

        def as_contexts(read: Callable[[Shard], U32]) -> U32:
            """What only the shard with a slot's children knows."""
            if ranking is None:
                return read(shard)
            values = np.zeros(len(rows), np.uint32)
            ranked = [read(inner) for inner in self.shards.below[shard.number]]
            values[ranking] = np.concatenate([values[:0], *ranked])[: len(ranking)]
            return values

        def block_sizes(owner: Shard) -> U32:
            own = level if owner is shard else owner.take(f"{self.prefix}level", n)
            return np.diff(own[:, -1])

        if by_context:
            kind = self.prefix + by_context
            rows[:, 2] = as_contexts(lambda owner: owner.take(kind, n).view(np.uint32))
        return rows, as_contexts(block_sizes)


def point_at_blocks(firsts: U32, sizes: U32, first: int) -> int:
    """Lay the blocks one after another from slot `first` on. Return where they end."""
    end = first + int(sizes.sum(dtype=np.int64))
    if end >= MAX_SLOTS:
        raise InputError(TOO_MANY)
    firsts[:] = sizes.cumsum(dtype=np.uint32) - sizes + np.uint32(first)
    return end
