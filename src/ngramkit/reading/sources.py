"""Where bytes come from: a file, a member of a zip file, or a pipe. They arrive decompressed."""

import io
import os
import stat
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from xopen import xopen

from ngramkit.errors import InputError, first_line
from ngramkit.reading.batch import BATCH_BYTES
from ngramkit.runtime.progress import progress

STDIN = "-"


@dataclass(frozen=True)
class Source:
    """Bytes that can be read again and again."""

    path: str
    name: str  # in messages; its suffix tells the format

    def head(self) -> bytes:
        """The first block."""
        return next(self.blocks(), b"")

    def blocks(self) -> Iterator[bytes]:
        with ExitStack() as stack:
            try:
                file, size = self._open(stack)
                if file.isatty():  # Someone is typing: give each line at once, and show no bar.
                    yield from file
                    return
                advance, done = stack.enter_context(progress("reading", size, "B")), 0
                stream = stack.enter_context(xopen(file, "rb", threads=0))
                while block := stream.read(BATCH_BYTES):
                    position = file.tell() if size else done + len(block)
                    advance(position - done)
                    done = position
                    yield block
            except Exception as error:  # Each decompressor has its own classes.
                if isinstance(error, MemoryError) or getattr(error, "errno", None):
                    raise
                raise self.damaged(error) from error

    def size(self) -> int:
        return Path(self.path).stat().st_size

    def repeatable(self, folder: Path | None = None) -> "Source":
        return self

    def as_file(self) -> Path | bytes:
        """For libraries that jump about in a file: its path if they can use that, or its bytes."""
        if type(self) is Source:
            with Path(self.path).open("rb") as file:
                if file.read(8) == self.head()[:8]:
                    return Path(self.path).absolute()
        return b"".join(self.blocks())

    def damaged(self, error: Exception) -> InputError:
        return InputError(f"{self.name} is cut off or damaged ({first_line(error)}); copy it again")

    def _open(self, stack: ExitStack) -> tuple[IO[bytes], int | None]:
        piped = self.path == STDIN
        file = stack.enter_context(open(0 if piped else self.path, "rb", closefd=not piped))  # noqa: SIM115
        return file, os.fstat(file.fileno()).st_size if file.seekable() else None


class Pipe(Source):
    """Bytes that come once. Looking at their `head` does not use them up."""

    def __init__(self, path: str) -> None:
        super().__init__(path, "standard input" if path == STDIN else path)
        self._rest, self._seen = super().blocks(), list[bytes]()

    def head(self) -> bytes:
        if not self._seen and not (self.path == STDIN and os.isatty(0)):
            self._seen.append(next(self._rest, b""))
        return b"".join(self._seen)

    def blocks(self) -> Iterator[bytes]:
        seen, self._seen = self._seen, []
        return chain(filter(None, seen), self._rest)

    def repeatable(self, folder: Path | None = None) -> Source:
        """A copy in a nameless temporary file, which goes when the process does."""
        copy = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        try:
            copy.writelines(self.blocks())
            copy.flush()
        except OSError as error:
            cause = (
                f"cannot copy {self.name} to {folder or tempfile.gettempdir()}: {error.strerror}"
            )
            raise OSError(error.errno, f"{cause}; name a file in place of the pipe") from error
        source = _Copy(self.path, self.name, copy)
        weakref.finalize(source, copy.close)
        return source


@dataclass(frozen=True)
class _Copy(Source):
    file: IO[bytes]

    def blocks(self) -> Iterator[bytes]:
        at = 0
        while self.file.seek(at) == at and (block := self.file.read(BATCH_BYTES)):
            at += len(block)
            yield block


@dataclass(frozen=True)
class Held(Source):
    """Bytes that have been read already."""

    content: bytes

    def blocks(self) -> Iterator[bytes]:
        yield self.content


@dataclass(frozen=True)
class Member(Source):
    """A file in a zip file."""

    archive: ZipFile
    member: str

    def size(self) -> int:
        return self.archive.getinfo(self.member).file_size

    def _open(self, stack: ExitStack) -> tuple[IO[bytes], int | None]:
        if self.archive.getinfo(self.member).flag_bits & 1:
            raise PermissionError(13, "It has a password; unpack it first", self.name)
        return stack.enter_context(io.BufferedReader(self.archive.open(self.member))), None  # type: ignore[type-var]


def source_at(path: str | os.PathLike[str]) -> Source:
    """A mistyped name fails here, before any work is done."""
    path = os.fspath(path)
    if path == STDIN or not stat.S_ISREG(Path(path).stat().st_mode):
        return Pipe(path)
    return Source(path, path)
