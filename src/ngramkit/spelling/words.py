"""A text as its words and the gaps between them, and how a change is written back."""

import re
from typing import NamedTuple

_LETTERS = r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*"
# A run without spaces stays whole, as no word, if it is a number, address, path, tag or code.
_ADDRESS = r"(?<!\S)(?=[^\s@#/\\_=&+<>\d\x1b.:]*+(?:[.:]++(?!\w))?+[@#/\\_=&+<>\d\x1b.:])\S+"
_SENTENCE_END = re.compile(r"(?:[.!?…]['\"’”)]*\s+|\n\s*)[\W_]*\Z")
_TITLE = re.compile(r"Mrs?|Ms|Dr|Prof|St|[A-Z]")

# A text's parts are a gap, and then a word and a gap for each word.
Parts = list[str]
parts_of = re.compile(rf"({_ADDRESS}|{_LETTERS}(?:['’]{_LETTERS})*)").split


class Option(NamedTuple):
    """What a word may stand for."""

    total: float  # the cost of the edits, and the weighted cost of the words
    edits: float
    text: str  # in lower case
    joins: bool = False  # whether it stands for the next word too


def plain(typed: str) -> str:
    return typed.lower().replace("’", "'")


def opens_sentence(parts: Parts, at: int) -> bool:
    if at == 1 or parts[at - 1] == " ":
        return at == 1
    return bool(_SENTENCE_END.search(parts[at - 1][-12:])) and not _TITLE.fullmatch(parts[at - 2])


def stands_apart(parts: Parts, at: int) -> bool:
    """False for a piece of a longer word: `pre` in pre-tax, or the `s` of a detached 's."""
    return not (parts[at - 1].endswith(("-", "'", "’")) or parts[at + 1] == "-")


def written_like(typed: str, text: str) -> str:
    text = text.replace("'", "’") if "’" in typed else text
    return text[0].upper() + text[1:] if typed[0].isupper() else text


def rewritten(parts: Parts, changes: dict[int, Option]) -> str:
    """`changes` has the places of the words that are replaced, in order. The parts are used up."""
    for at, option in changes.items():
        if parts[at]:
            parts[at] = written_like(parts[at], option.text)
            if option.joins:
                parts[at + 1] = parts[at + 2] = ""
    return "".join(parts)
