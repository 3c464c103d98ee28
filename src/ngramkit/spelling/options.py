"""Which words of a text are in doubt, and what each may stand for."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ngramkit.spelling.channel import FREQUENCY_WEIGHT, SAME_SOUND, SPACE_ADDED
from ngramkit.spelling.lexicon import LONGEST, NO_WORD, Lexicon
from ngramkit.spelling.search import Searcher
from ngramkit.spelling.words import (
    Option,
    Parts,
    is_no_plain_word,
    opens_sentence,
    plain,
    stands_apart,
)


class Setting(NamedTuple):
    """Where a word stands. It is kept unless an option costs less than it does as a new word."""

    new_word: float  # beyond the cost of its letters
    budget: float  # the most that an option's edits may cost
    splits: bool


# In running text many unknown words are right, above all short ones and those with a capital.
ALONE, IN_TEXT = Setting(14, 16, splits=True), Setting(5.5, 11, splits=True)
MAYBE_A_NAME, LIKELY_RIGHT = Setting(5, 7, splits=False), Setting(1.5, 4.6, splits=False)
SHORT, KNOWN = Setting(4.5, 9, splits=False), Setting(math.inf, 5, splits=False)

# Added to a slip that gives a known word, since such words mostly sound like the one meant
_KNOWN_SAME_SOUND, _KNOWN_OTHERWISE = -1.5, 2.0
_COMMON_JOIN = 12.5  # the most that a word may cost, to be made of two known ones
_LETTER_WEIGHT = 0.55
_SHORT_WORD = 3
_ABBREVIATION = re.compile(r"..?|n't|[b-df-hj-np-tv-xz]{3}")
_PLAIN_WORD = re.compile("[a-z]+").fullmatch
_KEPT = -math.inf  # the total of a known word, which only context can overrule


class Doubt(NamedTuple):
    """A text with the options for some of its words, by their places. The first is no change."""

    parts: Parts
    options: dict[int, list[Option]]

    def needs_context(self, at: int, option: Option) -> bool:
        """Whether a change is too bold to make unless a model has seen it beside a neighbour."""
        kept = self.options[at][0]
        is_short = len(kept.text) <= _SHORT_WORD and len(self.parts) > 3 and not option.joins
        is_bold = kept.total == _KEPT or (is_short and option.edits > LIKELY_RIGHT.budget)
        return is_bold and option is not kept


class Options:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._known, self._searcher = lexicon, lexicon.cost_of, Searcher(lexicon)
        self._letters = lexicon.usual_letters | {"'"}

    def cost_of(self, word: str) -> float:
        if known := self._known.get(_owner(word)):
            return known
        letters = _LETTER_WEIGHT * float(self._lexicon.letter_costs([word])[0])
        return (IN_TEXT.new_word + letters) / FREQUENCY_WEIGHT

    def lone_unknown(self, texts: list[str]) -> list[str]:
        """The texts that are one unknown word in plain lower case, whose setting is ALONE."""
        letters, known = self._letters, self._known
        plain_words = (text for text in texts if len(text) <= LONGEST and _PLAIN_WORD(text))
        return [word for word in plain_words if word not in known and letters.issuperset(word)]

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
            alone = len(parts) == 3 and not (parts[0] + parts[2]).strip()
            if alone and not is_known:
                found[at] = MAYBE_A_NAME if typed[0].isupper() else ALONE, word
            elif not _may_change(parts, at) or (not is_known and _ABBREVIATION.fullmatch(word)):
                continue
            elif is_known:
                if stands_apart(parts, at):
                    found[at] = KNOWN, word
            elif typed[0].islower() and stands_apart(parts, at):
                found[at] = IN_TEXT if len(word) > _SHORT_WORD else SHORT, word
            elif len(word) > 4 or stands_apart(parts, at):
                found[at] = LIKELY_RIGHT, word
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
        for row in splits.nonzero()[0].tolist() if setting.splits else ():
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
                usual = (
                    _may_change(parts, at)
                    and not parts[at].isupper()
                    and min(len(first), len(second)) > 1
                )
                cost = self._known.get(first + second, math.inf)
                both_known = first in self._known and second in self._known
                if apart and usual and cost < (_COMMON_JOIN if both_known else math.inf):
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


def _may_change(parts: Parts, at: int) -> bool:
    is_name = parts[at][0].isupper() and not opens_sentence(parts, at)
    return not is_name and not is_no_plain_word(parts, at)


def _owner(word: str) -> str:
    """`company` for `company's`."""
    return word.removesuffix("'s")
