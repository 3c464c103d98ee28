"""Which n-grams of a text are its features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ngramkit.counting.count import trimmed
from ngramkit.counting.index import NgramIndex
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import I64, Flags
from ngramkit.text.cleaning import characters
from ngramkit.text.scans import Scan
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, STOP, Vocabulary


class Layout(NamedTuple):
    """How features are made of tokens."""

    shortest: int
    longest: int
    joiner: str | None  # between the tokens of a name; None where a token is a whole term
    short_words: bool = False  # whether " a " counts even if it is shorter than the shortest


TERMS = Layout(1, 1, None)


@dataclass(frozen=True)
class Analyzer:
    scan: Callable[[Batch], Scan]
    layout: Layout
    tokenizer: Tokenizer | None = None  # if the tokens are its own
    markers: bool = False

    @classmethod
    def of(cls, tokenizer: Tokenizer, orders: range, markers: bool = False) -> "Analyzer":
        layout = Layout(orders[0], orders[-1], tokenizer.joiner)
        return cls(tokenizer.scan, layout, tokenizer, markers)

    @property
    def speller(self) -> Tokenizer:
        return self.tokenizer or _UNCHANGED

    def split(self, names: Sequence[str]) -> tuple[list[str], I64]:
        """The tokens of all names, and how many each has."""
        joiner = self.layout.joiner
        if joiner is None or not names:
            return [*names], np.ones(len(names), np.int64)
        if joiner == " ":
            return " ".join(names).split(" "), 1 + np.fromiter(
                map(str.count, names, repeat(" ")), np.int64
            )
        split = (
            [name.split(joiner) if joiner else characters(name) for name in names]
            if self.tokenizer
            else names
        )
        return [*chain.from_iterable(split)], np.fromiter(map(len, split), np.int64)

    def features_among(self, index: NgramIndex, vocabulary: Vocabulary) -> Iterator[Flags]:
        """For n = 1, 2, ...: the slots whose n-grams it would give."""
        layout, is_space = self.layout, np.zeros(len(vocabulary), bool)
        is_space[vocabulary.id(" ", STOP)] = True
        after_space = index.holding(is_space, np.zeros_like(is_space))
        barred = trimmed(index, vocabulary, self.speller)
        for n in range(1, index.order + 1):
            tokens = index.tokens(n)
            chosen = tokens != STOP
            if n < layout.shortest and layout.short_words:
                chosen &= next(after_space) & is_space[tokens] & (n > 2)
            elif n < layout.shortest:
                chosen[:] = False
            if self.speller.trim:
                chosen &= ~next(barred)
            if n == 1 and self.markers:
                chosen[[BOS, EOS]] = False
            yield chosen


_UNCHANGED = Tokenizer.pretokenized()
