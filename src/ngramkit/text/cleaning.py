"""What becomes of each word: nothing, its stem, its lemma, several words, or its characters."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

import regex

from ngramkit.reading.batch import Batch
from ngramkit.text.characters import standard_form
from ngramkit.text.languages import ELIDING, lemmatizer, number_reader, stemmer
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
        self._settings, self._language = settings, settings.language or "en"
        self._read_number = number_reader(self._language) if settings.numbers == "words" else None
        self._lemmas = lemmatizer(self._language) if settings.lemmas else None
        self._stems = stemmer(str(settings.stem), self._language) if settings.stem else None
        listed = settings.stop_list
        self._stop_words = listed if settings.accents else listed | {*map(without_accents, listed)}

    def __call__(self, written: Batch) -> list[str]:
        """For each word, its tokens with newlines between them."""
        words = self._settings.spell_all(written).split("\n")[:-1]
        # Capitals tell a German noun from a verb.
        cased = standard_form("\n".join(written.strings())).split("\n") if self._lemmas else words
        results = self._cleaned(words, cased)
        if self._read_number:
            for place, word in enumerate(words):
                if results[place] and _NUMBER.fullmatch(word):
                    spoken = _WORD.findall(self._settings.spell(self._read_number(word)))
                    results[place] = "\n".join(filter(None, self._cleaned(spoken, spoken)))
        if self._settings.unit in ("characters", "letters"):
            return [word if word in RESERVED else self._characters(word) for word in results]
        return results

    def is_stop_word(self, word: str) -> bool:
        """One in the list, or a contraction of such words: i'm, qu'il."""
        word, listed = word.lower(), self._stop_words
        if self._language == "el" and without_accents(word) in listed:  # as that list has them
            return True
        return word in listed or ("'" in word and listed.issuperset(word.split("'")))

    def is_dropped_number(self, word: str) -> bool:
        return self._settings.numbers == "drop" and bool(_NUMBER.fullmatch(word))

    def _cleaned(self, words: list[str], cased: list[str]) -> list[str]:
        kept = [place for place, word in enumerate(words) if word.isalpha() or self._keeps(word)]
        if self._stop_words and not self._settings.trim:
            kept = [place for place in kept if not self.is_stop_word(words[place])]
            if self._language in ELIDING:
                words, cased = ([*map(self._without_article, own)] for own in (words, cased))
        cleaned = self._reduced([words[place] for place in kept], [cased[place] for place in kept])
        results = [""] * len(words)
        for place, word in zip(kept, cleaned, strict=True):
            results[place] = word if self._settings.accents else without_accents(word)
        return results

    def _keeps(self, word: str) -> bool:
        settings = self._settings
        if word.isalnum() or _WORDLIKE.search(word):
            return settings.trim or not self.is_dropped_number(word)
        if settings.symbols is not None and _SYMBOL.search(word):
            return settings.symbols
        # To the scanner, a row of underscores is a word.
        return settings.punctuation or (settings.split == "words" and "_" in word)

    def _without_article(self, word: str) -> str:
        article, _, rest = word.partition("'")
        return rest if rest and article.lower() in self._stop_words else word

    def _reduced(self, words: list[str], cased: list[str]) -> list[str]:
        if not words or not (self._lemmas or self._stems):
            return words
        reduced = self._lemmas(cased) if self._lemmas else words
        if self._lemmas:  # A few lemmas have several words.
            reduced = [lemma.replace(" ", "_").lower() for lemma in reduced]
        elif not self._settings.lowercase:
            reduced = [word.lower() for word in words]
        if self._stems:
            reduced = self._stems(reduced)
        if not self._settings.lowercase:
            reduced = list(map(_in_the_case_of, words, reduced))
        if not self._settings.trim:
            return reduced
        # Trimming must still tell stop words from the rest: "was" is not "wa", nor "owned" "own".
        return [
            word if self.is_stop_word(word) or self.is_stop_word(short) else short
            for word, short in zip(words, reduced, strict=True)
        ]

    def _characters(self, words: str) -> str:
        found = characters(words)
        if self._settings.unit == "letters":
            found = [character for character in found if character[0].isalpha()]
        return "\n".join(found)


def _in_the_case_of(word: str, reduced: str) -> str:
    if word.lower().startswith(reduced):
        return word[: len(reduced)]
    return (
        reduced.upper() if word.isupper() else reduced.capitalize() if word.istitle() else reduced
    )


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
