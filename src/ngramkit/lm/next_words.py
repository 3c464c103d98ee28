"""What may follow a context: the best words, all of them, or one drawn at random.

A word's probability stands under the longest suffix of the context that it is listed after. So
each kernel visits the children of those suffixes, the longest first, and then the unigrams.
"""

import math
from functools import cached_property

import numpy as np

from ngramkit.counting.index import ABSENT, TOKEN, NgramIndex, block_of, search
from ngramkit.lm.tables import BACKOFF, LOG_PROB, backoffs, log_probs
from ngramkit.runtime.addresses import Addresses, table_at
from ngramkit.runtime.arrays import F64, I64, U8, U32, U64, Flags, I64x2, Out, signed, unsigned
from ngramkit.runtime.intrinsics import as_array, as_float, stack_array
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.text.vocabulary import BOS, EOS, STOP, Vocabulary

_LN_10 = math.log(10)


class NextWords:
    """Scores are log10 probabilities. A context is at most order - 1 token ids."""

    def __init__(self, index: NgramIndex, vocabulary: Vocabulary) -> None:
        self._index, self._levels, self._words = index, Addresses(index.levels), vocabulary.batch()

    @cached_property
    def _by_probability(self) -> U32:
        """All words and </s>, the likeliest first."""
        order = np.argsort(-log_probs(self._index, 1)[EOS:], kind="stable")
        return (order + EOS).astype(np.uint32)

    def best(self, context: U32, k: int, prefix: bytes, with_end: bool) -> tuple[U32, F64]:
        """The best k tokens that start with `prefix`, and their scores. Ties are alphabetical."""
        k = min(k, len(self._words))
        tokens, scores = np.empty(k, np.uint32), np.empty(k)
        first, words = EOS if with_end else EOS + 1, self._words
        size = k and _best(
            self._levels.table, context, self._by_probability, words.data, words.offsets,
            prefix, first, tokens, scores,
        )  # fmt: skip
        return tokens[:size], scores[:size]

    def all(self, context: U32) -> F64:
        """The score of every token."""
        index, scores = self._index, log_probs(self._index, 1).astype(float)
        for n in range(1, len(context) + 1):
            if (slot := index.slot(context[-n:].tolist())) == ABSENT:
                break
            own = slice(*index.levels[n - 1][slot : slot + 2, -1])
            scores += backoffs(index, n)[slot]
            scores[index.tokens(n + 1)[own]] = log_probs(index, n + 1)[own]
        scores[[STOP, BOS]] = -np.inf
        return scores

    def lottery(self, temperature: float) -> "Lottery":
        return Lottery(self._index, self._levels, self._by_probability, temperature)


class Lottery:
    """Draws tokens in proportion to p to the power of 1 / temperature. It serves one thread."""

    def __init__(
        self, index: NgramIndex, levels: Addresses, by_probability: U32, temperature: float
    ) -> None:
        self._levels, self._by_probability = levels, by_probability
        self.temperature, unigrams = temperature, log_probs(index, 1)
        self._top = float(unigrams[by_probability[0]])
        self._weights = np.zeros(len(unigrams))
        self._weights[EOS:] = np.exp(
            (unigrams[EOS:] - np.float64(self._top)) * (_LN_10 / temperature)
        )
        self._total = float(self._weights.sum())
        self._room = (
            np.zeros(len(unigrams), bool),
            np.empty(len(unigrams), np.uint32),
            np.empty(len(unigrams)),
        )

    def draw(self, context: U32, chance: float) -> tuple[int, float]:
        """The token for a `chance` in [0, 1), or STOP if none can be; and log10 of all weights."""
        unigrams = self._by_probability, self._weights, self._total, self._top
        return _draw(self._levels.table, context, *unigrams, self.temperature, chance, *self._room)


@inlined
def _known_suffixes(levels: I64x2, context: U32, slots: Out[U64]) -> int:
    """Put the slot of the context's last n tokens in `slots[n]`. Return the largest such n."""
    for n in range(1, len(context) + 1):
        slot = signed(context[len(context) - n])
        for depth in range(1, n):
            first, size = block_of(table_at(levels, depth - 1), slot)
            slot = search(table_at(levels, depth), first, size, context[len(context) - n + depth])
            if slot == ABSENT:
                return n - 1
        slots[n] = slot
    return len(context)


@inlined
def _is_worse(text: U8, offsets: I64, score: float, token: int, than: float, other: int) -> bool:
    if score != than:
        return score < than
    at, other_at = offsets[token], offsets[other]
    while text[at] == text[other_at] and at + 1 < offsets[token + 1]:
        if other_at + 1 == offsets[other + 1]:
            return True
        at, other_at = at + 1, other_at + 1
    return bool(text[at] > text[other_at])


