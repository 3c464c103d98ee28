"""Two more ways to find tokens in a batch: scikit-learn's words, and plain characters."""

from collections.abc import Iterable

import numpy as np

from ngramkit.reading.batch import LENIENT, Batch
from ngramkit.runtime.arrays import I64, U8, U32, Flags, Out, signed, unsigned
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.text.characters import decode
from ngramkit.text.scanner import Spans
from ngramkit.text.scans import Scan
from ngramkit.text.vocabulary import STOP, Vocabulary, Words
from ngramkit.text.workspace import workspace

# How white space is taken. Several such characters in a row are always one space.
AS_WRITTEN, STRIPPED, AROUND_WORDS = range(3)

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # None lies above.


class WordFilter:
    """Removes tokens from a scan, so that their neighbours meet."""

    def __init__(self, stop_words: Iterable[str], single_characters: bool) -> None:
        self._listed, self._single = Vocabulary(), single_characters
        ids = self._listed.add(Words.of(Batch.of_strings([*stop_words], errors=LENIENT)))
        self._barred = np.zeros(len(self._listed) if len(ids) else 0, bool)
        self._barred[ids[ids != STOP]] = True

    def __call__(self, scan: Scan) -> Scan:
        (text, starts, ends), ids = scan.words, scan.space.ids
        if not (len(self._barred) or self._single):
            return scan
        if len(self._barred):
            self._listed.find(scan.words, STOP, ids)
        kept = _remove(text, starts, ends, scan.sentence_ends, ids, self._barred, self._single)
        words = Words(text, starts[:kept], ends[:kept])
        return Scan(words, scan.sentence_ends, scan.text_ends, scan.space)


@kernel
def _remove(
    text: U8,
    starts: Out[U32],
    ends: Out[U32],
    sentence_ends: Out[U32],
    ids: U32,
    barred: Flags,
    single_characters: bool,
) -> int:
    kept = first = unsigned(0)
    for sentence in range(len(sentence_ends)):
        last = unsigned(sentence_ends[sentence])
        for i in range(first, last):
            starts[kept], ends[kept], lead = starts[i], ends[i], text[starts[i]]
            size = 1 + signed(lead >= 0xC0) + signed(lead >= 0xE0) + signed(lead >= 0xF0)
            removed = single_characters & (signed(ends[i] - starts[i]) == size)
            if len(barred):
                removed |= barred[ids[i]]
            kept += unsigned(not removed)
        sentence_ends[sentence], first = kept, last
    return signed(kept)


@kernel
def are_plain(text: U8, starts: U32, ends: U32) -> bool:
    """Whether no token is empty, and none holds a space or a control code."""
    plain = True
    for token in range(len(starts)):
        plain &= ends[token] > starts[token]
        for at in range(starts[token], ends[token]):
            plain &= text[at] > 0x20
    return plain


def scan_characters(folded: Batch, spaces: int) -> Scan:
    """A token is a code point. A sentence is a text or, AROUND_WORDS, a word between two spaces."""
    space = workspace(folded.size * 3 // 2 if spaces == AROUND_WORDS else folded.size)
    spans = space.spans
    tokens, sentences = _list_characters(folded.data, folded.offsets, _IS_SPACE, spaces, spans)
    words = Words(folded.data, spans.starts[:tokens], spans.ends[:tokens])
    return Scan(words, spans.sentence_ends[:sentences], spans.text_ends[: len(folded)], space)


@inlined
def _character(text: U8, at: int, is_space: Flags) -> tuple[bool, int]:
    code, end = decode(text, at)
    return is_space[unsigned(min(code, len(is_space) - 1))], end


@inlined
def _add(spans: Spans, tokens: int, start: int, end: int) -> int:
    spans.starts[unsigned(tokens)], spans.ends[unsigned(tokens)] = start, end
    return tokens + 1


@kernel
def _list_characters(
    text: U8, offsets: I64, is_space: Flags, spaces: int, spans: Spans
) -> tuple[int, int]:
    tokens = sentences = signed(0)
    blank = offsets[-1]  # a space in the padding
    for number in range(len(offsets) - 1):
        at, end, opened = offsets[number], offsets[number + 1] - 1, tokens
        while at < end:
            is_gap, after = _character(text, at, is_space)
            if is_gap:
                gap, single = at, after
                while is_gap and at < end:
                    at = after
                    is_gap, after = _character(text, at, is_space)
                if spaces == AS_WRITTEN and at == single:
                    tokens = _add(spans, tokens, gap, at)
                elif spaces == AS_WRITTEN or (spaces == STRIPPED and tokens > opened and at < end):
                    tokens = _add(spans, tokens, blank, blank + 1)
                continue
            if spaces == AROUND_WORDS:
                tokens = _add(spans, tokens, blank, blank + 1)
            while not is_gap:  # The newline after a text ends its last word.
                tokens, at = _add(spans, tokens, at, after), after
                is_gap, after = _character(text, at, is_space)
            if spaces == AROUND_WORDS:
                spans.sentence_ends[sentences] = opened = _add(spans, tokens, blank, blank + 1)
                tokens, sentences = opened, sentences + 1
        if tokens > opened:
            spans.sentence_ends[sentences] = tokens
            sentences += 1
        spans.text_ends[number] = sentences
    return tokens, sentences
