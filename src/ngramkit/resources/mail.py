"""How tasks send each other rows: a sender writes one file, grouped by receiver."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.arrays import I64, Table
from ngramkit.runtime.threads import packed


@dataclass(frozen=True)
class Parcels:
    """Ranges of rows in the files of some senders."""

    senders: I64
    starts: I64
    sizes: I64

    def read(self, scratch: Scratch, subject: str, width: int) -> Table:
        rows, at = np.empty((int(self.sizes.sum()), width), np.uint32), 0
        ranges = zip(self.senders.tolist(), self.starts.tolist(), self.sizes.tolist(), strict=True)
        for sender, start, size in ranges:
            scratch.read_rows(letter(subject, sender), start, rows[at : at + size])
            at += size
        return rows

    def take(self, chosen: slice | np.ndarray) -> "Parcels":
        return Parcels(self.senders[chosen], self.starts[chosen], self.sizes[chosen])

    def loads(self, most: int) -> Iterator["Parcels"]:
        """Whole parcels of up to `most` rows in all, or a larger one alone."""
        return map(self.take, packed(self.sizes, most))


class Mail:
    """Who sent how many rows to whom. A receiver may answer each row, in the order it read them."""

    def __init__(self, senders: Sequence[int], sizes: Sequence[I64], receivers: int) -> None:
        self._senders = np.array(senders, np.int64)
        self._sizes = np.array(sizes, np.uint32).reshape(len(senders), receivers)

    def inboxes(self) -> Iterator[Parcels]:
        """For each receiver."""
        return _parcels(self._senders, self._sizes.T)

    def answers(self) -> Iterator[Parcels]:
        """For each sender, in the order of its own file."""
        return _parcels(np.arange(self._sizes.shape[1]), self._sizes)


def _parcels(writers: I64, sizes_by_reader: Table) -> Iterator[Parcels]:
    starts = np.zeros(len(writers), np.int64)
    for sizes in sizes_by_reader:
        yield Parcels(writers, starts, sizes.astype(np.int64)).take(sizes > 0)
        starts = starts + sizes


def letter(subject: str, sender: int) -> str:
    return f"{sender}.{subject}"
