"""Number the labels that users give their texts."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.columns import distinct, is_missing, text_column, values_of
from ngramkit.reading.documents import Documents
from ngramkit.runtime.arrays import U32

Label = str | int | float | bool | None


def number_labels(by: Iterable[Any]) -> tuple[list[Label], U32]:
    """The distinct labels in order of first appearance, and each entry's number among them."""
    if (column := text_column(by)) is not None and not column.dtype.is_nested():
        spellings, places = distinct(column)
        return [*spellings], places
    values = list(values_of(by))
    numbers: dict[Any, int] = {}
    number_of = {
        value: numbers.setdefault(None if is_missing(value) else value, len(numbers))
        for value in dict.fromkeys(values)
    }
    entries = np.fromiter(map(number_of.__getitem__, values), np.uint32, len(values))
    labels = [label.item() if isinstance(label, np.generic) else label for label in numbers]
    return [label if isinstance(label, Label) else str(label) for label in labels], entries


def labels_for(
    texts: object, by: Iterable[Any] | bool | None, size: int, argument: str
) -> tuple[list[Label] | None, U32]:
    """`number_labels` for `size` texts. True stands for the labels that `read` has found."""
    if by is None or by is False:
        return None, np.zeros(size, np.uint32)
    if by is True:
        assert isinstance(texts, Documents)
        found, numbers = texts.numbered_labels()
        return [*found], numbers
    labels, numbers = number_labels(by)
    if len(numbers) != size:
        raise InputError(
            f"{argument} has {len(numbers):,} labels for {size:,} texts; "
            "pass one label for each text"
        )
    return labels, numbers
