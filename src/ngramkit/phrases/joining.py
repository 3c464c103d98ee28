"""Put one token in the place of each phrase, from left to right as gensim does."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ngramkit.counting.index import ABSENT, block_of, search
from ngramkit.features.columns import indexed
from ngramkit.features.numbering import COLUMN
from ngramkit.runtime.addresses import Addresses, table_at
from ngramkit.runtime.arrays import I64, U32, I64x2, Out, Table, signed, unsigned
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.threads import TASK_SIZE, map_ordered
from ngramkit.text.corpus import Corpus
from ngramkit.text.vocabulary import STOP


class Round:
    """Phrases of two tokens each, which may be phrases of earlier rounds."""

    def __init__(self, table: Table, joined: U32) -> None:
        """A row has the two with their connectors, and is filled up with STOP."""
        self.table, self.joined = table, joined

    def __reduce__(self) -> tuple[Any, ...]:
        return Round, (self.table, self.joined)

    def apply(self, corpus: Corpus, threads: int | None) -> Corpus:
        """The corpus's tokens are used up."""
        levels = self._levels.table

        def join(part: tuple[U32, I64]) -> tuple[U32, I64]:
            tokens, ends = part
            return tokens[: _join(levels, self.joined, tokens, ends)], ends

        size, text_ends = 0, [corpus.text_ends[:0]]
        for tokens, ends in map_ordered(join, corpus.parts(2 * TASK_SIZE), threads):
            corpus.tokens[size : size + len(tokens)] = tokens
            text_ends.append(ends + size)
            size += len(tokens)
        return replace(corpus, tokens=corpus.tokens[:size], text_ends=np.concatenate(text_ends))

    @cached_property
    def _levels(self) -> Addresses:
        return Addresses(indexed(self.table, int(self.table.max()) + 1, 1)[0].levels)


@kernel
def _join(levels: I64x2, joined: U32, tokens: Out[U32], text_ends: Out[I64]) -> int:
    """Return the new number of tokens. Each text ends with STOP."""
    words, at, size = table_at(levels, 0), signed(0), signed(0)
    for text in range(len(text_ends)):
        while at < text_ends[text]:
            token, upper = tokens[unsigned(at)], words
            slot, length = signed(token) if token < len(words) - 1 else STOP, 1
            for n in range(1, len(levels)):
                level, (first, children) = table_at(levels, n), block_of(upper, slot)
                if children == 0:
                    break
                slot, upper = search(level, first, children, tokens[unsigned(at + n)]), level
                if slot == ABSENT:
                    break
                if level[unsigned(slot), COLUMN] != ABSENT:
                    token, length = joined[level[unsigned(slot), COLUMN]], n + 1
                    break
            tokens[unsigned(size)] = token
            at, size = at + length, size + 1
        text_ends[text] = size
    return size
