"""Where sentences end."""

from functools import cache

from ngramkit.runtime.arrays import U8
from ngramkit.runtime.intrinsics import leading_zeros, lowest_bit
from ngramkit.runtime.jit import inlined
from ngramkit.text.characters import (
    APOSTROPHE,
    CLOSER,
    DIGIT,
    FULL_TERMINATOR,
    LOWER,
    MARK,
    PERIOD,
    SPACE,
    UPPER,
    ascii_letters,
    kind_at,
    kind_before,
)
from ngramkit.text.vocabulary import RESERVED, Vocabulary, WordTable, find_word

# Short forms that are not also words. Single letters count as well: "J. Smith", "the U.S. Army".
ABBREVIATIONS = """
    adm al approx apr assn aug ave blvd bros bzw ca capt cf cmdr co col corp dec dept dr dra
    eq esp etc evtl feb fig figs fr ft gen ggf gov hon hr inc incl inkl jan jr jul jun lt ltd
    messrs mlle mme mr mrs ms mt nov nr oct ph plc pp pres prof rd rep resp rev sen sep sept
    sgt sr sra st univ usw vgl viz vol vols vs др им проф рис см стр ул
"""
# After an abbreviation, only one of these, with a capital, begins a new sentence.
_OPENERS = """
    A After All Also Although An And As At Because But For He Her Here His How However I If In It
    Its Many Meanwhile Most My Now On Our She Since So Some That The Their Then There These They
    This Those We What When Where While Why Yet You
"""
_SHORT_FORMS = sorted(
    {form for word in ABBREVIATIONS.split() for form in (word, word.title(), word.upper())}
)
_FIRST_ABBREVIATION = len(RESERVED)
_FIRST_OPENER = _FIRST_ABBREVIATION + len(_SHORT_FORMS)
_SHORT_WORD = 3  # letters; an abbreviation that is not listed is seldom longer
_LONGEST_LISTED = 12

NO_END = -1


@cache
def listed_words() -> WordTable:
    return Vocabulary(_SHORT_FORMS + _OPENERS.split()).table


@inlined
def _word_before(kinds: U8, text: U8, at: int) -> tuple[int, int]:
    """Where the word that ends at `at` starts, and its letters: 0 unless it is letters alone."""
    letters = leading_zeros(~ascii_letters(text, at - 64)) if at >= 64 else 0
    at -= letters
    while letters <= _LONGEST_LISTED:
        kind, start = kind_before(kinds, text, at)
        if kind == DIGIT or (kind == APOSTROPHE and letters == 1):  # "5m." and "don't."
            return at, 0
        if kind > MARK:
            break
        letters += kind != MARK
        at = start
    return at, letters


@inlined
def _is_opener(kinds: U8, listed: WordTable, text: U8, start: int) -> bool:
    end = start + lowest_bit(~ascii_letters(text, start))
    whole = kind_at(kinds, text, end)[0] > MARK and text[end] != 0x2E  # not the initial "A."
    return whole and find_word(listed, text, start, end) >= _FIRST_OPENER


@inlined
def sentence_end(kinds: U8, listed: WordTable, text: U8, sentence: int, at: int) -> int:
    """Where the sentence that began at `sentence` ends if the terminator at `at` ends it."""
    terminator, after = kind_at(kinds, text, at)
    end = after
    kind, following = kind_at(kinds, text, end)
    while kind == CLOSER or kind == APOSTROPHE or kind == MARK:  # noqa: SIM109
        if terminator == FULL_TERMINATOR and following - end == 3 and text[end + 2] == 0x9C:
            break  # In Chinese, “ opens the next sentence.
        end = following
        kind, following = kind_at(kinds, text, end)
    if terminator == FULL_TERMINATOR and kind < PERIOD:
        return end
    if kind != SPACE:
        return NO_END

    next_word = end
    while kind == SPACE and text[next_word] != 0x0A:
        next_word = following
        kind, following = kind_at(kinds, text, next_word)
    if kind >= PERIOD:  # ". . ." ends at its last dot.
        return NO_END
    trails_off = text[at] == 0xE2 or (at > 0 and text[at - 1] == 0x2E)
    if kind == LOWER and text[next_word] < 0x80 and (end > after or trails_off):
        return NO_END  # '"Why?" he asked' and "well... maybe"
    if terminator != PERIOD:
        return end

    start, letters = _word_before(kinds, text, at)
    if letters == 1 or _FIRST_ABBREVIATION <= find_word(listed, text, start, at) < _FIRST_OPENER:
        return end if kind == UPPER and _is_opener(kinds, listed, text, next_word) else NO_END
    # Lower case is a sign of an abbreviation only from a writer who uses capitals.
    goes_on = kind == DIGIT or (kind == LOWER and kind_at(kinds, text, sentence)[0] == UPPER)
    return NO_END if goes_on and 0 < letters <= _SHORT_WORD else end
