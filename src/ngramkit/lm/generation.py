"""Sample tokens from a model, and join them into readable text."""

import math
import operator
import random
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np
import regex

from ngramkit.errors import InputError, whole_number
from ngramkit.lm.next_words import Lottery, NextWords
from ngramkit.runtime.arrays import U32
from ngramkit.text.cleaning import WORD_GAP
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, STOP

COLDEST = 1e-6  # Below this temperature the best token is taken.

_PIECE_GAP = "▁"  # SentencePiece's
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。，！？]"
_HUGS_THE_LEFT = regex.compile(r"[\p{Pe}\p{Pf}.,;:!?%…/\-]$")
_HUGS_THE_RIGHT = regex.compile(r"[\p{Ps}\p{Pi}\p{Sc}¿¡#@/\-]$")
_BOTH_UNSPACED = regex.compile(f"{_UNSPACED}{{2}}")


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_k: int | None
    top_p: float | None

    def __post_init__(self) -> None:
        if not (isinstance(self.temperature, Real) and 0 <= self.temperature < math.inf):
            raise InputError(f"the temperature must be 0 or more, not {self.temperature!r}")
        if self.top_k is not None:
            whole_number("top_k", self.top_k, 1)
        if self.top_p is not None and not (isinstance(self.top_p, Real) and 0 < self.top_p <= 1):
            raise InputError(f"top_p must be above 0 and at most 1, not {self.top_p!r}")


def sample(
    words: NextWords,
    lottery: Lottery,
    order: int,
    start: list[int],
    how: Sampling,
    seed: int | None,
) -> Iterator[int]:
    """Tokens without end. After </s>, a new sentence begins."""
    chances, history = random.Random(None if seed is None else operator.index(seed)), start
    while True:
        context = np.array(history[max(len(history) - order + 1, 0) :], np.uint32)
        # Without smoothing, <unk> may be all that has followed a context.
        while (token := _next(words, lottery, context, how, chances.random())) == STOP:
            if not len(context):
                return
            context = context[1:]
        yield token
        history = [BOS] if token == EOS else [*history[-order:], token]


def _next(words: NextWords, lottery: Lottery, context: U32, how: Sampling, chance: float) -> int:
    k, p = (1, None) if how.temperature < COLDEST else (how.top_k, how.top_p)
    if k is None and p in (None, 1):
        return lottery.draw(context, chance)[0]
    log_total = None if k else lottery.draw(context, 0)[1]
    size = k or 64
    while True:
        tokens, scores = words.best(context, size, b"", with_end=True)
        if len(tokens) <= 1:
            return int(tokens[0]) if len(tokens) else STOP
        scores /= lottery.temperature
        running = np.cumsum(10 ** (scores - (scores[0] if log_total is None else log_total)))
        enough = (p or 1) * (running[-1] if k else 1) * (1 - 1e-9)
        if running[-1] >= enough or len(tokens) < size:
            last = min(int(running.searchsorted(enough)), len(tokens) - 1)
            return int(tokens[running[:last].searchsorted(chance * running[last], "right")])
        size *= 8


def readable(prompt: str, tokens: list[str], tokenizer: Tokenizer) -> str:
    """The prompt as it was typed, and the tokens spaced as a writer would."""
    if not tokenizer.joiner or any(token.startswith(_PIECE_GAP) for token in tokens):
        text = "".join(" " if token == "</s>" else token for token in tokens)
        return (prompt + text.replace(WORD_GAP, " ").replace(_PIECE_GAP, " ")).strip()
    parts = [prompt.strip()]
    previous, in_quotes = parts[0][-1:], parts[0].count('"') % 2 == 1
    for token in tokens:
        if token == "</s>":
            continue
        hugs: object = _HUGS_THE_LEFT.match(token) or _HUGS_THE_RIGHT.match(previous)
        hugs = hugs or (token == '"' and in_quotes) or (previous == '"' and in_quotes)
        hugs = hugs or (
            previous == ":" and token.isdigit() and "".join(parts[-2:])[-2:-1].isdigit()
        )
        hugs = hugs or _BOTH_UNSPACED.match(previous[-1:] + token[0])
        parts.append(token if hugs and tokenizer.split != "spaces" else f" {token}")
        previous, in_quotes = token, in_quotes ^ (token == '"')
    return "".join(parts).strip()
