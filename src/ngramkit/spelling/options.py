"""Which words of a text are in doubt, and what each may stand for."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ngramkit.spelling.channel import FREQUENCY_WEIGHT, SAME_SOUND, SPACE_ADDED
from ngramkit.spelling.lexicon import LONGEST, NO_WORD, Lexicon
from ngramkit.spelling.search import Searcher
from ngramkit.spelling.words import Option, Parts, opens_sentence, plain, stands_apart


class Setting(NamedTuple):
    """Where a word stands. It is kept unless an option costs less than it does as a new word."""

    new_word: float  # beyond the cost of its letters
    budget: float  # the most that an option's edits may cost


# In running text many unknown words are right, and most of those with a capital are names.
ALONE, IN_TEXT, CAPITALISED = Setting(14, 16), Setting(5.5, 11), Setting(1.5, 4.5)
KNOWN = Setting(math.inf, 5)

# Added to a slip that gives a known word, since such words mostly sound like the one meant
_KNOWN_SAME_SOUND, _KNOWN_OTHERWISE = -1.5, 2.0
_LETTER_WEIGHT = 0.55
_ABBREVIATION = re.compile(r"..?|n't|[b-df-hj-np-tv-xz]{3}")
_KEPT = -math.inf  # the total of a known word, which only context can overrule


class Doubt(NamedTuple):
    """A text with the options for some of its words, by their places. The first is no change."""

    parts: Parts
    options: dict[int, list[Option]]


class Options:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._known, self._searcher = lexicon, lexicon.cost_of, Searcher(lexicon)
        self._letters = frozenset(lexicon.alphabet + "'")

    def cost_of(self, word: str) -> float:
        if known := self._known.get(_owner(word)):
            return known
        letters = _LETTER_WEIGHT * float(self._lexicon.letter_costs([word])[0])
        return (IN_TEXT.new_word + letters) / FREQUENCY_WEIGHT

    def in_doubt(self, typed: set[str], known_too: bool) -> dict[str, tuple[str, bool]]:
        """Those of the words that may change, each in its plain form and whether that is known."""
        found, known = {}, self._known
        for one in typed if known_too else typed.difference(known):
            word = plain(one)
            is_known = word in known or _owner(word) in known
            usual = one.islower() or one[1:].islower() or len(one) == 1
            if (known_too or not is_known) and usual and self._letters.issuperset(word):
                found[one] = word, is_known
        return found

    def settings(
        self, parts: Parts, in_doubt: dict[str, tuple[str, bool]]
    ) -> dict[int, tuple[Setting, str]]:
        """The places of a text's words in doubt, each with its setting and its plain form."""
        found = {}
        for at in range(1, len(parts), 2):
            if (typed := parts[at]) not in in_doubt or len(typed) > LONGEST:
                continue
            word, is_known = in_doubt[typed]
            if len(parts) == 3 and not is_known and not (parts[0] + parts[2]).strip():
                found[at] = ALONE, word
            elif not is_known and _ABBREVIATION.fullmatch(word):
                continue
            elif typed[0].isupper():
                if opens_sentence(parts, at):
                    found[at] = KNOWN if is_known else CAPITALISED, word
            elif stands_apart(parts, at):
                found[at] = KNOWN if is_known else IN_TEXT, word
            elif not is_known and len(word) > 4:
                found[at] = CAPITALISED, word
        return found

    def search(
        self, typed: Collection[str], setting: Setting, k: int, margin: float
    ) -> dict[str, list[Option]]:
        """Each word's options, of which the first is to keep it."""
        words = [word if word in self._known else _owner(word) for word in typed]
        limits = setting.new_word + _LETTER_WEIGHT * self._lexicon.letter_costs(words)
        margin = math.inf if setting is KNOWN else margin
        found = self._searcher.search(words, limits, setting.budget, k, margin)
        edits = found.totals - FREQUENCY_WEIGHT * self._lexicon.costs.take(found.words, mode="clip")
        if setting is KNOWN:
            edits += np.where(np.isclose(edits, SAME_SOUND), _KNOWN_SAME_SOUND, _KNOWN_OTHERWISE)
        kept = [_KEPT] * len(words) if setting is KNOWN else limits.tolist()
        rows = [[Option(total, 0, word)] for total, word in zip(kept, typed, strict=True)]
        endings = [whole[len(word) :] for whole, word in zip(typed, words, strict=True)]

        (places,), spelled = (found.words != NO_WORD).nonzero(), self._lexicon.words
        columns = places // k, found.words[places], found.totals[places], edits[places]
        for row, number, total, cost in zip(*(column.tolist() for column in columns), strict=True):
            rows[row].append(Option(total, cost, spelled[number] + endings[row]))
        splits = (found.split_totals < limits) & (found.split_totals <= found.totals[::k] + margin)
        for row in splits.nonzero()[0].tolist():
            cuts, total = int(found.cuts[row]), float(found.split_totals[row])
            rows[row].append(self._split(words[row], cuts, total, endings[row]))
        return dict(zip(typed, rows, strict=True))

    def _split(self, word: str, cuts: int, total: float, ending: str) -> Option:
        starts = [at for at in range(len(word)) if cuts >> at & 1]
        parts = [word[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        edits = total - FREQUENCY_WEIGHT * sum(map(self._known.__getitem__, parts))
        return Option(total, edits, " ".join(parts) + ending)

    def with_joins(self, parts: Parts, options: dict[int, list[Option]]) -> Doubt:
        """Add the option of a word and the next as one, where either is in doubt."""
        for at in sorted({*options, *(at - 2 for at in options)}) if len(parts) > 3 else ():
            if 0 < at < len(parts) - 2 and parts[at + 1] == " " and parts[at + 2].islower():
                first, second = plain(parts[at]), plain(parts[at + 2])
                apart = stands_apart(parts, at) and stands_apart(parts, at + 2)
                if first + second in self._known and apart and not parts[at].isupper():
                    options[at] = self._with_join(first, second, at, options)
        return Doubt(parts, dict(sorted(options.items())) if len(options) > 1 else options)

    def _with_join(
        self, first: str, second: str, at: int, options: dict[int, list[Option]]
    ) -> list[Option]:
        """The first word's options, and the join. Two known words join only by context."""
        own = options.get(at, [Option(_KEPT, 0, first)])
        alone, following = (FREQUENCY_WEIGHT * self._known.get(word, 0) for word in (first, second))
        if not following:
            following = min(options.get(at + 2, [Option(0, 0, second)])).total
            if alone:
                own = [Option(alone, 0, first), *(one._replace(total=math.inf) for one in own[1:])]
        total = SPACE_ADDED + FREQUENCY_WEIGHT * self._known[first + second] - following
        return [*own, Option(total, SPACE_ADDED, first + second, joins=True)]


def _owner(word: str) -> str:
    """`company` for `company's`."""
    return word.removesuffix("'s")
