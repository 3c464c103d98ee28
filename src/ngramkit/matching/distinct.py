"""Texts as numbers among the distinct ones, so that copies cost nothing."""

import os
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from ngramkit.errors import InputError
from ngramkit.reading.documents import read
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.arrays import I64

EMPTY = 0  # the number of the text without anything in it


class Side(NamedTuple):
    numbers: I64  # by text
    shown: list[str]  # the texts or, for pages and files, their names

    def at(self, places: I64, *, stripped: bool = False) -> pl.Series:
        """The place -1 gives null."""
        shown = np.array([*(map(str.strip, self.shown) if stripped else self.shown), None], object)
        return pl.Series(shown[places].tolist(), dtype=pl.String)


class Distinct:
    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict()
        self._numbers.default_factory = self._numbers.__len__
        self._numbers[""] = EMPTY

    def add(self, texts: Texts) -> Side:
        """Texts that differ only in white space at their ends are one."""
        texts = read(texts) if isinstance(texts, os.PathLike) else texts
        strings = [
            text.removesuffix("\r") for own in batches(texts) for text in own.as_texts().strings()
        ]
        numbers = np.fromiter(map(self._numbers.__getitem__, map(str.strip, strings)), np.int64)
        names = getattr(type(texts), "text_names", None) and getattr(texts, "text_names")  # noqa: B009
        return Side(numbers, names or strings)

    def texts(self) -> list[str]:
        return [*self._numbers]


def check_similarity(least: float) -> float:
    if not isinstance(least, int | float | np.number) or not 0 <= least <= 1:
        raise InputError(f"min_similarity must be from 0 to 1, such as 0.6, not {least!r}")
    return float(least)


def copies_of(numbers: I64, size: int) -> tuple[I64, I64]:
    """The places of the texts, number by number; and where each number's start."""
    return numbers.argsort(kind="stable"), np.append(
        0, np.bincount(numbers, minlength=size).cumsum()
    )
