"""A depth-first search through a trie, in which a state is a node and a place in the typed word."""

from typing import NamedTuple

import numpy as np

from ngramkit.runtime.arrays import F32, F64, U8, U32, U64, Out, Table, signed, unsigned
from ngramkit.runtime.intrinsics import as_float, count_bits, stack_array
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.spelling.channel import (
    DOUBLE_MISSED,
    DOUBLED,
    ECHO,
    FREQUENCY_WEIGHT,
    LETTER_LACKING,
    RULE_WIDTH,
    SAME_SOUND,
    SWAPPED,
    Costs,
)
from ngramkit.spelling.lexicon import (
    CHILDREN,
    FEWEST_BELOW,
    LEAST_COST,
    LETTER,
    LETTERS_BELOW,
    LONGEST,
    MOST_BELOW,
    NEXT_LETTERS,
    NO_WORD,
    WORD,
)

NO_NODE = signed(-1)

_STACK = 1 << 14
_AT = LONGEST + 1


class Pending(NamedTuple):
    nodes: Out[U32]
    places: Out[U32]
    costs: Out[F64]

    @classmethod
    def empty(cls) -> "Pending":
        return cls(np.empty(_STACK, np.uint32), np.empty(_STACK, np.uint32), np.empty(_STACK))


class _Reach(NamedTuple):
    letters: Out[U64]  # as sets: those from each place on, and from `_AT` on the one at each
    size: int
    half: int  # Before this place, edits may use only half of what is allowed.
    budget: float  # for the edits
    bound: float  # for the edits and the word


@inlined
def child(trie: Table, node: int, letter: int) -> int:
    if trie[unsigned(node), NEXT_LETTERS] >> (letter & 31) & 1:
        for below in range(trie[unsigned(node), CHILDREN], trie[unsigned(node + 1), CHILDREN]):
            if trie[unsigned(below), LETTER] == letter:
                return signed(below)
    return NO_NODE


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
def _allowed(trie: Table, reach: _Reach, node: int) -> float:
    """The most that the edits may cost, for any word below the node."""
    return float(
        min(
            reach.budget,
            reach.bound - FREQUENCY_WEIGHT * as_float(trie[unsigned(node), LEAST_COST]),
        )
    )


@inlined
def _push(
    trie: Table, reach: _Reach, pending: Pending, waiting: int, node: int, place: int, cost: float
) -> int:
    """Queue a state, unless the edits that it still needs put it out of reach."""
    if node == NO_NODE:
        return waiting
    row, left, allowed = unsigned(node), reach.size - place, _allowed(trie, reach, node)
    lacking = count_bits(reach.letters[unsigned(place)] & ~unsigned(trie[row, LETTERS_BELOW]))
    too_many, too_few = left - signed(trie[row, MOST_BELOW]), signed(trie[row, FEWEST_BELOW]) - left
    stuck = (reach.letters[unsigned(_AT + place)] & unsigned(trie[row, NEXT_LETTERS]) == 0) & (
        left > 0
    )
    needed = max(
        LETTER_LACKING * max(lacking, too_many), DOUBLE_MISSED * max(too_few, signed(stuck))
    )
    at = unsigned(waiting)
    pending.nodes[at], pending.places[at], pending.costs[at] = node, place, cost
    frugal = (place >= reach.half) | (2 * cost <= allowed)
    return waiting + signed((cost + needed <= allowed) & frugal & (waiting + 1 < _STACK))


@inlined
def _by_rule(
    trie: Table, rules: U8, rule: int, typed: U8, place: int, node: int
) -> tuple[int, int]:
    """The node and the place after a spelling is read as another of its sound, if both fit."""
    for at in range(2 * RULE_WIDTH * rule, 2 * RULE_WIDTH * rule + RULE_WIDTH):
        if rules[at]:
            if place == len(typed) or typed[place] != rules[at]:
                return NO_NODE, place
            place += 1
    for at in range(2 * RULE_WIDTH * rule + RULE_WIDTH, 2 * RULE_WIDTH * (rule + 1)):
        if rules[at] and node != NO_NODE:
            node = child(trie, node, rules[at])
    return node, place