@inlined
def _sink(
    text: U8, offsets: I64, score: float, token: int, tokens: Out[U32], scores: Out[F64], size: int
) -> None:
    """Replace the root of a heap that has its worst entry there."""
    at = signed(0)
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _is_worse(
            text, offsets, scores[child + 1], tokens[child + 1], scores[child], tokens[child]
        ):
            child += 1
        if not _is_worse(text, offsets, scores[child], tokens[child], score, token):
            break
        tokens[at], scores[at], at = tokens[child], scores[child], child
    tokens[at], scores[at] = token, score


@inlined
def _starts_with(text: U8, offsets: I64, token: int, prefix: U8) -> bool:
    if offsets[token + 1] - offsets[token] <= len(prefix):
        return False
    at = 0
    while at < len(prefix) and text[offsets[token] + at] == prefix[at]:
        at += 1
    return at == len(prefix)


@kernel
def _best(
    levels: I64x2,
    context: U32,
    by_probability: U32,
    text: U8,
    offsets: I64,
    prefix: bytes,
    first_token: int,
    tokens: Out[U32],
    scores: Out[F64],
) -> int:
    slots, k = stack_array(), len(tokens)
    for i in range(k):
        tokens[i], scores[i] = STOP, -math.inf
    shift, longer, longer_first, longer_size = 0.0, table_at(levels, 0), signed(0), signed(0)
    for n in range(_known_suffixes(levels, context, slots), -1, -1):
        level, upper = table_at(levels, n), table_at(levels, max(n - 1, 0))
        first, size = block_of(upper, slots[n]) if n else (signed(0), len(by_probability))
        for i in range(unsigned(first), unsigned(first + size)):
            slot = i if n else unsigned(by_probability[i])
            score, token = as_float(level[slot, LOG_PROB]) + shift, signed(level[slot, TOKEN])
            if score < scores[0] or score == -math.inf:
                if n == 0:
                    break
            elif (
                token >= first_token
                and _is_worse(text, offsets, scores[0], tokens[0], score, token)
                and _starts_with(text, offsets, token, as_array(prefix))
                and search(longer, longer_first, longer_size, token) == ABSENT
            ):
                _sink(text, offsets, score, token, tokens, scores, k)
        if n:
            shift += as_float(upper[slots[n], BACKOFF])
        longer, longer_first, longer_size = level, first, size
    found = 0
    for size in range(k - 1, -1, -1):
        score, token = scores[0], signed(tokens[0])
        _sink(text, offsets, scores[size], tokens[size], tokens, scores, size)
        tokens[size], scores[size] = token, score
        found += token != STOP
    return found


@kernel
def _draw(
    levels: I64x2,
    context: U32,
    by_probability: U32,
    unigram_weights: F64,  # relative to the unigram with the score `top`
    unigram_total: float,
    top: float,
    temperature: float,
    chance: float,
    is_listed: Out[Flags],  # by token; all False before and after
    tokens: Out[U32],
    weights: Out[F64],
) -> tuple[int, float]:
    slots, listed, shift, most = stack_array(), 0, 0.0, -math.inf
    for n in range(_known_suffixes(levels, context, slots), 0, -1):
        level, upper = table_at(levels, n), table_at(levels, n - 1)
        first, size = block_of(upper, slots[n])
        for slot in range(unsigned(first), unsigned(first + size)):
            token = level[slot, TOKEN]
            if token >= EOS and not is_listed[token]:
                is_listed[token], tokens[listed] = True, token
                weights[listed] = as_float(level[slot, LOG_PROB]) + shift
                unigram_total -= unigram_weights[token]
                most, listed = max(most, weights[listed]), listed + 1
        shift += as_float(upper[slots[n], BACKOFF])

    most, power = max(most, top + shift, -1e30), _LN_10 / temperature
    unigram_scale = math.exp((top + shift - most) * power)
    total = max(unigram_total, 0.0) * unigram_scale
    for i in range(listed):
        weights[i] = math.exp((weights[i] - most) * power)
        total += weights[i]

    left, drawn = chance * total, signed(STOP)
    for i in range(listed):
        if left >= 0 and weights[i] > 0:
            left, drawn = left - weights[i], signed(tokens[i])
    for token in by_probability:
        weight = unigram_weights[token] * unigram_scale
        if left < 0 or weight == 0:
            break
        if not is_listed[token]:
            left, drawn = left - weight, signed(token)
    for i in range(listed):
        is_listed[tokens[i]] = False
    return drawn, math.log10(total) + most / temperature
