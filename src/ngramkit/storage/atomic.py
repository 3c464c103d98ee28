"""Write a file so that it is either complete or untouched."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

StrPath = str | os.PathLike[str]

WINDOWS = os.name == "nt"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Give a new file that takes the place of `path` once the block has ended without an error."""
    named = Path(path).absolute()
    # A pipe or device is not replaced, and nor is the file behind a descriptor.
    if str(named).startswith(_DESCRIPTORS) or (named.exists() and not named.is_file()):
        with Path(path).open("ab") as stream:
            yield stream
        return
    target = Path(path).resolve()
    if target.exists() and not os.access(target, os.W_OK):  # A rename would not ask.
        raise PermissionError(errno.EACCES, "It is read-only", os.fspath(path))
    partial = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(partial)):
            raise
        held = WINDOWS and error.filename2 and isinstance(error, PermissionError)
        cause = "It is in use, as by a loaded model or by Excel" if held else error.strerror
        raise OSError(error.errno, cause, os.fspath(path)) from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing_compressed(path: StrPath) -> Iterator[BinaryIO]:
    """Like `replacing`, and compressed if the name ends in .gz, .bz2, .xz or .zst."""
    suffix = Path(path).suffix.lower()
    with replacing(path) as stream:
        if suffix not in COMPRESSED_SUFFIXES:
            yield stream
            return
        with xopen(stream, "wb", format=suffix[1:], threads=0) as compressed:
            yield compressed


def content_suffix(path: StrPath) -> str:
    """The suffix that tells a file's format: `.arpa` for `model.ARPA.gz`."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSED_SUFFIXES else name.suffix
