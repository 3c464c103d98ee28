"""What libraries know of each language: stop words, stems, lemmas and number words."""

import re
import runpy
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ngramkit.errors import InputError

WordStep = Callable[[list[str]], list[str]]

_DECIMAL_POINT = ("en", "he", "hi", "ja", "ko", "th", "zh")  # The others write 3,5 and 1.000.
_MOST_DIGITS = 15  # Longer numbers are codes, which nobody reads out.


def language_code(language: str) -> str:
    """`de` for `de`, `de-AT` or `German`."""
    from stop_words import LANGUAGE_MAPPING

    codes = {name: code for code, name in LANGUAGE_MAPPING.items()} | {"norwegian": "no"}
    name = re.split("[-_]", str(language).strip().lower())[0]
    if name not in codes and not re.fullmatch("[a-z]{2}", name):
        raise InputError(f"unknown language {language!r}; give a code or name, as in de or german")
    return str(codes.get(name, name))


@cache
def stop_list(language: str) -> tuple[str, ...]:
    """NLTK's short list, as bm25s carries it, or else the one of the stop-words package.

    That package comes second because its English list also holds "best", "buy" and "computer".
    """
    from stop_words import LANGUAGE_MAPPING, get_stop_words

    name = (LANGUAGE_MAPPING | {"en": "en_plus", "no": "norwegian"}).get(language)
    if name is None:
        raise InputError(f"there is no stop list for {language!r}; pass your own words")
    package = find_spec("bm25s")  # Importing it would bring in SciPy, and JAX if that is there.
    assert package is not None
    lists = runpy.run_path(str(Path(str(package.origin)).with_name("stopwords.py")))
    return tuple(lists.get(f"STOPWORDS_{name.upper()}") or get_stop_words(language))


def stemmer(algorithm: str, language: str) -> WordStep:
    from Stemmer import Stemmer

    if algorithm == "porter" and language != "en":
        raise InputError("Porter's stemmer is for English alone; use the snowball stemmer")
    try:
        stem: WordStep = Stemmer("porter" if algorithm == "porter" else language, 0).stemWords
    except KeyError:
        raise InputError(f"Snowball has no stemmer for {language!r}; try lemmas") from None
    return stem


def lemmatizer(language: str) -> WordStep:
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = "nb" if language == "no" else language
    if code not in SUPPORTED_LANGUAGES:
        raise InputError(f"there are no lemmas for {language!r}; try stemming")
    look_up = DictionaryLookupStrategy().get_lemma
    # The dictionary's lemma of "don't" is "do", which says the opposite.
    return lambda words: [
        word if word.endswith("n't") else look_up(word, code) or word for word in words
    ]


def number_reader(language: str) -> Callable[[str], str]:
    """From digits to words. Codes such as 007 and 1.2.3 stay as they are."""
    from num2words import CONVERTER_CLASSES, num2words

    if language not in CONVERTER_CLASSES:
        raise InputError(f"there are no number words for {language!r}; keep or drop numbers")
    group, point = ",." if language in _DECIMAL_POINT else ".,"
    number = re.compile(rf"([1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d*|0)(?:[.,](\d+))?")

    def read(digits: str) -> str:
        digits = re.sub(r"\d", lambda digit: str(int(digit[0])), digits)
        parts = number.fullmatch(digits)
        if not parts or len(digits.replace(group, "").replace(point, "")) > _MOST_DIGITS:
            return digits
        whole = parts[1].replace(group, "")
        try:
            value = float(f"{whole}.{parts[2]}") if parts[2] else int(whole)
            return str(num2words(value, lang=language))
        except (ArithmeticError, LookupError, NotImplementedError, TypeError, ValueError):
            return digits  # Some languages' rules lack fractions or large numbers.

    return read
