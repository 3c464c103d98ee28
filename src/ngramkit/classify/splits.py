"""The shares of the training texts that are held back to calibrate probabilities."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import I64, U64, Flags

ALL = -1  # the split that holds nothing back

_SHARES, _NEVER = 5, -2
_ENOUGH_TEXTS = 2000  # held back in all
_FREE_FITS, _MOST_FITS = 16, 64  # of one class on one split


class Examples(NamedTuple):
    """Nothing in it depends on the order of the rows, apart from their numbers."""

    classes: I64  # by text
    class_count: int
    order: I64  # the texts, class by class
    shares: I64  # by text: the split that holds it back

    @classmethod
    def of(cls, batches: Sequence[Batch], classes: I64, class_count: int, seed: int) -> "Examples":
        hashes, shares = text_hashes(batches, seed), np.empty(len(classes), np.int64)
        order = np.lexsort((hashes, classes))
        # Copies stay together: a model is too sure of a text whose twin it was trained on.
        is_new = np.append(True, np.diff(hashes[order]) != 0) | (
            np.diff(classes[order], prepend=-1) > 0
        )
        shares[order] = np.cumsum(is_new) % _SHARES
        shares[np.bincount(classes[order], is_new)[classes] == 1] = _NEVER
        return cls(classes, class_count, order, shares)

    def splits(self, fits_each: int) -> range:
        """As many as it takes to hold back enough texts, or as cost next to nothing."""
        needed = -(-_ENOUGH_TEXTS * _SHARES // len(self.classes))
        count = max(min(needed, _MOST_FITS // fits_each), _FREE_FITS // fits_each - 1, 1)
        return range(min(count, _SHARES))

    def held_back(self, split: int) -> I64:
        return self.order.compress(self.shares[self.order] == split)

    def trained_on(self, split: int) -> Flags:
        return np.not_equal(self.shares, split)


def text_hashes(batches: Sequence[Batch], seed: int) -> U64:
    hashes = []
    for batch in map(Batch.as_texts, batches):
        text, starts = batch.data.tobytes(), batch.offsets.tolist()
        texts = (text[start:end].strip() for start, end in pairwise(starts))
        hashes += [xxh3_64_intdigest(one if one.isascii() else _plain(one), seed) for one in texts]
    return np.array(hashes, np.uint64)


def _plain(text: bytes) -> bytes:
    return unicodedata.normalize("NFC", text.decode()).replace("\xa0", " ").encode()
