"""Rewrite texts character by character. Python is asked about each character only once."""

import threading
from collections.abc import Callable

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import (
    LENIENT,
    MAX_TEXT_BYTES,
    PADDING_BYTES,
    TOO_LONG,
    Batch,
    copy_bytes,
)
from ngramkit.runtime.arrays import I64, U8, U32, Out, signed, unsigned
from ngramkit.runtime.intrinsics import load_8_bytes
from ngramkit.runtime.jit import kernel
from ngramkit.text.characters import decode
from ngramkit.text.vocabulary import enlarged

_CHARACTERS, _PAGE, _SIZE_BITS = 0x110000, 64, 6
_SLACK = PADDING_BYTES + (1 << _SIZE_BITS)
_HIGH_BITS = unsigned(0x8080808080808080)
_SIGMA = ord("Σ")  # the one letter whose lower case depends on its neighbours
_DONE, _NO_ROOM = -1, -2


class Folding:
    """`fold` maps a character to up to 63 bytes, and an ASCII one to one. Threads may share it."""

    def __init__(self, fold: Callable[[str], str]) -> None:
        self._fold, self._lock, self._lowers = fold, threading.Lock(), fold("A") == "a"
        self._ascii = np.frombuffer("".join(map(fold, map(chr, range(128)))).encode(), np.uint8)
        # Each character's start in the pool and its size, or 0. Untouched pages cost nothing.
        self._entries = np.zeros(_CHARACTERS, np.uint32)
        self._pool, self._used = np.zeros(6 * _CHARACTERS, np.uint8), 1

    def __call__(self, batch: Batch) -> Batch:
        """The folded texts. Their padding is of spaces."""
        out = np.empty(batch.size + batch.size // 16 + 2 * _SLACK, np.uint8)
        offsets, place = np.zeros(len(batch.offsets), np.int64), (0, 0, 0)
        tables = self._ascii, self._entries, self._pool
        while True:
            result = _fold(batch.data, batch.offsets, *tables, *place, out, offsets)
            why, place = result[0], result[1:]
            if why == _DONE:
                return Batch(out, offsets)
            if why == _NO_ROOM:
                if len(out) > 1.5 * MAX_TEXT_BYTES:
                    raise InputError(f"a normalised text {TOO_LONG}")
                out = enlarged(out, place[-1], len(out) + len(out) // 2)
            elif why == _SIGMA and self._lowers:
                texts = [text.lower() if "Σ" in text else text for text in batch.strings()]
                return self(Batch.of_strings(texts, errors=LENIENT))
            else:
                self._learn(why - why % _PAGE)

    def _learn(self, first: int) -> None:
        with self._lock:
            for code in range(first, first + _PAGE):
                if not self._entries[code] and not (code == _SIGMA and self._lowers):
                    folded = self._fold(chr(code)).encode(errors=LENIENT)
                    start, self._used = self._used, self._used + len(folded)
                    self._pool.data[start : self._used] = folded
                    self._entries[code] = start << _SIZE_BITS | len(folded)


@kernel
def _fold(
    text: U8,
    offsets: I64,
    ascii_: U8,
    entries: U32,
    pool: U8,
    number: int,
    at: int,
    size: int,
    out: Out[U8],
    new_offsets: Out[I64],
) -> tuple[int, int, int, int]:
    """Go on from a place. Return an unknown character or why else it stopped, and the place."""
    while number + 1 < len(offsets):
        end = offsets[number + 1] - 1
        while at < end:
            if not load_8_bytes(text, at) & _HIGH_BITS:
                for i in range(8):
                    out[unsigned(size + i)] = ascii_[text[unsigned(at + i)]]
                step = min(8, end - at)
                at, size = at + step, size + step
                continue
            code, after = decode(text, at)
            entry = signed(entries[unsigned(code)])
            if entry == 0:
                return code, number, at, size
            if size + offsets[-1] - at + _SLACK > len(out):
                return _NO_ROOM, number, at, size
            start = entry >> _SIZE_BITS
            at, size = after, copy_bytes(pool, start, start + entry % (1 << _SIZE_BITS), out, size)
        out[size] = 0x0A
        number, at, size = number + 1, at + 1, size + 1
        new_offsets[number] = size
    for i in range(PADDING_BYTES):
        out[size + i] = 0x20
    return _DONE, number, at, size
