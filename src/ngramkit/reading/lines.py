"""A file's text: as blocks of whole lines, as batches of lines, or in one piece."""

import codecs
from collections.abc import Iterable, Iterator

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import (
    BATCH_BYTES,
    MAX_TEXT_BYTES,
    PADDING,
    TOO_LONG,
    Batch,
    count_newlines,
)
from ngramkit.reading.decoding import Guessed, as_utf8, remark_on_guess
from ngramkit.reading.sources import Source

JOINED_BYTES = 1 << 21
_CR, _LF = b"\r\n"


def line_batches(
    source: Source, encoding: str | None, guessed: Guessed = remark_on_guess
) -> Iterator[Batch]:
    lines = 0

    def place(before: str) -> str:
        return _place(source, lines, before)

    blocks = as_utf8(source.blocks(), encoding, place, guessed)
    for padded in whole_lines(blocks, source, PADDING):
        batch = Batch.of_lines(padded if lines else padded.removeprefix(codecs.BOM_UTF8))
        lines += len(batch)
        yield batch


def utf8_blocks(
    source: Source, encoding: str | None, guessed: Guessed, blocks: Iterable[bytes] | None = None
) -> Iterator[bytes]:
    """The source, or its first `blocks`, with every line end as LF and no byte-order mark."""
    lines, first, after_cr = 0, True, False

    def place(before: str) -> str:
        return _place(source, lines, before)

    for block in as_utf8(source.blocks() if blocks is None else blocks, encoding, place, guessed):
        block = block.removeprefix(codecs.BOM_UTF8 if first else b"\n" if after_cr else b"")
        first, after_cr = False, block.endswith(b"\r")
        if b"\r" in block:
            block = _with_lf(block)
        lines += count_lines(block)
        yield block


def count_lines(block: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    whole = len(block) // 64 * 64
    return count_newlines(np.frombuffer(block, np.uint8), whole) + block.count(b"\n", whole)


def _with_lf(block: bytes) -> bytes:
    """Searching for the two bytes of CRLF would take five times as long."""
    data = np.frombuffer(block, np.uint8).copy()
    returns = np.flatnonzero(data == _CR)
    data[returns[data.take(returns + 1, mode="clip") != _LF]] = _LF
    return data.tobytes().replace(b"\r", b"")


def read_text(source: Source, encoding: str | None, guessed: Guessed = remark_on_guess) -> str:
    blocks, size = [], 0
    for block in utf8_blocks(source, encoding, guessed):
        blocks.append(block)
        if (size := size + len(block)) > MAX_TEXT_BYTES:
            raise InputError(f"{source.name} {TOO_LONG}")
    return b"".join(blocks).decode()


def _place(source: Source, lines: int, before: str) -> str:
    more = before.count("\n") or before.count("\r")
    return f"{source.name}, line {lines + more + 1}"


def whole_lines(blocks: Iterable[bytes], source: Source, padding: bytes = b"") -> Iterator[bytes]:
    """Cut at line ends, and pad. A lone CR ends a line only in a file that does not use LF."""
    unfinished: list[bytes] = []
    line_end = None
    for block in blocks:
        if line_end is None:
            if unfinished and unfinished[-1].endswith(b"\r"):  # Half of a CRLF, perhaps.
                block = unfinished.pop() + block
            if b"\n" in block or b"\r" in block[:-1]:
                line_end = b"\n" if b"\n" in block else b"\r"
        if line_end == b"\r":
            block = block.replace(b"\r", b"\n")
        end = block.rfind(b"\n") + 1
        if end:
            yield b"".join([*unfinished, memoryview(block)[:end], padding])
            unfinished = []
        if end < len(block):
            unfinished.append(block[end:])
        if sum(map(len, unfinished)) > MAX_TEXT_BYTES:
            raise InputError(f"a line of {source.name} {TOO_LONG}")
    if any(part.removeprefix(codecs.BOM_UTF8) for part in unfinished):
        yield b"".join([*unfinished, b"\n", padding])


def joined_blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Larger blocks, since each call of Polars has a fixed cost."""
    group: list[bytes] = []
    for block in blocks:
        group.append(block)
        if sum(map(len, group)) >= JOINED_BYTES:
            yield b"".join(group)
            group = []
    if group:
        yield b"".join(group)


def first_lines(source: Source, encoding: str | None) -> bytes:
    """The whole lines of the first block, to tell what a file is. It does not use up a pipe."""
    head = source.head()
    # A character may be cut in two at the block's end, so the decoder is not asked to finish.
    text = next(utf8_blocks(source, encoding, lambda *_: None, [head]), b"")
    return text[: text.rfind(b"\n") + 1] or text if len(head) >= BATCH_BYTES else text
