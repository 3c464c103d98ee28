"""Mend stray quotes in CSV, which would make a parser swallow rows or stop.

A quote opens a quoted cell only if it stands at the cell's start and is closed at a cell's end.
Any other quote is text.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from ngramkit.runtime.arrays import I64, U8, signed
from ngramkit.runtime.jit import kernel

_QUOTE, _TAB, _LF = b'"\t\n'
_LONGEST_QUOTED = 1 << 26  # bytes; a quote that stays open for longer is a stray one
_INSIDE = rb'[^"]*+(?:""[^"]*+)*+'
_OPEN_TO_THE_END = re.compile(rb' *"%s\Z' % _INSIDE)


class Quoting:
    def __init__(self, separator: bytes) -> None:
        self._separator = separator
        self.mended = 0  # cells so far
        mark, tabs = re.escape(separator), separator == b"\t"
        end = rb"(?=[%s\n])" % mark
        self._quoted = re.compile(rb' *("%s") *%s' % (_INSIDE, end))
        self._backslashed = re.compile(rb' *"((?:[^"\\]++|\\.)*+)"%s' % end, re.DOTALL)
        # "He said "no", twice", from a program that does not escape quotes
        loose = rb'"((?:(?!%s")[^\n])*?)"(?=%s(?! )|\n)' % (mark, mark)
        self._loose = re.compile(b"(?!)" if tabs else loose)
        self._bare = re.compile(rb"%s[^%s\n]*" % (b"" if tabs else rb'(?:"[^"\n]*")?', mark))

    def whole_rows(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """From blocks of whole lines to blocks of whole rows with sound quotes."""
        rest, more = b"", list[bytes]()
        for block in blocks:
            more.append(block)
            if sum(map(len, more)) >= len(rest):  # A long cell is not scanned again for each block.
                (rows, rest), more = self.mend(b"".join([rest, *more]), more_follows=True), []
                yield rows
        yield self.mend(b"".join([rest, *more]), more_follows=False)[0]

    def mend(self, lines: bytes, more_follows: bool) -> tuple[bytes, bytes]:
        """The whole rows, and the start of one whose quoted cell goes on in the next block."""
        pieces, at, data = list[bytes](), 0, np.frombuffer(lines, np.uint8)
        quotes = np.flatnonzero(data == _QUOTE)
        while True:
            if (start := _first_doubtful_cell(data, quotes, at, self._separator[0])) < 0:
                return b"".join([*pieces, lines[at:]]), b""
            pieces.append(lines[at:start])
            may_go_on = more_follows and len(lines) - start < _LONGEST_QUOTED
            if may_go_on and _OPEN_TO_THE_END.match(lines, start):
                done = b"".join(pieces)
                cut = _last_row_start(done)
                return done[:cut], done[cut:] + lines[start:]
            cell, at = self._cell(lines, start)
            pieces.append(cell)

    def _cell(self, lines: bytes, start: int) -> tuple[bytes, int]:
        """The cell with sound quotes, and where it ended."""
        quoted = self._quoted.match(lines, start)
        if quoted and not self._swallows_rows(lines, start, quoted.end()):
            return quoted[1], quoted.end()
        self.mended += 1
        if (found := self._backslashed.match(lines, start)) and b'\\"' in found[1]:
            text = found[1].replace(b'\\"', b'"')
        elif found := self._loose.match(lines, start):
            text = found[1]
        else:
            found = self._bare.match(lines, start)
            assert found is not None
            text = found[0]
        return b'"%s"' % text.replace(b'"', b'""'), found.end()

    def _swallows_rows(self, lines: bytes, start: int, end: int) -> bool:
        """Tabs are rare in text, so lines that each have a row's worth of them are rows."""
        if self._separator != b"\t" or lines.find(b"\t", start, end) < 0:
            return False
        spanned = lines[lines.rfind(b"\n", 0, start) + 1 : lines.find(b"\n", end)].split(b"\n")
        return len(spanned) > 1 and len({line.count(b"\t") for line in spanned if line}) == 1


@kernel
def _first_doubtful_cell(lines: U8, quotes: I64, at: int, separator: int) -> int:
    """Where the first cell from `at` on starts whose quotes need a closer look, or -1."""
    number, beyond = signed(0), len(quotes)
    while number < beyond:
        middle = (number + beyond) >> 1
        number, beyond = (middle + 1, beyond) if quotes[middle] < at else (number, middle)
    while number < len(quotes):
        opening = start = signed(quotes[number])
        while start and lines[start - 1] != separator and lines[start - 1] != _LF:
            start -= 1
        number += 1
        while number + 1 < len(quotes) and quotes[number] + 1 == quotes[number + 1]:
            number += 2
        if start < opening or number == len(quotes):
            return start
        closing = quotes[number]
        if lines[closing + 1] != separator and lines[closing + 1] != _LF:
            return start
        for inside in range(opening, closing if separator == _TAB else opening):
            if lines[inside] == _LF:
                return start
        number += 1
    return -1


def _last_row_start(sound: bytes) -> int:
    """After the last line end that is outside quotes."""
    end, quotes = len(sound), 0
    while (line_end := sound.rfind(b"\n", 0, end)) >= 0:
        quotes += sound.count(b'"', line_end, end)
        if quotes % 2 == 0:
            break
        end = line_end
    return line_end + 1