@inlined
def _at_an_end(costs: Costs, size: int, start: int, end: int) -> float:
    """What it adds to a slip that it takes the typed letters from `start` to `end`."""
    return costs.at_start * (start == 0) + costs.at_end * (end == size)


@inlined
def _push_slips(
    trie: Table,
    costs: Costs,
    typed: U8,
    reach: _Reach,
    pending: Pending,
    waiting: int,
    node: int,
    place: int,
    cost: float,
) -> int:
    """Queue the states that one slip leads to."""
    state, size = (trie, reach, pending), reach.size
    letter, following = signed(typed[min(place, size - 1)]), signed(typed[min(place + 1, size - 1)])
    for_none, for_one = (
        cost + _at_an_end(costs, size, place, place),
        cost + _at_an_end(costs, size, place, place + 1),
    )
    share = 0.5 if place + 1 < reach.half else 1.0
    for below in range(signed(trie[node, CHILDREN]), signed(trie[node + 1, CHILDREN])):
        meant, allowed = signed(trie[unsigned(below), LETTER]), share * _allowed(trie, reach, below)
        missed = (
            cost + DOUBLE_MISSED if meant == trie[node, LETTER] else for_none + costs.missed[meant]
        )
        if missed <= allowed:
            waiting = _push(*state, waiting, below, place, missed)
        if place < size and meant != letter:
            replaced = for_one + costs.replaced[unsigned(256 * letter + meant)]
            if replaced <= allowed:
                waiting = _push(*state, waiting, below, place + 1, replaced)
            if meant == following:
                swapped = cost + SWAPPED + _at_an_end(costs, size, place, place + 2)
                waiting = _push(*state, waiting, child(trie, below, letter), place + 2, swapped)
    if place < size:
        echoes = (place > 1 and typed[place - 2] == letter) or (
            place + 2 < size and typed[place + 2] == letter
        )
        added = for_one + costs.added[letter] - ECHO * echoes
        added = cost + DOUBLED if place and letter == typed[place - 1] else added
        waiting = _push(*state, waiting, node, place + 1, added)
        for rule in range(costs.rule_starts[letter], costs.rule_starts[letter + 1]):
            deeper, after = _by_rule(trie, costs.rules, rule, typed, place, node)
            waiting = _push(*state, waiting, deeper, after, cost + SAME_SOUND)
    return waiting


@kernel
def find_by_edits(
    trie: Table,
    costs: Costs,
    typed: U8,
    half: int,
    word_costs: F32,
    budget: float,
    margin: float,
    pending: Pending,
    words: Out[U32],
    totals: Out[F64],
) -> None:
    """Improve on the `words` and `totals`, which are in order."""
    size, letters = len(typed), stack_array()
    letters[size] = letters[_AT + size] = 0
    for at in range(size - 1, -1, -1):
        letters[_AT + at] = unsigned(1) << unsigned(typed[at] & 31)
        letters[at] = letters[at + 1] | letters[_AT + at]
    pending.nodes[0], pending.places[0], pending.costs[0], waiting = 0, 0, 0, signed(1)
    while waiting:
        waiting -= 1
        node, place = signed(pending.nodes[waiting]), signed(pending.places[waiting])
        cost, word = pending.costs[waiting], trie[node, WORD]
        if place == size and word != NO_WORD:
            _offer(word, cost + FREQUENCY_WEIGHT * word_costs[word], words, totals)
        reach = _Reach(letters, size, half, budget, min(totals[-1], totals[0] + margin))
        share = 0.5 if place + RULE_WIDTH < half else 1.0
        if cost + DOUBLE_MISSED <= share * _allowed(trie, reach, node):
            waiting = _push_slips(trie, costs, typed, reach, pending, waiting, node, place, cost)
        if place < size:  # last, to be tried first
            waiting = _push(
                trie, reach, pending, waiting, child(trie, node, typed[place]), place + 1, cost
            )
