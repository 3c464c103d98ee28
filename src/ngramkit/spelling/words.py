"""A text as its words and the gaps between them, and how a change is written back."""

import re
from typing import NamedTuple

from ngramkit.text.sentences import ABBREVIATIONS

_LETTERS = r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*"
# A run without spaces stays whole, as no word, if it is a number, address, path, tag or code.
_ADDRESS = r"(?<!\S)(?=[^\s@#/\\_=&+<>\d\x1b.:]*+(?:[.:]++(?!\w))?+[@#/\\_=&+<>\d\x1b.:])\S+"
_SENTENCE_END = re.compile(r"(?:[.!?…]['\"’”)]*\s+|\n\s*)[\W_]*\Z")
_CODE = r"```(?s:.*?)```|`[^`\n]*`"
_WITHIN_A_WORD = r"['’\xad]|-\r?\n *"  # A word that is broken over two lines stays whole too.
_CLITICS = ("s", "d", "m", "t", "em", "ll", "re", "ve")
_SHORT_FORMS = frozenset(ABBREVIATIONS.split())

# A text's parts are a gap, and then a word and a gap for each word.
Parts = list[str]
parts_of = re.compile(rf"({_CODE}|{_ADDRESS}|{_LETTERS}(?:(?:{_WITHIN_A_WORD}){_LETTERS})*)").split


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
    is_short_form = len(parts[at - 2]) == 1 or parts[at - 2].lower() in _SHORT_FORMS
    after_one = is_short_form and parts[at - 1].strip(" ") == "."
    return bool(_SENTENCE_END.search(parts[at - 1][-12:])) and not after_one


def stands_apart(parts: Parts, at: int) -> bool:
    """False for `pre` in pre-tax, and `tax`."""
    return not (parts[at - 1].endswith("-") or parts[at + 1].startswith("-"))


def is_no_plain_word(parts: Parts, at: int) -> bool:
    """A unit after its number, a function's name, a detached 's, or goin' and its like."""
    before, word, after = parts[at - 1 : at + 2]
    return (
        (at > 1 and before == " " and len(word) <= 4 and parts[at - 2][-1].isdigit())
        or after.startswith("(")
        or (word in _CLITICS and before.endswith(("'", "’")))
        or (word.endswith("in") and after.startswith(("'", "’")))
    )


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
