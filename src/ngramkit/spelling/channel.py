"""How likely each slip is, as minus the natural logarithm of its probability.

Doubled letters and vowels go wrong most, then letters that sound alike or lie side by side, and the
first letter seldom. docs/spelling.md tells how the numbers were fitted.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from ngramkit.runtime.arrays import F32, I64, U8, Out
from ngramkit.text.cleaning import without_accents

DOUBLE_MISSED, DOUBLED, SWAPPED, SAME_SOUND = 2.0, 3.2, 3.6, 4.4
FIRST_LETTER, LAST_LETTER = 1.7, 0.9  # more, for a slip there
ECHO = 1.0  # less, for an added letter that also stands two places away
SPACE_MISSED, SPACE_ADDED = 6.0, 5.0
SPACE_EASILY_MISSED = 2.5  # after a grammar word, or once another is missing
LETTER_LACKING = 3.2  # a bound for searches: the least that it costs to drop a typed letter
# People misspell rare words more readily than common ones, so a word's own cost counts for less.
FREQUENCY_WEIGHT = 0.57
RULE_WIDTH = 4

_OTHER, _NEXT_KEY, _SOUNDS_ALIKE, _ACCENT = 9.0, 6.8, 5.2, 3.2
_VOWEL, _WEAK_VOWEL, _SAME_VOWEL = 5.9, 4.8, 3.7
_MISSED = {"": 4.2, "chlnr": 3.6, "aeiouy": 3.1, "'": 2.0}
_ADDED = {"": 7.3, "ainoruy'": 6.5, "t": 5.8, "e": 5.0}
_VOWELS = "aeiouy"
_KEYBOARD = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_ALIKE = "ckq csz cg gj mn dt fv bp uvw ct"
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
    at_start: float
    at_end: float


def costs_for(alphabet: str, direction: int) -> Costs:
    """For letters numbered by their places in `alphabet`, read forwards (1) or back (-1)."""
    number = {letter: place for place, letter in enumerate(alphabet)}
    plain = [without_accents(letter) for letter in alphabet]
    replaced = np.full((256, 256), _OTHER, np.float32)
    groups = [(_NEXT_KEY, _neighbours()), (_SOUNDS_ALIKE, _ALIKE.split()), (_VOWEL, [_VOWELS])]
    groups += [(_WEAK_VOWEL, ["aei", "ou"]), (_SAME_VOWEL, ["iy"])]
    groups.append((_ACCENT, [letter for letter in set(plain) if plain.count(letter) > 1]))
    for cost, alike in groups:
        for letters in alike:
            places = [place for place, letter in enumerate(plain) if letter in letters]
            replaced[np.ix_(places, places)] = cost
    missed, added = (np.full(256, own[""], np.float32) for own in (_MISSED, _ADDED))
    for costs, own in (missed, _MISSED), (added, _ADDED):
        for letters, cost in own.items():
            costs[[place for place, letter in enumerate(plain) if letter in letters]] = cost

    pairs = {pair for one in _SPELLINGS.split(",") for pair in permutations(one.split(), 2)}
    rules = sorted(
        b"".join(
            bytes(map(number.__getitem__, side[::direction])).ljust(RULE_WIDTH, b"\0")
            for side in pair
        )
        for pair in pairs
        if number.keys() >= set("".join(pair)) and max(map(len, pair)) > 1
    )
    starts = np.array([rule[0] for rule in rules], int).searchsorted(np.arange(257))
    listed, at_ends = np.frombuffer(b"".join(rules), np.uint8), (FIRST_LETTER, LAST_LETTER)
    return Costs(replaced.ravel(), missed, added, listed, starts, *at_ends[::direction])


def _neighbours() -> list[str]:
    keys = [(x + y / 3, y, key) for y, row in enumerate(_KEYBOARD) for x, key in enumerate(row)]
    return [a + b for x, y, a in keys for u, v, b in keys if abs(x - u) <= 1.1 and abs(y - v) <= 1]
