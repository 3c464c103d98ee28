"""What each Unicode character is to the tokenizer, and how kernels read UTF-8."""

import re
import unicodedata
from functools import cache
from itertools import groupby

import numpy as np
import regex

from ngramkit.runtime.arrays import U8, Bits, signed, unsigned
from ngramkit.runtime.intrinsics import bytes_between
from ngramkit.runtime.jit import inlined

# The kinds up to MARK make up words; those from SYMBOL on are punctuation.
(
    LOWER,  # also the letters of scripts without case
    UPPER,
    DIGIT,
    MARK,  # belongs to the character before it
    SPACE,
    IDEOGRAPH,  # a token by itself
    SYMBOL,
    EMOJI,
    FLAG_HALF,
    APOSTROPHE,
    CLOSER,  # a quote or bracket that may follow the end of a sentence
    COMMA,
    PERIOD,
    TERMINATOR,  # ends a sentence before a space
    FULL_TERMINATOR,  # ends a sentence at once
) = range(15)

# Soft hyphens, direction marks, word joiners and byte-order marks, which a token's standard form
# leaves out. As marks they never begin a token, so none can end up empty.
INVISIBLE = r"\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_INVISIBLE = re.compile(f"[{INVISIBLE}]")

# Later rows overrule earlier ones, and a character in none is a SYMBOL.
_KINDS = {
    LOWER: r"\p{L}\p{Nl}\p{No}\p{Pc}",
    UPPER: r"\p{Lu}\p{Lt}",
    DIGIT: r"\p{Nd}",
    IDEOGRAPH: r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ〆]--\p{S}",
    SPACE: r"\s\p{Cc}\u200b",
    MARK: r"\p{Word_Break=Extend}\p{Word_Break=Format}\u200d" + INVISIBLE,
    EMOJI: r"\p{Extended_Pictographic}--\p{L}",
    FLAG_HALF: r"\U0001f1e6-\U0001f1ff",
    CLOSER: r"\p{Pe}\p{Pf}\p{Pi}\"",
    APOSTROPHE: "'’ʼ",
    COMMA: ",٫٬",
    TERMINATOR: r"\p{Sentence_Terminal}…",
    PERIOD: ".．",
    FULL_TERMINATOR: "。｡！？",
}
_MIXED_PLANES = (range(0x20000), range(0xE0000, 0xE0200))
_IDEOGRAPHIC_PLANES = slice(0x20000, 0x40000)
_LONG_RUN = 1000
_MANY_MARKS = regex.compile(rf"\p{{M}}{{{_LONG_RUN},}}")


def standard_form(text: str) -> str:
    """Composed, with straight apostrophes, and without invisible characters."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", text).replace("’", "'").replace("ʼ", "'")
    if len(text) > _LONG_RUN and not unicodedata.is_normalized("NFD", text):
        text = _MANY_MARKS.sub(_in_canonical_order, text)
    return unicodedata.normalize("NFC", text)


def _in_canonical_order(marks: "regex.Match[str]") -> str:
    """Python would sort them in quadratic time."""
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(decomposed, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


@cache
def character_kinds() -> U8:
    """The kind of every code point."""
    kinds = np.full(0x110000, SYMBOL, np.uint8)
    kinds[_IDEOGRAPHIC_PLANES] = IDEOGRAPH
    for planes in _MIXED_PLANES:
        codes = np.arange(planes.start, planes.stop, dtype="<u4")
        characters = codes.tobytes().decode("utf-32-le", "surrogatepass")
        for kind, members in _KINDS.items():
            for run in regex.finditer(f"(?V1)[{members}]+", characters):
                kinds[planes.start + run.start() : planes.start + run.end()] = kind
    return kinds


@inlined
def ascii_letters(text: U8, at: int) -> Bits:
    """A bit for each of the 64 bytes from `at` on."""
    return bytes_between(text, at, 0x61, 0x7A) | bytes_between(text, at, 0x41, 0x5A)


@inlined
def decode(text: U8, at: int) -> tuple[int, int]:
    """The code point that starts at `at`, and where it ends."""
    lead = signed(text[unsigned(at)])
    if lead < 0x80:
        return lead, at + 1
    code = (lead << 6) | (signed(text[unsigned(at + 1)]) & 0x3F)
    if lead < 0xE0:
        return code & 0x7FF, at + 2
    code = (code << 6) | (signed(text[unsigned(at + 2)]) & 0x3F)
    if lead < 0xF0:
        return code & 0xFFFF, at + 3
    return ((code << 6) | (signed(text[at + 3]) & 0x3F)) & 0x1FFFFF, at + 4


@inlined
def kind_at(kinds: U8, text: U8, at: int) -> tuple[int, int]:
    """The kind of the character that starts at `at`, and where it ends."""
    code, end = decode(text, at)
    return signed(kinds[unsigned(code)]), end


@inlined
def kind_before(kinds: U8, text: U8, at: int) -> tuple[int, int]:
    """The kind of the character that ends at `at`, and where it starts."""
    if at == 0:
        return SPACE, at
    at -= 1
    while text[at] & 0xC0 == 0x80:
        at -= 1
    return kind_at(kinds, text, at)[0], at
