"""Which words of a text are in doubt, and what each may stand for."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ngramkit.spelling.channel import SPACE_ADDED
from ngramkit.spelling.lexicon import LONGEST, NO_WORD, Lexicon
from ngramkit.spelling.search import FREQUENCY_WEIGHT, Searcher
from ngramkit.spelling.words import Option, Word, opens_sentence


class Setting(NamedTuple):
    """Where a word stands. It is kept unless an option costs less than it does as a new word."""

    base: float
    per_letter: float
    budget: float  # the most that an option's edits may cost

    def new_word(self, word: str) -> float:
        return self.base + self.per_letter * len(word)


# In running text many unknown words are right, and most of those with a capital are names.
ALONE, IN_TEXT, CAPITALISED = Setting(22, 1.2, 20), Setting(13, 1, 16), Setting(11.5, 0.6, 8)
KNOWN = Setting(math.inf, 0, 6)
_SHORTEST = 3  # letters; shorter unknown words are abbreviations


class Doubt(NamedTuple):
    """A text with the options for some of its words, by their places. The first is no change."""

    text: str
    words: list[Word]
    options: dict[int, list[Option]]


class Options:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._known, self._searcher = lexicon, lexicon.cost_of, Searcher(lexicon)
        self._letters = frozenset(lexicon.alphabet + "'")

    def cost_of(self, word: str) -> float:
        return self._known.get(_owner(word)) or IN_TEXT.new_word(word) / FREQUENCY_WEIGHT

    def settings(self, text: str, words: list[Word], known_too: bool) -> dict[int, Setting]:
        """The places of the words in doubt."""
        found, known = {}, self._known
        for place, (start, end, typed, word) in enumerate(words):
            is_known = word in known or _owner(word) in known
            if (is_known and not known_too) or not self._letters.issuperset(word):
                continue
            capitalised = typed[0].isupper()
            if typed[1:] != typed[1:].lower() or len(word) > LONGEST:
                continue
            if not is_known and end - start == len(text.strip()):
                found[place] = ALONE
            elif not capitalised or opens_sentence(text, start):
                found[place] = KNOWN if is_known else CAPITALISED if capitalised else IN_TEXT
        return found

    def search(
        self, typed: Collection[str], setting: Setting, k: int, margin: float, threads: int | None
    ) -> dict[str, list[Option]]:
        """Each word's options, of which the first is to keep it."""
        words = [word if word in self._known else _owner(word) for word in typed]
        limits = list(map(setting.new_word, words))
        margin = math.inf if setting is KNOWN else margin
        found = self._searcher.search(
            words, np.array(limits, float), setting.budget, k, margin, threads
        )
        numbers, totals = found.words.tolist(), found.totals.tolist()
        weighted = (FREQUENCY_WEIGHT * self._lexicon.costs.take(found.words, mode="clip")).tolist()
        splits = zip(found.cuts.tolist(), found.split_totals.tolist(), strict=True)
        result, spelled = {}, self._lexicon.words
        for row, (whole, word, limit, (cuts, total)) in enumerate(
            zip(typed, words, limits, splits, strict=True)
        ):
            ending = whole[len(word) :]
            result[whole] = options = [Option(-math.inf if setting is KNOWN else limit, 0, whole)]
            if len(word) < _SHORTEST - (setting is KNOWN or setting is ALONE):
                continue
            for at in range(k * row, k * row + k):
                if numbers[at] != NO_WORD:
                    options.append(
                        Option(totals[at], totals[at] - weighted[at], spelled[numbers[at]] + ending)
                    )
            if total < limit and total < min(options).total + margin + 1e-9:
                options.append(self._split(word, cuts, total, ending))
        return result

    def _split(self, word: str, cuts: int, total: float, ending: str) -> Option:
        starts = [at for at in range(len(word)) if cuts >> at & 1]
        parts = [word[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        edits = total - FREQUENCY_WEIGHT * sum(map(self._known.__getitem__, parts))
        return Option(total, edits, " ".join(parts) + ending)

    def doubt(
        self,
        text: str,
        words: list[Word],
        settings: dict[int, Setting],
        found: dict[Setting, dict[str, list[Option]]],
    ) -> Doubt:
        options = {place: found[setting][words[place].plain] for place, setting in settings.items()}
        pairs = {at for place in settings for at in (place - 1, place) if 0 <= at < len(words) - 1}
        for place in sorted(pairs):
            first, second = words[place : place + 2]
            joins = text[first.end : second.start] == " " and second.typed.islower()
            if joins and first.plain + second.plain in self._known:
                options[place] = self._with_join(first.plain, second.plain, place, options)
        return Doubt(text, words, options)

    def _with_join(
        self, first: str, second: str, place: int, options: dict[int, list[Option]]
    ) -> list[Option]:
        """The first word's options, and the two as one. Two known words join only by context."""
        own = options.get(place, [Option(-math.inf, 0, first)])
        known = [FREQUENCY_WEIGHT * self._known.get(_owner(word), 0) for word in (first, second)]
        if known[0] and not known[1]:
            own = [
                own[0]._replace(total=known[0]),
                *(one._replace(total=math.inf) for one in own[1:]),
            ]
        next_costs = known[1] or min(options.get(place + 1, [Option(math.inf, 0, second)])).total
        total = SPACE_ADDED + FREQUENCY_WEIGHT * self._known[first + second] - next_costs
        return [*own, Option(total, SPACE_ADDED, first + second, spans=2)]


def _owner(word: str) -> str:
    """`company` for `company's`."""
    return word.removesuffix("'s")
