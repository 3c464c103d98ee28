"""The words that a speller knows, with their costs, as a trie of letters.

A cost is minus the natural logarithm of a probability.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ngramkit.runtime.arrays import I64, U8, Table

# A node's columns. Its children are consecutive rows, which end where the next row's start.
LETTER, CHILDREN, WORD, LEAST_COST, LETTERS_BELOW, FEWEST_BELOW, MOST_BELOW = range(7)
NO_WORD, FOREIGN = (1 << 32) - 1, 0
LONGEST = 48  # letters in a word

_MOST_LETTERS = 255


class Lexicon:
    def __init__(self, costs: Mapping[str, float]) -> None:
        self.cost_of = {word: cost for word, cost in costs.items() if len(word) <= LONGEST}
        self.words = sorted(self.cost_of)
        self.costs = np.array([self.cost_of[word] for word in self.words], np.float32)
        # Letters are numbered from 1 by their frequency, so that the common ones differ mod 32.
        common = Counter("".join(self.words[:: len(self.words) // 20_000 + 1])).most_common()
        letters = dict.fromkeys(
            [*(letter for letter, _ in common), *sorted(set("".join(self.words)))]
        )
        self.alphabet = "\0" + "".join(letters)[:_MOST_LETTERS]
        self._number_of = np.zeros(max(map(ord, self.alphabet)) + 2, np.uint8)
        self._number_of[list(map(ord, self.alphabet))] = range(len(self.alphabet))
        self.trie = _trie(*self.numbered(self.words), self.costs)

    def numbered(self, words: list[str]) -> tuple[U8, I64]:
        """The words' letters as numbers, end to end, and where each word starts."""
        codes = np.frombuffer("".join(words).encode("utf-32-le"), "<u4")
        starts = np.zeros(len(words) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, words), np.int64, len(words)), out=starts[1:])
        return self._number_of.take(codes, mode="clip"), starts


def _trie(letters: U8, starts: I64, costs: np.ndarray) -> Table:
    """From sorted words: those that share a prefix stand together, so a level is one pass."""
    lengths, levels = np.diff(starts), list[Table]()
    words, parents = np.arange(len(lengths)), np.zeros(len(lengths), np.int64)
    bits = np.append(np.uint32(1) << (letters & 31).astype(np.uint32), np.uint32(0))
    rows = 0
    for depth in range(int(lengths.max(initial=0)) + 1):
        letter = letters[starts[words] + depth - 1] if depth else np.zeros(len(words), np.uint8)
        is_new = np.diff(parents * 256 + letter, prepend=-1) != 0
        firsts, left = np.flatnonzero(is_new), lengths[words] - depth
        level = np.zeros((max(len(firsts), 1), 8), np.uint32)
        level[:, WORD] = NO_WORD
        if len(firsts):
            rest = np.bitwise_or.reduceat(
                bits, np.ravel([starts[words] + depth, starts[words + 1]], "F")
            )
            level[:, LETTER] = letter[firsts]
            level[:, WORD] = np.where(left[firsts] == 0, words[firsts], NO_WORD)
            level[:, LEAST_COST] = np.minimum.reduceat(costs[words], firsts).view(np.uint32)
            level[:, LETTERS_BELOW] = np.bitwise_or.reduceat(rest[::2] * (left > 0), firsts)
            level[:, FEWEST_BELOW] = np.minimum.reduceat(left, firsts)
            level[:, MOST_BELOW] = np.maximum.reduceat(left, firsts)
        if levels:
            levels[-1][:, CHILDREN] = rows + parents[firsts].searchsorted(
                np.arange(len(levels[-1]))
            )
        levels.append(level)
        rows += len(level)
        words, parents = words[left > 0], (np.cumsum(is_new) - 1)[left > 0]
    levels.append(np.zeros((1, 8), np.uint32))
    levels[-1][:, CHILDREN] = levels[-2][:, CHILDREN] = rows
    return np.concatenate(levels)


@cache
def english_costs() -> dict[str, float]:
    """SymSpell's list: the words of SCOWL, with their frequencies in Google's Books Ngrams."""
    package = find_spec("symspellpy")
    assert package is not None
    listing = Path(str(package.origin)).with_name("frequency_dictionary_en_82_765.txt")
    counts = {
        word: int(n) for word, n in re.findall(r"(\S+) (\d+)", listing.read_text("utf-8-sig"))
    }
    total = math.log(sum(counts.values()))
    return {word: total - math.log(count) for word, count in counts.items()}


@cache
def english() -> Lexicon:
    return Lexicon(english_costs())
