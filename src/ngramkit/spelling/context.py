"""Choose among a word's options by how well a language model likes them where it stands."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain

import numpy as np

from ngramkit.lm.scoring_model import ScoringModel
from ngramkit.spelling.options import Doubt
from ngramkit.spelling.words import Option, opens_sentence, plain, written_like
from ngramkit.text.vocabulary import BOS, EOS, STOP, UNK

_LEAST_SCORE = -30.0  # for a token that the model rules out
_TRUSTED_WORDS = 5000  # A model with so many is believed half way on how common a word is.
_Ids = tuple[int, ...]


class Context:
    def __init__(self, model: ScoringModel, cost_of: Callable[[str], float]) -> None:
        """`cost_of` gives a word's cost without the model."""
        self._model, self._cost_of = model, cost_of
        self._distrust = _TRUSTED_WORDS / (_TRUSTED_WORDS + model.words_known)
        self._tokens = lru_cache(1 << 18)(self._tokens_of)
        self._between = lru_cache(1 << 12)(self._tokens_between)

    def choose(
        self, doubts: list[Doubt], guesses: list[dict[int, Option]]
    ) -> list[dict[int, Option]]:
        """The changes to each text. While a word is judged, its neighbours are as in `guesses`."""
        windows: list[_Ids] = []
        lengths, corrections, needed = list[int](), list[float](), list[int]()
        for doubt, guess in zip(doubts, guesses, strict=True):
            for left, middle, correction in self._windows(doubt, guess):
                windows.append((*left, *middle, STOP))
                lengths += len(left), len(middle), 1
                corrections.append(correction)
            needed += self._neighbours_needed(doubt)
        if not windows:
            return guesses
        ids = np.fromiter(chain.from_iterable(windows), np.uint32)
        scores, orders = self._model.score_ids(ids)
        bounds = np.cumsum([0, *lengths])
        running = np.cumsum(np.append(0, np.maximum(scores, _LEAST_SCORE)), dtype=float)
        sums = np.diff(running[bounds])[1::3]
        starts = bounds[1::3]
        seen = (ids[starts] != UNK) * np.sum([orders[starts] > 1, orders[starts + 1] > 1], axis=0)
        totals = np.array(corrections) - math.log(10) * sums
        costs = iter(np.where(seen < needed, math.inf, totals).tolist())
        return [
            _best_changes(doubt, [next(costs) for o in doubt.options.values() for _ in o])
            for doubt in doubts
        ]

    def _neighbours_needed(self, doubt: Doubt) -> Iterator[int]:
        """For each option: beside how many of its two neighbours the model must have seen it."""
        for at, options in doubt.options.items():
            kept = options[0]
            # Of a real word that it never saw, a model cannot tell that it does not fit.
            is_foreign = (
                kept.total == -math.inf and UNK in self._tokens(doubt.parts[at], kept.text)[0]
            )
            yield from (doubt.needs_context(at, one) * (1 + is_foreign) for one in options)

    def _windows(self, doubt: Doubt, guess: dict[int, Option]) -> list[tuple[_Ids, _Ids, float]]:
        """For each option: the tokens before it, those to score, and the cost of unknown words."""
        parts, reach = doubt.parts, self._model.order - 1
        tokens, starts, ends = [BOS], {}, {}
        for at in range(1, len(parts), 2):
            tokens += self._between(parts[at - 1], at > 1 and opens_sentence(parts, at))
            starts[at] = len(tokens)
            likely = guess[at].text if at in guess and not guess[at].joins else plain(parts[at])
            tokens += self._tokens(parts[at], likely)[0]
            ends[at] = len(tokens)
        tokens += [*self._between(parts[-1], False), EOS]

        windows = []
        for at, options in doubt.options.items():
            left = tuple(tokens[max(starts[at] - reach, 0) : starts[at]])
            stop = ends[at + 2 * options[-1].joins] + reach
            for option in options:
                own, correction = self._tokens(parts[at], option.text)
                if option.joins:  # The other options are charged for the next word as well.
                    correction -= self._tokens(parts[at + 2], plain(parts[at + 2]))[1]
                windows.append(
                    (left, (*own, *tokens[ends[at + 2 * option.joins] : stop]), correction)
                )
        return windows

    def _tokens_of(self, typed: str, text: str) -> tuple[_Ids, float]:
        """The ids, and what is added to the model's cost for them.

        The model tells how well a word fits its place. How common it is, a small model cannot tell.
        """
        ids, correction = list[int](), 0.0
        for word in written_like(typed, text).split(" "):
            own = [self._model.word_id(token) for token in self._model.tokenizer(word)]
            alone = sum(max(self._model.score_next((), token)[0], _LEAST_SCORE) for token in own)
            distrust = 1 if UNK in own else self._distrust
            correction += distrust * (self._cost_of(word.lower()) + math.log(10) * alone)
            ids += own
        return tuple(ids), correction

    def _tokens_between(self, gap: str, ends_sentence: bool) -> _Ids:
        """Marks count only if the model knows them."""
        ids = [one for one in map(self._model.word_id, self._model.tokenizer(gap)) if one != UNK]
        return (*ids, EOS, BOS) if ends_sentence else tuple(ids)


def _best_changes(doubt: Doubt, costs: list[float]) -> dict[int, Option]:
    """Of two changes to known neighbours only the surer, since each relied on the other word."""
    gains, changes, used = {}, {}, 0
    for place, options in doubt.options.items():
        totals = [
            option.edits + cost
            for option, cost in zip(options, costs[used : used + len(options)], strict=True)
        ]
        used += len(options)
        if best := totals.index(min(totals)):
            changes[place] = options[best]
            if options[0].total == -math.inf:
                gains[place] = totals[0] - totals[best]
    return {
        place: option
        for place, option in changes.items()
        if place not in gains or gains[place] >= max(gains.get(place + d, 0) for d in (-2, 2))
    }
