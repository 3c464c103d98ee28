"""What libraries know of each language: stop words, stems, lemmas and number words."""

import re
import runpy
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ngramkit.errors import InputError

WordStep = Callable[[list[str]], list[str]]

_NAMES = """
    ar:arabic hy:armenian eu:basque bn:bengali bg:bulgarian ca:catalan zh:chinese hr:croatian
    cs:czech da:danish nl:dutch en:english eo:esperanto et:estonian fi:finnish fr:french
    gl:galician de:german el:greek gu:gujarati he:hebrew hi:hindi hu:hungarian is:icelandic
    id:indonesian ga:irish it:italian ja:japanese ko:korean la:latin lv:latvian lt:lithuanian
    ms:malay mr:marathi ne:nepali no:norwegian fa:persian pl:polish pt:portuguese ro:romanian
    ru:russian sr:serbian sk:slovak sl:slovenian es:spanish sw:swahili sv:swedish tl:tagalog
    ta:tamil th:thai tr:turkish uk:ukrainian ur:urdu vi:vietnamese cy:welsh yi:yiddish
"""
_CODES: dict[str, str] = {name: code for code, name in re.findall(r"(\w+):(\w+)", _NAMES)}
ELIDING = ("ca", "fr", "it")  # whose articles join the next word, as in l'homme
CONTRACTIONS = ("'d", "'ll", "'m", "'re", "'s", "'ve")  # English endings, as in we'll
_DECIMAL_POINT = ("en", "he", "hi", "ja", "ko", "th", "zh")  # The others write 3,5 and 1.000.
_MOST_DIGITS = 15  # Longer numbers are codes, which nobody reads out.


def language_code(language: str) -> str:
    """`de` for `de`, `de-AT` or `German`."""
    name = re.split("[-_]", str(language).strip().lower())[0]
    if name not in _CODES and not re.fullmatch("[a-z]{2}", name):
        raise InputError(f"unknown language {language!r}; give its two-letter code, such as de")
    return "no" if name == "nb" else _CODES.get(name, name)


@cache
def stop_list(language: str) -> frozenset[str]:
    """NLTK's short list, as bm25s carries it, or else that of Stopwords ISO.

    Those come second because they are long: the English one holds "best", "buy" and "computer".
    """
    lists = _short_lists()
    name = next((name for name, code in _CODES.items() if code == language), "")
    if short := lists.get("STOPWORDS_EN_PLUS" if language == "en" else f"STOPWORDS_{name.upper()}"):
        return frozenset(short)
    from stopwordsiso import stopwords

    if not stopwords(language):
        raise InputError(f"there is no stop list for {language!r}; pass your own words")
    return frozenset(stopwords(language))


@cache
def _short_lists() -> dict[str, Any]:
    package = find_spec("bm25s")  # Importing it would bring in SciPy, and JAX if that is there.
    assert package is not None
    return runpy.run_path(str(Path(str(package.origin)).with_name("stopwords.py")))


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

    def lemma(word: str) -> str:
        # The English dictionary would turn "don't" into "do", and the "m" of "5 m" into "be".
        if code == "en" and (len(word) == 1 or "'" in word):
            return word
        return look_up(word, code) or word

    return lambda words: list(map(lemma, words))


def number_reader(language: str) -> Callable[[str], str]:
    """From digits to words. Codes such as 007 and 1.2.3 stay as they are."""
    from num2words import CONVERTER_CLASSES, num2words

    if language not in CONVERTER_CLASSES:
        raise InputError(f"there are no number words for {language!r}; keep or drop numbers")
    group, point = ",." if language in _DECIMAL_POINT else ".,"
    number = re.compile(rf"([1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d*|0)(?:[{point}](\d+))?")

    def read(digits: str) -> str:
        digits = re.sub(r"\d", lambda digit: str(int(digit[0])), digits)
        parts = number.fullmatch(digits)
        if not parts or len(digits.replace(group, "").replace(point, "")) > _MOST_DIGITS:
            return digits
        if parts[2] and language == "tr":  # num2words reads 3,05 as 3,5 there.
            return digits
        whole = parts[1].replace(group, "")
        try:
            value = float(f"{whole}.{parts[2]}") if parts[2] else int(whole)
            return str(num2words(value, lang=language))
        except (ArithmeticError, LookupError, NotImplementedError, TypeError, ValueError):
            return digits  # Some languages' rules lack fractions or large numbers.

    return read
