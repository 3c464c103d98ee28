"""An index in pieces on disk, of which each fits in a task's memory.

A shard has some contexts of one order, its roots, and all n-grams that go on from them. A context
that is too frequent for that is the one root of a hub. A hub has only that context's block, whose
slots are the roots of further shards. The first hub is the empty context's, with the unigrams.

A shard's files are named for their order. Its `level`s are those of an `NgramIndex` that starts
at its roots, so the whole index is those of all shards, one after another.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ngramkit.counting.index import MAX_SLOTS, TOO_MANY, NgramIndex
from ngramkit.counting.tallies import Tallies
from ngramkit.errors import InputError
from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.arrays import Flags

# A hub's slots in the order of the shards that they are the roots of
RANKING = "ranking"


@dataclass(frozen=True)
class Shard:
    scratch: Scratch
    number: int
    path: tuple[int, ...]  # the tokens before a root's own
    orders: range  # of its n-grams; its roots have the order before
    is_hub: bool
    hub: int = 0  # the number of the one above it
    ranks: range = range(1)  # of its roots there

    @property
    def root_order(self) -> int:
        return self.orders.start - 1

    def name(self, kind: str, n: int | str = "") -> str:
        return f"{self.number}.{kind}{n}"

    def save(self, kind: str, n: int | str, array: NDArray[Any]) -> None:
        self.scratch.save(self.name(kind, n), array)

    def load(self, kind: str, n: int | str = "") -> NDArray[Any]:
        return self.scratch.load(self.name(kind, n))

    def length(self, kind: str, n: int) -> int:
        return self.scratch.length(self.name(kind, n))

    def take(self, kind: str, n: int | str = "") -> NDArray[Any]:
        """`load` for the last time. Not for tasks, which may have to run again."""
        array = self.load(kind, n)
        self.scratch.remove(self.name(kind, n))
        return array

    def index(self, first: int | None = None, last: int | None = None) -> NgramIndex:
        """Its levels of these orders, or all."""
        first = self.root_order if first is None else first
        return NgramIndex(
            [self.load("level", n) for n in range(first, (last or self.orders[-1]) + 1)]
        )

    def holding(self, index: NgramIndex, first: Flags, anywhere: Flags) -> list[Flags]:
        """`NgramIndex.holding` for the levels below its roots."""
        if not self.root_order:
            return [first | anywhere]
        starts = first[self.path[0]] if self.path else first[index.tokens(1)]
        return list(index.holding(starts | anywhere[[*self.path]].any(), anywhere))[1:]

    def save_tallies(self, n: int, tallies: Tallies) -> None:
        for name, column in tallies._asdict().items():
            self.save(f"tally {name}", n, column)


@dataclass
class Shards:
    order: int
    capacity: int  # the most occurrences that a task takes at once
    all: list[Shard] = field(default_factory=list)  # by number
    below: dict[int, list[Shard]] = field(default_factory=dict)  # by the number of their hub
    slots: dict[tuple[int, int], int] = field(default_factory=dict)  # by number and order

    def of_order(self, n: int) -> list[Shard]:
        """Those with n-grams of that order, as the whole index has them."""

        def walk(shard: Shard) -> Iterator[Shard]:
            if n in shard.orders:
                yield shard
            else:
                for inner in self.below.get(shard.number, ()):
                    yield from walk(inner)

        return list(walk(self.all[0]))

    def check_size(self) -> None:
        for n in range(1, self.order + 1):
            if sum(self.slots[shard.number, n] for shard in self.of_order(n)) >= MAX_SLOTS:
                raise InputError(TOO_MANY)
