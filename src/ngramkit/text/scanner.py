"""Find tokens and sentences in UTF-8 bytes.

The scanner keeps one bit per byte in three planes, and fills them 64 bytes at a time:

    inside   the byte belongs to a token
    cuts     a token ends before the byte, even if the next one starts at once
    breaks   a sentence ends before the byte

ASCII letters, digits, spaces and most punctuation are settled by vector comparisons. Only the
characters whose role depends on a table or on their neighbours are visited one by one.
"""

from typing import NamedTuple

from ngramkit.reading.batch import copy_bytes
from ngramkit.runtime.arrays import I64, U8, U32, U64, Bits, Out, signed, unsigned
from ngramkit.runtime.intrinsics import bytes_between, count_bits, lowest_bit
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.text.characters import (
    APOSTROPHE,
    COMMA,
    DIGIT,
    EMOJI,
    FLAG_HALF,
    IDEOGRAPH,
    MARK,
    PERIOD,
    SPACE,
    UPPER,
    ascii_letters,
    kind_at,
    kind_before,
)
from ngramkit.text.sentences import NO_END, sentence_end
from ngramkit.text.vocabulary import WordTable

_NONE, _ONE, _LAST = unsigned(0), unsigned(1), unsigned(63)


class Planes(NamedTuple):
    inside: Out[U64]
    cuts: Out[U64]
    breaks: Out[U64]


class Spans(NamedTuple):
    """Token i is bytes `starts[i]` to `ends[i]`. Sentences end at tokens, texts at sentences."""

    starts: Out[U32]
    ends: Out[U32]
    sentence_ends: Out[U32]
    text_ends: Out[U32]


@inlined
def _bit(at: int) -> Bits:
    return _ONE << unsigned(at & 63)


@inlined
def _get(plane: U64, at: int) -> bool:
    return bool(plane[at >> 6] & _bit(at))


@inlined
def _put(plane: Out[U64], start: int, end: int, value: bool) -> None:
    """Set or clear up to 63 bits, which may straddle two blocks."""
    ones, shift = _bit(end - start) - _ONE, unsigned(start & 63)
    low, high = ones << shift, (ones >> _ONE) >> (_LAST - shift)
    block = start >> 6
    plane[block] = plane[block] | low if value else plane[block] & ~low
    if high:
        plane[block + 1] = plane[block + 1] | high if value else plane[block + 1] & ~high


@inlined
def _equal(text: U8, at: int, byte: int) -> Bits:
    return bytes_between(text, at, byte, byte)


