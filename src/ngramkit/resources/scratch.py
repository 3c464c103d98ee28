"""The temporary folder in which a job's tasks leave arrays for each other."""

import math
import mmap
import os
import platform
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngramkit.errors import InputError
from ngramkit.runtime.arrays import Table
from ngramkit.storage.atomic import StrPath

_OPTION = "--temp-dir (in Python, temp_dir=)"
_ON_DISK = "/var/tmp"  # Many systems keep /tmp in memory.


@dataclass(frozen=True)
class Scratch:
    """A file appears whole or not at all, so a task that was killed can simply run again."""

    folder: Path

    @classmethod
    @contextmanager
    def within(cls, parent: StrPath | None) -> Iterator["Scratch"]:
        if parent is None:
            on_disk = "TMPDIR" not in os.environ and os.access(_ON_DISK, os.W_OK)
            parent = _ON_DISK if on_disk else tempfile.gettempdir()
        with _explained(Path(parent)):
            folder = Path(tempfile.mkdtemp(prefix="ngramkit-", dir=parent)).absolute()
        try:
            yield cls(folder)
        finally:
            with suppress(OSError):  # Tasks that still run then find no folder to write to.
                folder = folder.rename(folder.with_suffix(".done"))
            try:
                shutil.rmtree(folder, ignore_errors=True)
            except KeyboardInterrupt:
                shutil.rmtree(folder, ignore_errors=True)
                raise

    def check_shared(self) -> None:
        if not self.folder.is_dir():
            raise InputError(
                f"the node {platform.node()} does not see {self.folder}; "
                f"name a folder that all nodes share with {_OPTION}"
            )

    def save(self, name: str, array: NDArray[Any]) -> None:
        array = np.ascontiguousarray(array)
        with self._creating(name) as file:
            header = np.lib.format.header_data_from_array_1_0(array)
            np.lib.format.write_array_header_1_0(file, header)
            _write(file, array)

    def load(self, name: str) -> NDArray[Any]:
        array: NDArray[Any] = np.load(self.folder / name)
        return array

    def length(self, name: str) -> int:
        """Of an array that was saved."""
        with (self.folder / name).open("rb") as file:
            np.lib.format.read_magic(file)
            return int(np.lib.format.read_array_header_1_0(file)[0][0])

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def write_rows(self, name: str, parts: Iterable[NDArray[Any]]) -> None:
        """Four-byte numbers, of which `read_rows` can read any range."""
        with self._creating(name) as file:
            for part in parts:
                _write(file, part)

    def read_rows(self, name: str, start: int, out: Table) -> Table:
        with open(f"{self.folder}/{name}", "rb") as file:  # noqa: PTH123  A Path takes as long.
            file.seek(start * out.shape[1] * out.itemsize)
            if file.readinto(out.reshape(-1).data) != out.nbytes:
                raise InputError(f"{file.name} is cut off; check that disk, and run again")
        return out

    def remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def mapped(self, parts: Iterable[NDArray[Any]], kind: DTypeLike, *row: int) -> NDArray[Any]:
        """The parts as one array, in a nameless file that lasts as long as the array."""
        rows, parent = 0, self.folder.parent
        with _explained(parent), tempfile.TemporaryFile(dir=parent) as file:
            for part in parts:
                _write(file, part.astype(kind, copy=False))
                rows += len(part)
            file.write(b"\0")  # An empty file cannot be mapped.
            file.flush()
            pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(pages, kind, rows * math.prod(row)).reshape(rows, *row)

    @contextmanager
    def _creating(self, name: str) -> Iterator[BinaryIO]:
        partial = self.folder / f"{name}.{os.urandom(4).hex()}"
        with _explained(self.folder.parent):
            with partial.open("xb") as file:
                yield file
            partial.replace(self.folder / name)


def _write(file: Any, array: NDArray[Any]) -> None:
    file.write(np.ascontiguousarray(array).reshape(-1).data)


@contextmanager
def _explained(parent: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno is None or _OPTION in str(error.strerror):
            raise
        cause = f"cannot keep temporary files in {parent}: {error.strerror}"
        raise OSError(error.errno, f"{cause}; choose another folder with {_OPTION}") from error
