"""The form in which text enters the engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ngramkit.errors import InputError
from ngramkit.runtime.arrays import I64, U8, Flags, Out, unsigned
from ngramkit.runtime.intrinsics import (
    bytes_between,
    count_bits,
    load_8_bytes,
    lowest_bit,
    store_8_bytes,
)
from ngramkit.runtime.jit import inlined, kernel

BATCH_BYTES = 1 << 19
MAX_TEXT_BYTES = 1 << 30  # Kernels hold byte and token positions in 32 bits.
TOO_LONG = "is longer than 1 GiB, the limit for one text; split it into lines"

# Kernels read 64 bytes at a time and do not look where the text ends.
PADDING_BYTES = 128
PADDING = bytes(PADDING_BYTES)
LAST_LINE_END = b"\n" + PADDING
LENIENT = "surrogatepass"  # scikit-learn takes halves of surrogate pairs, so its stand-ins do too.


@dataclass(frozen=True)
class Batch:
    """Strings as valid UTF-8, each followed by a newline, and then `PADDING`.

    String i and its newline are `data[offsets[i] : offsets[i + 1]]`. The strings are texts, unless
    `token_counts` is given: then they are tokens, and text j has `token_counts[j]` of them.
    """

    data: U8
    offsets: I64
    token_counts: I64 | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1 if self.token_counts is None else len(self.token_counts)

    @property
    def size(self) -> int:
        return int(self.offsets[-1])

    @classmethod
    def of_strings(
        cls, strings: Sequence[str], token_counts: I64 | None = None, errors: str = "strict"
    ) -> "Batch":
        data = "\n".join([*strings, PADDING.decode()]).encode(errors=errors)
        if len(data) > MAX_TEXT_BYTES + 4 * BATCH_BYTES:
            raise InputError(f"a text {TOO_LONG}")
        batch = cls.of_lines(data)
        offsets = batch.offsets
        if len(batch) != len(strings):  # Some hold newlines of their own.
            offsets = np.cumsum([0, *(len(one.encode(errors=errors)) + 1 for one in strings)])
        return cls(batch.data, offsets, token_counts)

    @classmethod
    def of_lines(cls, padded: bytes) -> "Batch":
        data = np.frombuffer(padded, np.uint8)
        offsets = np.zeros(_line_offsets(data, np.empty(0, np.int64)), np.int64)
        _line_offsets(data, offsets)
        return cls(data, offsets)

    def part(self, start: int, stop: int) -> "Batch":
        """A padded copy of some of the strings."""
        first, last = self.offsets[start], self.offsets[stop]
        data = np.concatenate((self.data[first:last], np.frombuffer(PADDING, np.uint8)))
        return Batch(data, self.offsets[start : stop + 1] - first)

    def only(self, chosen: Flags) -> "Batch":
        """A copy of the chosen texts."""
        counts, sizes = self.token_counts, np.diff(self.offsets)
        kept = chosen if counts is None else np.repeat(chosen, counts)
        text = self.data[: self.size][np.repeat(kept, sizes)]
        data = np.concatenate((text, np.frombuffer(PADDING, np.uint8)))
        offsets = np.concatenate(([0], np.cumsum(sizes[kept])))
        return Batch(data, offsets, None if counts is None else counts[chosen])

    def text_sizes(self) -> I64:
        """In bytes."""
        counts = self.token_counts
        return np.diff(
            self.offsets if counts is None else self.offsets[np.append(0, counts.cumsum())]
        )

    def blank(self) -> Flags:
        """Which strings hold nothing but ASCII white space and control codes."""
        return np.less_equal(np.maximum.reduceat(self.data[: self.size], self.offsets[:-1]), 0x20)

    def without(self, character: str) -> "Batch":
        """The texts without an ASCII character. The padding stays as it is."""
        is_it = self.data[: self.size + PADDING_BYTES] == ord(character)
        is_it[self.size :] = False
        offsets = self.offsets - np.flatnonzero(is_it).searchsorted(self.offsets)
        return Batch(self.data[: len(is_it)][~is_it], offsets)

    def as_texts(self) -> "Batch":
        """Token lists become texts, with spaces between their tokens."""
        if self.token_counts is None:
            return self
        tokens, ends = self.strings(), np.cumsum(self.token_counts).tolist()
        texts = [" ".join(tokens[start:end]) for start, end in pairwise([0, *ends])]
        return Batch.of_strings(texts, errors=LENIENT)

    def strings(self) -> list[str]:
        lines = str(self.data.data[: self.size], "utf-8", LENIENT).split("\n")[:-1]
        count = len(self.offsets) - 1
        return lines if len(lines) == count else [self.string(number) for number in range(count)]

    def string(self, number: int) -> str:
        start, end = self.offsets[number : number + 2]
        return str(self.data.data[start : end - 1], "utf-8", LENIENT)


@inlined
def copy_bytes(source: U8, start: int, end: int, target: Out[U8], at: int) -> int:
    """Return where the copy ends. Up to 16 bytes after it are overwritten."""
    store_8_bytes(target, at, load_8_bytes(source, start))
    store_8_bytes(target, at + 8, load_8_bytes(source, start + 8))
    done = 16
    while done < end - start:
        store_8_bytes(target, at + done, load_8_bytes(source, start + done))
        done += 8
    return at + end - start


@kernel
def count_newlines(text: U8, size: int) -> int:
    """The size is a multiple of 64."""
    count = 0
    for base in range(0, size, 64):
        count += count_bits(bytes_between(text, base, 0x0A, 0x0A))
    return count


@kernel
def _line_offsets(padded: U8, offsets: Out[I64]) -> int:
    """Count the offsets of the lines, and list them unless `offsets` is empty."""
    count = 1
    for base in range(0, len(padded) - 64, 64):
        newlines = bytes_between(padded, base, 0x0A, 0x0A)
        while len(offsets) and newlines:
            offsets[count] = base + lowest_bit(newlines) + 1
            newlines &= newlines - unsigned(1)
            count += 1
        count += count_bits(newlines)
    return count