@kernel
def mark_spaces(text: U8, size: int, form_feeds: bool, planes: Planes) -> None:
    """Tokens lie between ASCII white space, and a line is a sentence."""
    for block in range(size // 64 + 1):
        at = 64 * block
        newlines = _equal(text, at, 0x0A)
        spaces = _equal(text, at, 0x20) | _equal(text, at, 0) | newlines
        if form_feeds:
            spaces |= bytes_between(text, at, 0x09, 0x0D)
        else:
            spaces |= _equal(text, at, 0x09) | _equal(text, at, 0x0D)
        planes.inside[block] = ~spaces
        planes.cuts[block] = _NONE
        planes.breaks[block] = newlines


@inlined
def _mark_ascii(text: U8, size: int, punctuation: bool, planes: Planes) -> None:
    """Bytes beyond ASCII are taken for letters, until `_review` says otherwise."""
    carry = _NONE
    for block in range(size // 64 + 2):
        at = 64 * block
        word = ascii_letters(text, at) | bytes_between(text, at, 0x30, 0x39)
        word |= _equal(text, at, 0x5F) | bytes_between(text, at, 0x80, 0xFF)
        alone = bytes_between(text, at, 0x21, 0x7E) & ~word if punctuation else _NONE
        planes.inside[block] = word | alone
        planes.cuts[block] = alone | (alone << _ONE) | carry
        planes.breaks[block] = bytes_between(text, at, 0x0A, 0x0D)
        carry = alone >> _LAST


@inlined
def _joins(kinds: U8, text: U8, kind: int, at: int, end: int) -> bool:
    """Whether an apostrophe stands within a word, or a separator within a number."""
    before, after = signed(MARK), kind_at(kinds, text, end)[0]
    while before == MARK:
        before, at = kind_before(kinds, text, at)
    if kind == APOSTROPHE:
        return before <= DIGIT and after <= UPPER
    return before == DIGIT and after == DIGIT


@inlined
def _continues_emoji(kinds: U8, text: U8, planes: Planes, kind: int, at: int) -> bool:
    before, start = kind_before(kinds, text, at)
    if kind == FLAG_HALF:
        return before == FLAG_HALF and _get(planes.cuts, start)
    after_joiner = before == MARK and text[start] == 0xE2 and text[at - 1] == 0x8D
    return after_joiner and _get(planes.inside, start) and _get(planes.cuts, at)


@inlined
def _review(
    kinds: U8, text: U8, punctuation: bool, planes: Planes, kind: int, at: int, end: int
) -> None:
    """Give the character from `at` to `end`, which is no letter or digit, its place."""
    inside = kind == IDEOGRAPH or (punctuation and kind != SPACE)
    cut_before = cut_after = True
    if kind == MARK:
        inside = at > 0 and _get(planes.inside, at - 1)
        cut_before, cut_after = False, _get(planes.cuts, at) or _get(planes.cuts, end)
    elif kind == APOSTROPHE or COMMA <= kind <= PERIOD:
        if _joins(kinds, text, kind, at, end):
            inside, cut_before, cut_after = True, False, False
    elif EMOJI <= kind <= FLAG_HALF:
        cut_before = not _continues_emoji(kinds, text, planes, kind, at)
    _put(planes.inside, at, end, inside)
    _put(planes.cuts, at, at + 1, cut_before)
    _put(planes.cuts, end, end + 1, cut_after)


@inlined
def _drop_colour_code(text: U8, at: int, planes: Planes) -> None:
    """Text that is copied from a terminal holds ESC [ 1 ; 32 m, which is no part of a word."""
    end = at + 2 + lowest_bit(~bytes_between(text, at + 2, 0x30, 0x3B))
    if text[at + 1] == 0x5B and text[end] == 0x6D and end - at < 63:
        _put(planes.inside, at, end + 1, False)


@kernel
def mark_words(
    text: U8,
    size: int,
    kinds: U8,
    listed: WordTable,
    punctuation: bool,
    split_sentences: bool,
    planes: Planes,
) -> None:
    """Tokens are Unicode words, single ideographs and, if wanted, single punctuation marks."""
    _mark_ascii(text, size, punctuation, planes)
    sentence = signed(0)  # where the current one starts
    for block in range(size // 64 + 1):
        base = 64 * block
        doubtful = bytes_between(text, base, 0xC0, 0xFF) | _equal(text, base, 0x27)
        doubtful |= _equal(text, base, 0x2E) | _equal(text, base, 0x21) | _equal(text, base, 0x3F)
        doubtful |= _equal(text, base, 0x2C) & ~_equal(text, base + 1, 0x20)
        doubtful |= _equal(text, base, 0x0A) | _equal(text, base, 0x1B)
        while doubtful:
            at = base + lowest_bit(doubtful)
            doubtful &= doubtful - _ONE
            kind, end = kind_at(kinds, text, at)
            if kind <= DIGIT:
                continue
            if text[at] == 0x0A:
                sentence = end
                continue
            if text[at] == 0x1B:
                _drop_colour_code(text, at, planes)
                continue
            if end > at + 1 or text[end] != 0x20:  # ASCII before a space is settled already.
                _review(kinds, text, punctuation, planes, kind, at, end)
            if kind >= PERIOD and split_sentences:
                end = sentence_end(kinds, listed, text, sentence, at)
                if end != NO_END:
                    planes.breaks[end >> 6] |= _bit(end)
                    sentence = end + (text[end] == 0x20)


@inlined
def _list_bits(bits: Bits, base: int, positions: Out[U32], count: int) -> int:
    """Append the set bits' positions. Writing a few too many spares a branch per token."""
    total = count + count_bits(bits)
    while count < total:
        for i in range(16):
            positions[unsigned(count + i)] = base + lowest_bit(bits)
            bits &= bits - _ONE
        count += 16
    return total


@kernel
def list_spans(
    planes: Planes, offsets: I64, split_sentences: bool, keep_empty: bool, spans: Spans
) -> tuple[int, int]:
    """Turn the planes into positions. Return the number of tokens and of sentences."""
    started = ended = sentences = texts = listed = line_start = signed(0)
    carry = _NONE
    for block in range((offsets[-1] + 63) // 64):
        base, inside, cuts = 64 * block, planes.inside[block], planes.cuts[block]
        after_inside = (inside << _ONE) | carry
        carry = inside >> _LAST
        starts = inside & (~after_inside | cuts)
        breaks = planes.breaks[block]
        while breaks:
            at = base + lowest_bit(breaks)
            breaks &= breaks - _ONE
            tokens = started + count_bits(starts & (_bit(at) - _ONE))
            text_ends = at + 1 == offsets[texts + 1]
            # A text's own final newline opens no further sentence.
            blank_line = keep_empty and not (
                text_ends and at == line_start and at > offsets[texts] and split_sentences
            )
            if (split_sentences or text_ends) and (tokens > listed or blank_line):
                spans.sentence_ends[sentences] = listed = tokens
                sentences += 1
            if text_ends:
                spans.text_ends[texts] = sentences
                texts += 1
            line_start = at + 1
        started = _list_bits(starts, base, spans.starts, started)
        ended = _list_bits(after_inside & (~inside | cuts), base, spans.ends, ended)
    return started, sentences


@kernel
def join_spans(text: U8, starts: U32, ends: U32, sentence_ends: U32, out: Out[U8]) -> int:
    """Write the tokens with spaces between them, a sentence a line. Return the size."""
    at = token = signed(0)
    for sentence in range(len(sentence_ends)):
        for i in range(token, sentence_ends[sentence]):
            at = copy_bytes(text, starts[i], ends[i], out, at) + 1
            out[at - 1] = 0x20
        at += token == sentence_ends[sentence]
        out[at - 1] = 0x0A
        token = signed(sentence_ends[sentence])
    return at
