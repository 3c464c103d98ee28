"""How likely each slip is, as minus the natural logarithm of its probability.

The costs follow what is known of typing and spelling errors: doubled letters and vowels go wrong
most, then letters that sound alike or lie side by side, and the first letter seldom.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from ngramkit.runtime.arrays import F32, I64, U8, Out
from ngramkit.text.cleaning import without_accents

DOUBLE_MISSED, DOUBLED, SWAPPED, SAME_SOUND, FIRST_LETTER = 3.0, 4.0, 5.0, 4.5, 2.0
SPACE_MISSED, MORE_SPACES_MISSED, SPACE_ADDED = 7.0, 1.5, 7.0
CHEAPEST = 3.5  # of nearly all edits; a search takes it as a bound
RULE_WIDTH = 4

_OTHER, _VOWEL, _SOUNDS_ALIKE, _NEXT_KEY, _ACCENT = 9.5, 5.5, 6.0, 8.0, 2.5
_MISSED, _VOWEL_MISSED, _ADDED, _VOWEL_ADDED = 5.5, 4.5, 8.0, 6.5
_VOWELS = "aeiouy"
_KEYBOARD = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_ALIKE = "ckq csz gj mn dt fv bp uw ct st"
# Spellings of one sound
_SPELLINGS = """
    ee ea ie ei, ai ay ei ey, oa ow ou, oo ou ew ue, au aw ough, f ph gh, k ck ch c, s sc ss c,
    sh ti ci ch si, j dg, g dg, x cs ks cc xc, w wh, r wr rh, n kn gn, ite ight, er re ar or ur,
    le el al, ere eir ear are air, ant ent, ance ence, able ible, ous us, y ie, ys ies, ly ally
"""


class Costs(NamedTuple):
    replaced: Out[F32]  # by 256 × the typed letter + the one meant
    missed: Out[F32]
    added: Out[F32]
    rules: U8  # the typed letters and those meant, RULE_WIDTH bytes each, sorted
    rule_starts: Out[I64]  # by the first typed letter


def costs_for(alphabet: str) -> Costs:
    """For letters that are numbered by their places in `alphabet`."""
    number = {letter: place for place, letter in enumerate(alphabet)}
    plain = [without_accents(letter) for letter in alphabet]
    replaced = np.full((256, 256), _OTHER, np.float32)
    groups = [(_NEXT_KEY, _neighbours()), (_SOUNDS_ALIKE, _ALIKE.split()), (_VOWEL, [_VOWELS])]
    groups.append((_ACCENT, [letter for letter in set(plain) if plain.count(letter) > 1]))
    for cost, alike in groups:
        for letters in alike:
            places = [place for place, letter in enumerate(plain) if letter in letters]
            replaced[np.ix_(places, places)] = cost
    is_vowel = np.zeros(256, bool)
    is_vowel[: len(plain)] = [letter in _VOWELS or letter == "'" for letter in plain]
    missed = np.where(is_vowel, _VOWEL_MISSED, _MISSED).astype(np.float32)
    added = np.where(is_vowel, _VOWEL_ADDED, _ADDED).astype(np.float32)

    pairs = {pair for one in _SPELLINGS.split(",") for pair in permutations(one.split(), 2)}
    rules = sorted(
        b"".join(bytes(map(number.__getitem__, side)).ljust(RULE_WIDTH, b"\0") for side in pair)
        for pair in pairs
        if number.keys() >= set("".join(pair)) and max(map(len, pair)) > 1
    )
    starts = np.array([rule[0] for rule in rules], int).searchsorted(np.arange(257))
    return Costs(replaced.ravel(), missed, added, np.frombuffer(b"".join(rules), np.uint8), starts)


def _neighbours() -> list[str]:
    keys = [(x + y / 3, y, key) for y, row in enumerate(_KEYBOARD) for x, key in enumerate(row)]
    return [a + b for x, y, a in keys for u, v, b in keys if abs(x - u) <= 1.1 and abs(y - v) <= 1]
