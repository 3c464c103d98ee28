"""Text files, compressed or not, streamed as batches of lines."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from xopen import xopen

from ngramkit.errors import InputError
from ngramkit.reading.batch import (
    BATCH_BYTES,
    LAST_LINE_END,
    MAX_TEXT_BYTES,
    PADDING,
    TOO_LONG,
    Batch,
)
from ngramkit.reading.decoding import as_utf8
from ngramkit.runtime.progress import progress

STDIN = "-"


@dataclass(frozen=True)
class TextFiles:
    """The lines of some files, each line a text. It can be iterated more than once."""

    paths: tuple[str, ...]
    encoding: str | None = None

    def __iter__(self) -> Iterator[str]:
        for batch in self.batches():
            yield from (line.removesuffix("\r") for line in batch.strings())

    def batches(self) -> Iterator[Batch]:
        for path in self.paths:
            yield from _batches(path, self.encoding)


def read(*paths: str | os.PathLike[str], encoding: str | None = None) -> TextFiles:
    """The lines of text files, as `texts` for any function. `-` is standard input.

    Files may be compressed. UTF-8, UTF-16 and Windows-1252 need no `encoding`.
    """
    if encoding is not None:
        try:
            " ".encode(encoding)
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    files = TextFiles(tuple(os.fspath(path) for path in paths), encoding)
    for path in files.paths:
        if path != STDIN:
            Path(path).stat()  # A mistyped name fails before any work is done.
    return files


def _name(path: str) -> str:
    return "standard input" if path == STDIN else path


def _batches(path: str, encoding: str | None) -> Iterator[Batch]:
    lines = 0

    def place(before: str) -> str:
        more = before.count("\n") or before.count("\r")
        return f"{_name(path)}, line {lines + more + 1}"

    for padded in _whole_lines(as_utf8(_blocks(path), encoding, place), path):
        batch = Batch.of_lines(padded if lines else padded.removeprefix(codecs.BOM_UTF8))
        lines += len(batch)
        yield batch


def _blocks(path: str) -> Iterator[bytes]:
    """The file's bytes, decompressed."""
    with ExitStack() as stack:
        file = stack.enter_context(open(0 if path == STDIN else path, "rb", closefd=path != STDIN))
        size = os.fstat(file.fileno()).st_size if file.seekable() else None
        if file.isatty():  # Someone is typing: give each line at once, and show no bar.
            yield from file
            return
        advance, done = stack.enter_context(progress("reading", size, "B")), 0
        try:
            stream = stack.enter_context(xopen(file, "rb", threads=0))
            while block := stream.read(BATCH_BYTES):
                position = file.tell() if size else done + len(block)
                advance(position - done)
                done = position
                yield block
        except Exception as error:  # Each decompressor has its own classes.
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise InputError(
                f"{_name(path)} is cut off or damaged ({error}); copy it again"
            ) from error


def _whole_lines(blocks: Iterable[bytes], path: str) -> Iterator[bytes]:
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
            yield b"".join([*unfinished, memoryview(block)[:end], PADDING])
            unfinished = []
        if end < len(block):
            unfinished.append(block[end:])
        if sum(map(len, unfinished)) > MAX_TEXT_BYTES:
            raise InputError(f"a line of {_name(path)} {TOO_LONG}")
    if any(part.removeprefix(codecs.BOM_UTF8) for part in unfinished):
        yield b"".join([*unfinished, LAST_LINE_END])
