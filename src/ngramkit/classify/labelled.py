"""Texts with their labels, checked and held in memory."""

import os
import re
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.labels import Label, labels_for
from ngramkit.errors import InputError, warn
from ngramkit.reading.batch import BATCH_BYTES, Batch
from ngramkit.reading.documents import Documents, read
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import I64, Flags

SMALL_BATCH = BATCH_BYTES // 8  # so that a few thousand sentences keep all threads busy

_FEW_TEXTS, _PIECE = 20, 500  # characters
_PIECES = re.compile(rf"(?s)\S.{{0,{_PIECE}}}\S{{0,40}}")


class Labelled(NamedTuple):
    batches: list[Batch]
    labels: NDArray[Any]  # the distinct ones, sorted
    classes: I64  # by text: the place of its label

    @classmethod
    def of(cls, texts: Texts, labels: Iterable[Any] | None) -> "Labelled":
        """Texts without a label are left out. What `read` returns brings its own labels."""
        texts = read(texts) if isinstance(texts, os.PathLike) else texts
        if isinstance(labels, str | bytes):
            raise TypeError("labels takes a label for each text, not a column's name")
        if labels is None and not isinstance(texts, Documents):
            raise TypeError("pass a label for each text")
        parts = [*batches(texts, SMALL_BATCH)]
        size = sum(map(len, parts))
        found, numbers = labels_for(texts, True if labels is None else labels, size, "labels")
        assert found is not None
        named = sorted((one for one in found if one is not None), key=lambda v: (type(v) is str, v))
        places: dict[Label, int] = dict(zip(named, range(len(named)), strict=True))
        classes = np.array([places.get(one, -1) for one in found], np.int64)[numbers]
        everything = cls(parts, label_array(named), classes)
        if (classes >= 0).all():
            return everything
        warn(f"{(classes < 0).sum():,} of {size:,} texts have no label, and are left out")
        return everything.only(classes >= 0)

    def only(self, chosen: Flags) -> "Labelled":
        bounds = pairwise(np.cumsum([0, *map(len, self.batches)]))
        own = (batch.only(chosen[a:b]) for batch, (a, b) in zip(self.batches, bounds, strict=True))
        return Labelled([*filter(len, own)], self.labels, self.classes[chosen])

    def in_pieces(self) -> "Labelled":
        """The long texts of small classes cut up, so that one book makes many examples."""
        sizes = np.concatenate([np.empty(0, int), *(batch.text_sizes() for batch in self.batches)])
        long = (np.bincount(self.classes)[self.classes] < _FEW_TEXTS) & (sizes > 4 * _PIECE)
        if not long.any():
            return self
        rest, (parts, _, classes) = self.only(~long), self.only(long)
        texts = (text for batch in parts for text in batch.as_texts().strings())
        pieces = [_PIECES.findall(text) or [""] for text in texts]
        cut = batches(chain.from_iterable(pieces), SMALL_BATCH)
        classes = np.append(rest.classes, np.repeat(classes, [*map(len, pieces)]))
        return Labelled([*map(Batch.as_texts, rest.batches), *cut], self.labels, classes)

    def check_classes(self) -> None:
        if not len(self.labels):
            raise InputError("there are no labelled texts to learn from; check the input")
        if len(self.labels) == 1:
            raise InputError(
                f"every text has the label {self.labels.tolist()[0]!r}; "
                "a classifier needs at least two classes"
            )
        if len(self.labels) > max(len(self.classes) // 2, 100):
            raise InputError(
                f"{len(self.classes):,} texts have {len(self.labels):,} different labels, which "
                "look like ids or measurements; name the column of the classes"
            )


def label_array(labels: list[Any]) -> NDArray[Any]:
    """Numbers beside strings stay numbers."""
    return np.array(labels, object if len({type(one) is str for one in labels}) > 1 else None)
