"""The known words that a typed one may stand for: by edits, or by spaces put into it.

Edits are cheap to rule out deep in a trie, and dear near its root. One half of a word has at most
half of the edits' cost, so the search runs once from each end, and allows only that in the first
half: Mihov and Schulz, "Fast Approximate Search in Large Dictionaries" (2004).
"""

from typing import NamedTuple

import numpy as np

from ngramkit.runtime.arrays import F32, F64, I64, U8, U32, Out, Table, signed, unsigned
from ngramkit.runtime.intrinsics import stack_array
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.threads import PerThread, slices
from ngramkit.spelling.channel import (
    FREQUENCY_WEIGHT,
    SPACE_EASILY_MISSED,
    SPACE_MISSED,
    Costs,
    costs_for,
)
from ngramkit.spelling.edits import NO_NODE, Pending, child, find_by_edits
from ngramkit.spelling.lexicon import LONGEST, NO_WORD, WORD, Lexicon

_WORDS_PER_CALL = 2048
_FIRST_BUDGET, _BUDGET_STEP = 6.0, 5.0
# The words that get run together are common ones, most of all "a", "the" or "in" and the next.
_GRAMMAR_WORD, _COMMON_WORD = 6.0, 8.5  # the most that each costs
_RARE_PART = 0.5  # more weight on a part's cost beyond that

_pending = PerThread(Pending.empty)


class Found(NamedTuple):
    """For each typed word, a row of candidates, the best first; and its best split."""

    words: Out[U32]  # NO_WORD after the last
    totals: Out[F64]  # the edits' cost and the word's, weighted
    cuts: Out[I64]  # a bit for each letter that begins a part
    split_totals: Out[F64]


class Searcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._costs = costs_for(lexicon.alphabet, 1), costs_for(lexicon.alphabet, -1)

    def search(self, words: list[str], limits: F64, budget: float, k: int, margin: float) -> Found:
        """A word's k best: below its limit, within `margin` of the best and `budget` of edits."""
        lexicon, size = self._lexicon, len(words)
        letters, starts = lexicon.numbered(words)
        typed = letters, letters[::-1].copy(), starts
        tables = lexicon.trie, lexicon.reversed_trie, lexicon.costs, *self._costs
        candidates = np.full(size * k, NO_WORD, np.uint32), np.repeat(limits, k)
        found = Found(*candidates, np.zeros(size, np.int64), np.full(size, np.inf))
        for part in slices(size, _WORDS_PER_CALL):
            _search(*tables, *typed, part.start, part.stop, budget, margin, _pending.value, found)
        return found


@inlined
def _split(trie: Table, word_costs: F32, typed: U8, totals: Out[F64]) -> tuple[int, float]:
    """The cheapest cut into two or more known words, by Viterbi's algorithm."""
    size, cuts = len(typed), stack_array()
    totals[0], cuts[0] = 0, 0
    for end in range(1, size + 1):
        totals[end], cuts[end] = np.inf, 0
    for start in range(size):
        node = signed(0)
        for end in range(start + 1, size + (start > 0)):
            node = child(trie, node, typed[end - 1])
            if node == NO_NODE or totals[start] == np.inf:
                break
            word = trie[node, WORD]
            if word == NO_WORD or (end - start <= 2 and word_costs[word] > _COMMON_WORD):
                continue
            total = totals[start] + FREQUENCY_WEIGHT * word_costs[word]
            total += _RARE_PART * max(word_costs[word] - _COMMON_WORD, 0)
            if end < size:
                hard = start == 0 and word_costs[word] > _GRAMMAR_WORD
                total += SPACE_MISSED if hard else SPACE_EASILY_MISSED
            if total < totals[end]:
                totals[end], cuts[end] = total, cuts[start] | (unsigned(1) << unsigned(start))
    return signed(cuts[size]), totals[size]


@kernel
def _search(
    trie: Table,
    reversed_trie: Table,
    word_costs: F32,
    costs: Costs,
    reversed_costs: Costs,
    letters: U8,
    reversed_letters: U8,
    starts: I64,
    first: int,
    last: int,
    budget: float,
    margin: float,
    pending: Pending,
    found: Found,
) -> None:
    k = len(found.words) // len(found.cuts)
    for number in range(first, last):
        start, end = starts[number], starts[number + 1]
        if not 0 < end - start <= LONGEST:
            continue
        typed, backwards = letters[start:end], reversed_letters[len(letters) - end :][: end - start]
        words, totals = found.words[k * number :][:k], found.totals[k * number :][:k]
        found.cuts[number], found.split_totals[number] = _split(
            trie, word_costs, typed, pending.costs
        )
        # A near word that is found first spares most of the search for far ones.
        reach, half = min(_FIRST_BUDGET, budget), len(typed) // 2
        while True:
            shared = word_costs, reach, margin, pending, words, totals
            find_by_edits(trie, costs, typed, half, *shared)
            find_by_edits(reversed_trie, reversed_costs, backwards, len(typed) - half, *shared)
            if reach >= budget:
                break
            reach = budget if words[0] != NO_WORD else min(reach + _BUDGET_STEP, budget)
