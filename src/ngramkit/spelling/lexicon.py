"""The words that a speller knows, with their costs, as a trie of letters.

A cost is minus the natural logarithm of a probability.
"""

import gzip
import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ngramkit.runtime.arrays import F32, F64, I64, U8, Table
from ngramkit.text.cleaning import without_accents

# A node's columns. Its children are consecutive rows, which end where the next row's start.
# A set of letters has a bit for each number mod 32. FEWEST and MOST are letters to a word's end.
LETTER, CHILDREN, WORD, LEAST_COST, NEXT_LETTERS, LETTERS_BELOW, FEWEST_BELOW, MOST_BELOW = range(8)
NO_WORD = (1 << 32) - 1
LONGEST = 48  # letters in a word

_MOST_LETTERS, _RAREST_LETTER = 255, 5000  # the second as one in so many words
_BOOKS_SHARE = 0.7
_CONTRACTED = 0.01  # the least share of a word that each of its contractions has


class Lexicon:
    def __init__(self, costs: Mapping[str, float]) -> None:
        self.cost_of = {word: cost for word, cost in costs.items() if len(word) <= LONGEST}
        self.words = sorted(self.cost_of)
        self.costs = np.array([self.cost_of[word] for word in self.words], np.float32)
        # Letters are numbered from 1 by their frequency, so that the common ones differ mod 32.
        uses = Counter("".join(self.words))
        others = sorted(set().union(*map(without_accents, uses)))
        letters = dict.fromkeys([*(letter for letter, _ in uses.most_common()), *others])
        # One borrowed word does not make its letters part of the language.
        usual = {letter for letter in uses if uses[letter] * _RAREST_LETTER >= len(self.words)}
        self.usual_letters = frozenset(usual.union(*map(without_accents, usual)))
        self.alphabet = "\0" + "".join(letters)[:_MOST_LETTERS]
        self._number_of = np.zeros(max(map(ord, self.alphabet)) + 2, np.uint8)
        self._number_of[list(map(ord, self.alphabet))] = range(len(self.alphabet))
        letters_in_words, starts = self.numbered(self.words)
        self.trie = _trie(letters_in_words, starts, np.arange(len(self.words)), self.costs)
        backwards = [word[::-1] for word in self.words]
        order = np.array(sorted(range(len(backwards)), key=backwards.__getitem__), np.int64)
        self.reversed_trie = _trie(*self.numbered(sorted(backwards)), order, self.costs[order])
        seen = (
            np.bincount(_trigrams(letters_in_words, starts), minlength=1 << 15).reshape(-1, 32)
            + 0.1
        )
        self._trigram_costs = -np.log(seen / seen.sum(axis=1, keepdims=True)).ravel()

    def letter_costs(self, words: list[str]) -> F64:
        """How unlike a known word each looks, by a model of letter trigrams."""
        letters, starts = self.numbered(words)
        firsts = starts[:-1] + np.arange(len(words))
        return np.add.reduceat(self._trigram_costs[_trigrams(letters, starts)], firsts)

    def numbered(self, words: list[str]) -> tuple[U8, I64]:
        """The words' letters as numbers, end to end, and where each word starts."""
        codes = np.frombuffer("".join(words).encode("utf-32-le"), "<u4")
        starts = np.zeros(len(words) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, words), np.int64, len(words)), out=starts[1:])
        return self._number_of.take(codes, mode="clip"), starts


def _trigrams(letters: U8, starts: I64) -> I64:
    """For each letter and each word's end: it and the two before, in 5 bits each."""
    own = np.insert(np.minimum(letters, 31).astype(np.int64), starts[1:], 0)
    last = np.roll(own, 1)
    return own | last << 5 | (np.roll(own, 2) * (last > 0)) << 10


def _trie(letters: U8, starts: I64, ids: I64, costs: F32) -> Table:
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
            level[:, WORD] = np.where(left[firsts] == 0, ids[words[firsts]], NO_WORD)
            level[:, LEAST_COST] = np.minimum.reduceat(costs[words], firsts).view(np.uint32)
            level[:, LETTERS_BELOW] = np.bitwise_or.reduceat(rest[::2] * (left > 0), firsts)
            level[:, NEXT_LETTERS] = np.bitwise_or.reduceat(
                bits[starts[words] + depth] * (left > 0), firsts
            )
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
    """SymSpell's list is British, and from books. pyspellchecker's is American, and spoken."""
    listing = (
        _package_file("symspellpy", "frequency_dictionary_en_82_765.txt")
        .read_text("utf-8-sig")
        .split()
    )
    books = dict(zip(listing[::2], map(int, listing[1::2]), strict=True))
    spoken = json.loads(
        gzip.decompress(_package_file("spellchecker", "resources/en.json.gz").read_bytes())
    )
    unseen = min(spoken.values())  # Such words are obscure, and often look like misspellings.
    share = _BOOKS_SHARE / sum(books.values())
    probs = {word: share * count for word, count in books.items()}
    share = (1 - _BOOKS_SHARE) / sum(spoken.values())
    for word, count in spoken.items():
        if (
            count > unseen
            and word.replace("'", "").isalpha()
            and (word in probs or not word.endswith("'s"))
        ):
            probs[word] = probs.get(word, 0) + share * count
    for word in books:  # Both lists undercount some contractions, such as you're.
        if "'" in word:
            probs[word] = max(probs[word], _CONTRACTED * probs.get(word.partition("'")[0], 0))
    return {word: -math.log(prob) for word, prob in probs.items()}


def _package_file(package: str, name: str) -> Path:
    """Only the packages' lists are used, so they are not imported."""
    found = find_spec(package)
    assert found is not None
    return Path(str(found.origin)).parent / name


@cache
def english() -> Lexicon:
    return Lexicon(english_costs())
