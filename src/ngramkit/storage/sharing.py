"""An object that was loaded goes to another process of this machine as a reference to its file.

That is only for `multiprocessing`. A plain pickle holds everything, since it may outlive the file.
"""

import mmap
import os
import pickle
from contextlib import suppress
from functools import lru_cache
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from ngramkit.errors import FormatError
from ngramkit.runtime.paging import mapping_of
from ngramkit.storage.atomic import WINDOWS, StrPath

_Class = TypeVar("_Class", bound=type)

_READ_WHOLE_ON_WINDOWS = 64 << 20
_KEPT_OPEN = 8  # objects in a process, since a pool sends them again with each chunk of work


class _Origin(NamedTuple):
    path: Path
    stamp: tuple[int, ...]

    @classmethod
    def of(cls, path: Path, status: os.stat_result) -> "_Origin":
        return cls(path, (status.st_ino, status.st_size, status.st_mtime_ns))

    def is_unchanged(self) -> bool:
        with suppress(OSError):
            return self == self.of(self.path, self.path.stat())
        return False


class MappedFile(mmap.mmap):
    origin: _Origin

    @classmethod
    def at(cls, path: StrPath) -> Self:
        with Path(path).open("rb") as file:
            mapped = cls(file.fileno(), 0, access=mmap.ACCESS_READ)
            mapped.origin = _Origin.of(Path(path).resolve(), os.fstat(file.fileno()))
        return mapped


def content_of(path: StrPath) -> memoryview:
    if WINDOWS and (size := Path(path).stat().st_size) <= _READ_WHOLE_ON_WINDOWS:
        with Path(path).open("rb") as file:  # Windows cannot replace a file that is mapped.
            file.readinto(pages := mmap.mmap(-1, size))
        return memoryview(pages).toreadonly()
    return memoryview(MappedFile.at(path))


def shared(kind: _Class) -> _Class:
    """For classes whose objects never change."""
    ForkingPickler.register(kind, _reduce)
    return kind


def _reduce(value: object) -> Any:
    places: list[tuple[_Origin, int, int]] = []

    def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
        file = mapping_of(memoryview(buffer))
        if not (isinstance(file, MappedFile) and file.origin.is_unchanged()):
            return True
        part, whole = (np.frombuffer(one, np.uint8) for one in (buffer.raw(), file))
        places.append((file.origin, part.ctypes.data - whole.ctypes.data, len(part)))
        return False

    rest = pickle.dumps(value, 5, buffer_callback=stays_in_pickle)
    return (_reopen, (rest, tuple(places))) if places else (pickle.loads, (rest,))


@lru_cache(_KEPT_OPEN)
def _reopen(rest: bytes, places: tuple[tuple[_Origin, int, int], ...]) -> Any:
    files = {origin: MappedFile.at(origin.path) for origin in {place[0] for place in places}}
    for origin, file in files.items():
        if file.origin != origin:
            raise FormatError(f"{origin.path} has changed since it was loaded; load it again")
    buffers = [memoryview(files[origin])[start : start + size] for origin, start, size in places]
    return pickle.loads(rest, buffers=buffers)
