"""Which words of a text a speller may change, and how a change is written back."""

import re
from typing import NamedTuple

_LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*"
# A run without spaces is left whole if it is a number, an address, a path, a tag or a code.
_ADDRESS = r"(?<!\S)(?=\S*?(?:[@#/\\_=&\d\x1b]|\w[.:]\w))\S+"
_WORD = re.compile(rf"{_ADDRESS}|({_LETTERS}(?:['’]{_LETTERS})*)")
_SENTENCE_END = re.compile(r"(?:[.!?…]['\"’”)]*\s+|\n\s*)[\W_]*\Z")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|[A-Z])\.\s+\Z")


class Word(NamedTuple):
    start: int
    end: int
    typed: str
    plain: str  # in lower case, with a straight apostrophe


class Option(NamedTuple):
    """What a word may stand for."""

    total: float  # the cost of the edits, and the weighted cost of the words
    edits: float
    text: str  # in lower case
    spans: int = 1  # typed words


def plain(typed: str) -> str:
    return typed.lower().replace("’", "'")


def words_in(text: str) -> list[Word]:
    return [Word(*one.span(), one[1], plain(one[1])) for one in _WORD.finditer(text) if one[1]]


def opens_sentence(text: str, start: int) -> bool:
    before = text[max(start - 12, 0) : start]
    if start <= 12 and not any(map(str.isalnum, before)):
        return True
    return bool(_SENTENCE_END.search(before)) and not _TITLE.search(before)


def written_like(typed: str, text: str) -> str:
    text = text.replace("'", "’") if "’" in typed else text
    return text[0].upper() + text[1:] if typed[0].isupper() else text


def rewritten(text: str, words: list[Word], changes: dict[int, Option]) -> str:
    """`changes` has the places of the words that are replaced."""
    parts, done = list[str](), 0
    for place, option in sorted(changes.items()):
        word = words[place]
        if word.start >= done:
            parts += text[done : word.start], written_like(word.typed, option.text)
            done = words[place + option.spans - 1].end
    return "".join([*parts, text[done:]])
