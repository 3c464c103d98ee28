"""The text of an ARPA file: its header, its sections, and the fields of their lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ngramkit.counting.index import MAX_ORDER
from ngramkit.errors import FormatError, InputError
from ngramkit.lm.arpa_writer import TOKENIZER_COMMENT
from ngramkit.lm.decimals import read_decimal
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import F32, U8, U32, Out, signed, unsigned
from ngramkit.runtime.jit import kernel
from ngramkit.text.scanner import mark_spaces
from ngramkit.text.scans import finish_scan
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import Words
from ngramkit.text.workspace import workspace

_MAX_HEADER_LINES = 10_000
_COUNT = re.compile(r"ngram\s+(\d{1,18})\s*=\s*(\d{1,18})", re.IGNORECASE)
_DAMAGED = "the file is cut off or damaged"
_ROUNDING = 0.01  # A log probability up to this is a writer's rounding of 0.
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Lines:
    """Consecutive lines of a section."""

    path: str
    first_number: int
    batch: Batch

    def fault(self, line: int, cause: str) -> FormatError:
        shown = self.batch.string(line).strip()[:60]
        return FormatError(f"{self.path}, line {self.first_number + line}: {cause}: {shown!r}")

    def parse(self, n: int) -> tuple[Words, F32, F32]:
        """The words, n to a line, with each line's log probability and back-off weight."""
        space = workspace(self.batch.size)
        # To lmplz a form feed is part of a word.
        mark_spaces(self.batch.data, self.batch.size, False, space.planes)
        (text, starts, ends), line_ends, _ = finish_scan(self.batch, True, True, space)
        probs, weights = np.empty((2, len(self.batch)), np.float32)
        rows, line = _parse(text, starts, ends, line_ends, n, probs, weights)
        if line < len(self.batch):
            raise self.fault(
                line,
                f"{_DAMAGED}; expected a log probability of 0 or less, "
                f"{n} word{'s' * (n > 1)} and an optional back-off weight",
            )
        return Words(text, starts[: rows * n], ends[: rows * n]), probs[:rows], weights[:rows]


class ArpaFile:
    """Reads the header at once. Then take `section(1)`, `section(2)` and so on, each to its end."""

    def __init__(self, path: str, batches: Iterator[Batch]) -> None:
        self.path = path
        self.counts: list[int] = []
        self.tokenizer = Tokenizer.pretokenized()
        self._parts = _split_at_headings(path, batches)
        self._read_header()

    def section(self, n: int) -> Iterator[Lines]:
        if self._heading != f"\\{n}-grams:":
            if self.counts[n - 1] == 0:  # Some writers leave an empty section out.
                return
            raise self.damaged(f"its {n}-grams are missing")
        yield from self._until_heading()

    def finish(self) -> None:
        if self._heading != "\\end\\":
            raise self.damaged(f"{self._heading[:40]!r} stands where \\end\\ should")
        for _ in self._parts:  # A compressed file's checksum is at its very end.
            pass

    def damaged(self, cause: str) -> FormatError:
        return FormatError(f"{self.path} is cut off or damaged: {cause}; copy or write it again")

    def _until_heading(self) -> Iterator[Lines]:
        for part in self._parts:
            if isinstance(part, str):
                self._heading = part
                return
            yield part
        raise self.damaged("it stops before \\end\\")

    def _read_header(self) -> None:
        self._read_preamble()
        for lines in self._until_heading():
            for line in range(len(lines.batch)):
                if text := lines.batch.string(line).strip():
                    match = _COUNT.fullmatch(text)
                    if not match or int(match[1]) != len(self.counts) + 1:
                        raise lines.fault(
                            line, f"{_DAMAGED}; expected 'ngram {len(self.counts) + 1}=COUNT'"
                        )
                    if int(match[1]) > MAX_ORDER:
                        raise lines.fault(
                            line, f"the highest order that can be read is {MAX_ORDER}"
                        )
                    self.counts.append(int(match[2]))
        if not self.counts or not self.counts[0]:
            raise self.damaged("its header lists no words")

    def _read_preamble(self) -> None:
        cause = "it has no \\data\\ line"
        try:
            for part in self._parts:
                if part == "\\data\\":
                    return
                if isinstance(part, Lines):
                    if part.first_number > _MAX_HEADER_LINES:
                        break
                    self._read_comments(part)
        except FormatError:
            raise
        except InputError as error:
            cause = str(error)
        raise FormatError(
            f"{self.path} is not a file saved by ngramkit (those cannot be compressed or piped), "
            f"nor an ARPA model: {cause}"
        )

    def _read_comments(self, lines: Lines) -> None:
        for line, text in enumerate(lines.batch.strings()):
            if (kind := text.strip().partition(" ")[0]) in ("iARPA", "qARPA", "qiARPA"):
                raise FormatError(
                    f"{self.path} is in IRSTLM's own {kind} format, not ARPA; "
                    "convert it with IRSTLM's compile-lm --text=yes"
                )
            if text.startswith(TOKENIZER_COMMENT):
                try:
                    settings = json.loads(text.removeprefix(TOKENIZER_COMMENT))
                    self.tokenizer = Tokenizer.from_settings(settings)
                except (TypeError, ValueError):
                    raise lines.fault(
                        line, "unknown tokenizer settings; upgrade ngramkit"
                    ) from None


def _split_at_headings(path: str, batches: Iterator[Batch]) -> Iterator[str | Lines]:
    """The lines that start with a backslash, and the runs of lines between them."""
    number = 1
    for batch in batches:
        first_bytes = batch.data[batch.offsets[:-1]]
        start = 0
        for line in np.flatnonzero((first_bytes == ord("\\")) | (first_bytes <= ord(" "))).tolist():
            if (text := batch.string(line).strip()).startswith("\\"):
                if start < line:
                    yield Lines(path, number + start, batch.part(start, line))
                yield text.lower()
                start = line + 1
        if start < len(batch):
            yield Lines(path, number + start, batch.part(start, len(batch)) if start else batch)
        number += len(batch)


@kernel
def _parse(
    text: U8,
    starts: Out[U32],
    ends: Out[U32],
    line_ends: U32,
    n: int,
    probs: Out[F32],
    weights: Out[F32],
) -> tuple[int, int]:
    """Read the numbers, and move the words' spans together. Return the rows and lines done."""
    row = first = signed(0)
    for line in range(len(line_ends)):
        fields = line_ends[line] - first
        if fields == 0:
            continue
        if not n < fields <= n + 2:
            return row, line
        prob, weight = read_decimal(text, starts[first], ends[first]), 0.0
        if fields == n + 2:
            weight = read_decimal(text, starts[first + n + 1], ends[first + n + 1])
        if not (prob <= _ROUNDING and weight <= _LARGEST):
            return row, line
        probs[row], weights[row] = min(prob, 0.0), weight
        for word in range(n):
            to, source = unsigned(row * n + word), unsigned(first + 1 + word)
            starts[to], ends[to] = starts[source], ends[source]
        row, first = row + 1, first + fields
    return row, len(line_ends)
