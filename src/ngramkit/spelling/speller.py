"""The speller as users see it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any

from ngramkit.errors import InputError
from ngramkit.lm.model import LanguageModel
from ngramkit.lm.scoring_model import ScoringModel
from ngramkit.reading.texts import Texts, batches, word_list
from ngramkit.runtime.threads import map_ordered, slices, thread_count
from ngramkit.spelling.context import Context
from ngramkit.spelling.lexicon import Lexicon, english, english_costs
from ngramkit.spelling.options import ALONE, Doubt, Options, Setting
from ngramkit.spelling.words import Option, parts_of, plain, rewritten

_OPTIONS, _MARGIN = 8, 6.0  # of a word, for a model to choose from; and their greatest spread
_OWN_WORD_COST = 14.0
_WORDS_COMPARED = 200  # to tell whether a model is English
_TASKS_PER_THREAD, _FEWEST_TEXTS = 4, 64
_MOST_REMEMBERED = 1 << 18  # words with their options

_Found = defaultdict[Setting, dict[str, list[Option]]]


class Speller:
    """Corrects spelling, and leaves case, punctuation, numbers, names and addresses as they are.

    >>> Speller().correct("Helo, wrld! Open 24/7.")
    'Hello, world! Open 24/7.'

    model: a language model, to choose by context and to mend words that are wrong only there. Its
        words are known too, and if they are not English, only they are.
    words: more words to know.
    """

    def __init__(self, model: ScoringModel | None = None, *, words: Iterable[str] = ()) -> None:
        if model is not None and not isinstance(model, ScoringModel):
            raise TypeError(f"expected a language model, not {type(model).__name__}")
        if model is not None:
            _check(model)
        self._model, self._own_words = model, [plain(word) for word in word_list(words, "words")]

    def __reduce__(self) -> tuple[Any, ...]:
        return Speller, (self._model,), {"_own_words": self._own_words}

    def correct(self, text: str) -> str:
        if not isinstance(text, str):
            raise TypeError(f"expected one text as str, not {type(text).__name__}")
        return self._corrected([text], defaultdict(dict))[0]

    def correct_batch(self, texts: Texts, *, threads: int | None = None) -> list[str]:
        """`correct` for each text."""
        return [
            text
            for _, corrected in self.correct_stream(texts, threads=threads)
            for text in corrected
        ]

    def correct_stream(
        self, texts: Texts, *, threads: int | None = None
    ) -> Iterator[tuple[list[str], list[str]]]:
        """`correct_batch` in constant memory: some texts at a time, with their corrections."""
        found: _Found = defaultdict(dict)
        self._options, self._context  # noqa: B018  They are made before the threads start.
        for batch in batches(texts):
            if batch.token_counts is not None:
                raise TypeError("the speller takes strings, not token lists")
            typed = batch.strings()
            # While one thread searches, another has Python to itself.
            step = max(len(typed) // (_TASKS_PER_THREAD * thread_count(threads)), _FEWEST_TEXTS)
            parts = [typed[part] for part in slices(len(typed), step)]
            corrected = map_ordered(partial(self._corrected, found=found), parts, threads)
            yield typed, list(chain.from_iterable(corrected))
            if sum(map(len, found.values())) > _MOST_REMEMBERED:
                found.clear()

    def suggest(self, word: str, k: int = 5) -> list[str]:
        """The likeliest words that were meant, the best first, whatever the context."""
        options = self._options.search([plain(word)], ALONE, max(k, 1), math.inf)[plain(word)]
        return [option.text for option in sorted(options[1:])[:k]]

    @cached_property
    def _options(self) -> Options:
        costs = _costs_in(self._model)
        if not costs and not self._own_words:
            return Options(english())
        commonest = sorted(costs, key=costs.__getitem__)[:_WORDS_COMPARED]
        if 2 * sum(word in english_costs() for word in commonest) >= len(commonest):
            # A word that only the model has may be a misspelling in its training text.
            costs = dict.fromkeys(costs, _OWN_WORD_COST) | english_costs()
        return Options(Lexicon(dict.fromkeys(self._own_words, _OWN_WORD_COST) | costs))

    @cached_property
    def _context(self) -> Context | None:
        return Context(self._model, self._options.cost_of) if self._model else None

    def _corrected(self, texts: list[str], found: _Found) -> list[str]:
        """A text of one plain word needs none of the work on a word's surroundings."""
        lone = [] if self._context else self._options.lone_unknown(texts)
        if not lone:
            return self._corrected_in_place(texts, found)
        self._search(lone, ALONE, found)
        best = {word: min(found[ALONE][word]).text for word in lone}
        others = iter(self._corrected_in_place([one for one in texts if one not in best], found))
        return [best.get(text) or next(others) for text in texts]

    def _search(self, words: Collection[str], setting: Setting, found: _Found) -> None:
        k, margin = (_OPTIONS, _MARGIN) if self._context else (1, 0)
        if new := set(words).difference(found[setting]):
            found[setting].update(self._options.search(new, setting, k, margin))

    def _corrected_in_place(self, texts: list[str], found: _Found) -> list[str]:
        options, context = self._options, self._context
        all_parts = list(map(parts_of, texts))
        typed = {word for parts in all_parts for word in parts[1::2]}
        in_doubt = options.in_doubt(typed, known_too=context is not None)
        suspects = {
            number: options.settings(parts, in_doubt)
            for number, parts in enumerate(all_parts)
            if not in_doubt.keys().isdisjoint(parts[1::2])
        }
        wanted: defaultdict[Setting, set[str]] = defaultdict(set)
        for settings in suspects.values():
            for setting, word in settings.values():
                wanted[setting].add(word)
        for one, words in wanted.items():
            self._search(words, one, found)

        doubts = [
            options.with_joins(
                all_parts[number], {at: found[one][word] for at, (one, word) in own.items()}
            )
            for number, own in suspects.items()
        ]
        changes = list(map(_without_context, doubts))
        changes = context.choose(doubts, changes) if context else changes
        corrected = list(texts)
        for number, own in zip(suspects, changes, strict=True):
            corrected[number] = rewritten(all_parts[number], own)
        return corrected


def _without_context(doubt: Doubt) -> dict[int, Option]:
    return {
        at: best
        for at, own in doubt.options.items()
        if (best := min(own)) is not own[0] and not doubt.needs_context(at, best)
    }


def _check(model: ScoringModel) -> None:
    tokenizer = model.tokenizer
    if tokenizer.unit != "words" or (tokenizer.stop_words and not tokenizer.trim):
        raise InputError("a speller needs a model of words, with its stop words; train one so")
    if isinstance(model, LanguageModel) and model.info().get("smoothing") == "mle":
        raise InputError("a speller needs a model that allows unseen text; mle does not")


def _costs_in(model: ScoringModel | None) -> dict[str, float]:
    """The model's own words. Stems and characters are none, and a KenLM binary cannot list its."""
    if not isinstance(model, LanguageModel) or model.tokenizer.cleans:
        return {}
    costs: dict[str, float] = {}
    for word, prob in model.distribution().items():
        if prob > 0 and all(map(str.isalpha, word.split("'"))):
            costs[word.lower()] = min(-math.log(prob), costs.get(word.lower(), math.inf))
    return costs
