"""What becomes of each word: nothing, its stem, its lemma, several words, or its characters."""

import re
import unicodedata
from functools import cache, cached_property
from typing import TYPE_CHECKING

import regex

from ngramkit.text.languages import WordStep, lemmatizer, number_reader, stemmer
from ngramkit.text.vocabulary import RESERVED

if TYPE_CHECKING:
    from ngramkit.text.tokenizer import Tokenizer

WORD_GAP = "␣"  # the token between words, where tokens are characters

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORDLIKE = regex.compile(r"[\p{L}\p{N}]")
_SYMBOL = regex.compile(r"[\p{S}\p{Extended_Pictographic}--[‼⁉]]|[#%&*/@\\§¶†‡‰]", regex.V1)
_WORD = regex.compile(r"\w+(?:[.,']\w+)*")
_CHARACTER = regex.compile(r"\X")
# Not the marks that make another letter or syllable, as in Russian й, Hindi or Japanese.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")


class Cleaner:
    """The steps that a tokenizer's settings ask for. It serves one thread at a time."""

    def __init__(self, settings: "Tokenizer") -> None:
        self._settings, language = settings, settings.language or "en"
        self._read_number = number_reader(language) if settings.numbers == "words" else None
        self._reductions: list[WordStep] = []
        if settings.lemmas:
            self._reductions += [lemmatizer(language), self._respelled]
        if settings.stem:
            self._reductions.append(stemmer(str(settings.stem), language))

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """In lower case, and also without accents if the tokens lose theirs."""
        listed = frozenset(self._settings.stop_list)
        return listed if self._settings.accents else listed | set(map(without_accents, listed))

    def __call__(self, words: list[str]) -> list[str]:
        """For each word in its standard form, its tokens with newlines between them."""
        settings = self._settings
        kept = self._kept(words)
        cleaned = self._reduced([words[place] for place in kept])
        if not settings.accents:
            cleaned = list(map(without_accents, cleaned))
        results = [""] * len(words)
        for place, word in zip(kept, cleaned, strict=True):
            results[place] = word
        if self._read_number:
            for place in kept:
                if _NUMBER.fullmatch(words[place]):
                    results[place] = self._in_words(self._read_number(words[place]))
        if settings.unit in ("characters", "letters"):
            return [word if word in RESERVED else self._characters(word) for word in results]
        return results

    def _kept(self, words: list[str]) -> list[int]:
        settings = self._settings
        unwanted = frozenset() if settings.trim else self.stop_words
        return [
            place
            for place, word in enumerate(words)
            if word.lower() not in unwanted and (word.isalpha() or self._keeps(word))
        ]

    def _keeps(self, word: str) -> bool:
        settings = self._settings
        if word.isalnum() or _WORDLIKE.search(word):
            return settings.numbers != "drop" or not _NUMBER.fullmatch(word)
        if settings.symbols is not None and _SYMBOL.search(word):
            return settings.symbols
        # To the scanner, a row of underscores is a word.
        return settings.punctuation or (settings.split == "words" and "_" in word)

    def _reduced(self, words: list[str]) -> list[str]:
        reduced = words
        for step in self._reductions:
            reduced = step(reduced)
        if reduced is words or not self._settings.trim:
            return reduced
        # Trimming must still tell stop words from the rest: "was" is not "wa", nor "owned" "own".
        stops = self.stop_words
        return [
            word if word.lower() in stops or short.lower() in stops else short
            for word, short in zip(words, reduced, strict=True)
        ]

    def _respelled(self, lemmas: list[str]) -> list[str]:
        """A dictionary has capitals, and a few lemmas of several words."""
        spelled = self._settings.spell("\n".join(lemmas)).replace(" ", "_")
        return spelled.split("\n") if lemmas else []

    def _in_words(self, number: str) -> str:
        words = _WORD.findall(self._settings.spell(number))
        words = self._reduced([words[place] for place in self._kept(words)])
        return "\n".join(words if self._settings.accents else map(without_accents, words))

    def _characters(self, words: str) -> str:
        found = characters(words)
        if self._settings.unit == "letters":
            found = [character for character in found if character[0].isalpha()]
        return "\n".join(found)


def characters(text: str) -> list[str]:
    """Each character with its combining marks. White space is `WORD_GAP`."""
    found = text if text.isascii() else _CHARACTER.findall(text)
    return [WORD_GAP if character.isspace() else character for character in found]


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    return "".join(map(_without_stroke, bare))


@cache
def _without_stroke(letter: str) -> str:
    """Unicode does not take ø and ł apart, but their names tell the plain letter."""
    name = re.match(r"LATIN (SMALL|CAPITAL) LETTER (\w) WITH", unicodedata.name(letter, ""))
    return letter if not name else name[2].lower() if name[1] == "SMALL" else name[2]
