"""The known words that a typed one may stand for: by edits, or by spaces put into it."""

from typing import NamedTuple

import numpy as np

from ngramkit.runtime.arrays import F32, F64, I64, U8, U32, U64, Out, Table, signed, unsigned
from ngramkit.runtime.intrinsics import as_float, count_bits, stack_array
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.threads import map_ordered, slices
from ngramkit.spelling.channel import (
    CHEAPEST,
    DOUBLE_MISSED,
    DOUBLED,
    FIRST_LETTER,
    MORE_SPACES_MISSED,
    RULE_WIDTH,
    SAME_SOUND,
    SPACE_MISSED,
    SWAPPED,
    Costs,
    costs_for,
)
from ngramkit.spelling.lexicon import (
    CHILDREN,
    FEWEST_BELOW,
    LEAST_COST,
    LETTER,
    LETTERS_BELOW,
    LONGEST,
    MOST_BELOW,
    NO_WORD,
    WORD,
    Lexicon,
)

# People misspell rare words more readily than common ones, so frequency counts for less.
FREQUENCY_WEIGHT = 0.75

_WORDS_PER_TASK, _STACK = 256, 1 << 14
_FIRST_BUDGET, _BUDGET_STEP = 7.0, 5.0
_SHORT_PART = 8.0  # the most that a part of one or two letters may cost; "a" and "of" are words
_NONE = signed(-1)


class Found(NamedTuple):
    """For each typed word, a row of candidates, the best first; and its best split."""

    words: Out[U32]  # NO_WORD after the last
    totals: Out[F64]  # the edits' cost and the word's, weighted
    cuts: Out[I64]  # a bit for each letter that begins a part
    split_totals: Out[F64]


class _Pending(NamedTuple):
    nodes: Out[U32]
    places: Out[U32]  # in the typed word
    costs: Out[F64]


class _Reach(NamedTuple):
    size: int  # of the typed word
    budget: float  # for the edits
    bound: float  # for the edits and the word


class Searcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self._costs = lexicon, costs_for(lexicon.alphabet)

    def search(
        self,
        words: list[str],
        limits: F64,
        budget: float,
        k: int,
        margin: float,
        threads: int | None,
    ) -> Found:
        """A word's k best: below its limit, within `margin` of the best and `budget` of edits."""
        letters, starts = self.lexicon.numbered(words)
        size = len(words)
        found = Found(
            np.empty(size * k, np.uint32),
            np.empty(size * k),
            np.empty(size, np.int64),
            np.empty(size),
        )

        def search(part: slice) -> None:
            pending = _Pending(*(np.empty(_STACK, kind) for kind in (np.uint32, np.uint32, float)))
            lexicon = self.lexicon.trie, self.lexicon.costs
            _search(
                *lexicon,
                self._costs,
                letters,
                starts,
                part.start,
                part.stop,
                limits,
                budget,
                margin,
                pending,
                found,
            )

        list(map_ordered(search, slices(size, _WORDS_PER_TASK), threads))
        return found


@inlined
def _child(trie: Table, node: int, letter: int) -> int:
    for child in range(trie[unsigned(node), CHILDREN], trie[unsigned(node + 1), CHILDREN]):
        if trie[unsigned(child), LETTER] == letter:
            return signed(child)
    return _NONE


@inlined
def _offer(word: int, total: float, words: Out[U32], totals: Out[F64]) -> None:
    """Keep the best in order, each word once."""
    at = len(words) - 1
    for i in range(len(words)):
        if words[i] == word:
            at = i
    if total < totals[at]:
        while at and totals[at - 1] > total:
            words[at], totals[at], at = words[at - 1], totals[at - 1], at - 1
        words[at], totals[at] = word, total


@inlined
def _push(
    trie: Table,
    rest: U64,
    reach: _Reach,
    pending: _Pending,
    waiting: int,
    node: int,
    place: int,
    cost: float,
) -> int:
    """Queue a state, unless the edits that it still needs put it out of reach."""
    if node == _NONE:
        return waiting
    size, budget, bound = reach
    row, left = unsigned(node), size - place
    lacking = count_bits(rest[place] & ~unsigned(trie[row, LETTERS_BELOW]))
    needed = max(
        lacking, left - signed(trie[row, MOST_BELOW]), signed(trie[row, FEWEST_BELOW]) - left
    )
    least = cost + CHEAPEST * needed
    at = unsigned(waiting)
    pending.nodes[at], pending.places[at], pending.costs[at] = node, place, cost
    worthwhile = (least <= budget) & (
        least + FREQUENCY_WEIGHT * as_float(trie[row, LEAST_COST]) < bound
    )
    return waiting + signed(worthwhile & (waiting + 1 < _STACK))


@inlined
def _by_rule(
    trie: Table, rules: U8, rule: int, typed: U8, place: int, node: int
) -> tuple[int, int]:
    """The node and the place after a spelling is read as another of its sound, if both fit."""
    for at in range(2 * RULE_WIDTH * rule, 2 * RULE_WIDTH * rule + RULE_WIDTH):
        if rules[at]:
            if place == len(typed) or typed[place] != rules[at]:
                return _NONE, place
            place += 1
    for at in range(2 * RULE_WIDTH * rule + RULE_WIDTH, 2 * RULE_WIDTH * (rule + 1)):
        if rules[at] and node != _NONE:
            node = _child(trie, node, rules[at])
    return node, place


@inlined
def _push_slips(
    trie: Table,
    costs: Costs,
    typed: U8,
    rest: U64,
    reach: _Reach,
    pending: _Pending,
    waiting: int,
    node: int,
    place: int,
    cost: float,
) -> int:
    """Queue the states that one slip leads to."""
    state, edited = (trie, rest, reach, pending), cost + FIRST_LETTER * (node == 0)
    letter = signed(typed[min(place, reach.size - 1)])
    for child in range(signed(trie[node, CHILDREN]), signed(trie[node + 1, CHILDREN])):
        meant = signed(trie[unsigned(child), LETTER])
        spare = reach.bound - FREQUENCY_WEIGHT * as_float(trie[unsigned(child), LEAST_COST])
        spare = min(spare, reach.budget) - edited
        missed = DOUBLE_MISSED if meant == trie[node, LETTER] else costs.missed[meant]
        if missed <= spare:
            waiting = _push(*state, waiting, child, place, edited + missed)
        if place < reach.size and meant != letter:
            replaced = costs.replaced[256 * letter + meant]
            if replaced <= spare:
                waiting = _push(*state, waiting, child, place + 1, edited + replaced)
            if place + 1 < reach.size and meant == typed[place + 1]:
                deeper = _child(trie, child, letter)
                waiting = _push(*state, waiting, deeper, place + 2, edited + SWAPPED)
    if place < reach.size:
        added = DOUBLED if place and letter == typed[place - 1] else costs.added[letter]
        waiting = _push(*state, waiting, node, place + 1, edited + added)
        for rule in range(costs.rule_starts[letter], costs.rule_starts[letter + 1]):
            deeper, after = _by_rule(trie, costs.rules, rule, typed, place, node)
            waiting = _push(*state, waiting, deeper, after, cost + SAME_SOUND)
    return waiting


@kernel
def _edit(
    trie: Table,
    word_costs: F32,
    costs: Costs,
    typed: U8,
    budget: float,
    margin: float,
    pending: _Pending,
    words: Out[U32],
    totals: Out[F64],
) -> None:
    """A depth-first search through the trie, where a state is a node and a place in the word."""
    size, rest = len(typed), stack_array()  # the letters from each place on, a bit each
    rest[size] = 0
    for at in range(size - 1, -1, -1):
        rest[at] = rest[at + 1] | (unsigned(1) << unsigned(typed[at] & 31))
    pending.nodes[0], pending.places[0], pending.costs[0], waiting = 0, 0, 0, signed(1)
    while waiting:
        waiting -= 1
        node, place = signed(pending.nodes[waiting]), signed(pending.places[waiting])
        cost, word = pending.costs[waiting], trie[node, WORD]
        if place == size and word != NO_WORD:
            _offer(word, cost + FREQUENCY_WEIGHT * word_costs[word], words, totals)
        bound = min(totals[-1], totals[0] + margin)
        reach = _Reach(size, budget, bound)
        if min(budget, bound - FREQUENCY_WEIGHT * as_float(trie[node, LEAST_COST])) - cost >= DOUBLE_MISSED:
            waiting = _push_slips(trie, costs, typed, rest, reach, pending, waiting, node, place, cost)
        if place < size:  # last, to be tried first
            deeper = _child(trie, node, typed[place])
            waiting = _push(trie, rest, reach, pending, waiting, deeper, place + 1, cost)


@inlined
def _split(trie: Table, word_costs: F32, typed: U8, totals: Out[F64]) -> tuple[int, float]:
    """The cheapest cut into two or more known words, by Viterbi's algorithm."""
    size, cuts = len(typed), stack_array()
    totals[0], cuts[0] = SPACE_MISSED - 2 * MORE_SPACES_MISSED, 0
    for end in range(1, size + 1):
        totals[end], cuts[end] = np.inf, 0
    for start in range(size):
        node = signed(0)
        for end in range(start + 1, size + (start > 0)):
            node = _child(trie, node, typed[end - 1])
            if node == _NONE or totals[start] == np.inf:
                break
            word = trie[node, WORD]
            if word == NO_WORD or (end - start <= 2 and word_costs[word] > _SHORT_PART):
                continue
            total = totals[start] + MORE_SPACES_MISSED + FREQUENCY_WEIGHT * word_costs[word]
            if total < totals[end]:
                totals[end], cuts[end] = total, cuts[start] | (unsigned(1) << unsigned(start))
    return signed(cuts[size]), totals[size]


@kernel
def _search(
    trie: Table,
    word_costs: F32,
    costs: Costs,
    letters: U8,
    starts: I64,
    first: int,
    last: int,
    limits: F64,
    budget: float,
    margin: float,
    pending: _Pending,
    found: Found,
) -> None:
    k = len(found.words) // len(limits)
    for number in range(first, last):
        typed = letters[starts[number] : min(starts[number + 1], starts[number] + LONGEST)]
        words, totals = found.words[k * number :][:k], found.totals[k * number :][:k]
        for i in range(k):
            words[i], totals[i] = NO_WORD, limits[number]
        found.cuts[number], found.split_totals[number] = _split(
            trie, word_costs, typed, pending.costs
        )
        # A near word that is found first spares most of the search for far ones.
        reach = min(_FIRST_BUDGET, budget)
        while len(typed):
            _edit(trie, word_costs, costs, typed, reach, margin, pending, words, totals)
            if reach >= budget:
                break
            reach = budget if words[0] != NO_WORD else min(reach + _BUDGET_STEP, budget)
