"""The one file format of saved objects: a JSON header and aligned arrays (docs/file-format.md)."""

import json
import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from ngramkit.errors import FormatError
from ngramkit.runtime.paging import in_parts
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import slices
from ngramkit.storage.atomic import StrPath, replacing
from ngramkit.storage.sharing import content_of

MAGIC = b"\x89NGK\r\n\x1a\n"
VERSION = 1

_PREFIX = struct.Struct("<8sQQQ")  # magic, version, header size, header checksum
_CHECKSUM = struct.Struct("<Q")
_ALIGNMENT = 64
_BLOCK = 1 << 24
_DTYPES = ("|u1", "<u4", "<i8", "<f4", "<f8")


@dataclass(frozen=True)
class Deferred:
    """An array that is made a part at a time, as it is written."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    parts: Callable[[], Iterator[NDArray[Any]]]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def _whole(array: NDArray[Any] | Deferred) -> NDArray[Any]:
    if not isinstance(array, Deferred):
        return array
    none = np.empty((0, *array.shape[1:]), array.dtype)
    return np.concatenate([none, *array.parts()], dtype=array.dtype)


Arrays = dict[str, Any]  # of NumPy, or `Deferred`


@dataclass(frozen=True)
class Archive:
    """An object taken apart into what can be saved without pickle."""

    kind: str
    settings: dict[str, Any]
    arrays: Arrays

    def array(self, name: str, dtype: type[np.generic], ndim: int = 1) -> NDArray[Any]:
        array = _whole(self.arrays[name])
        require(array.dtype == dtype and array.ndim == ndim, f"{name} has the wrong type")
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = {name: _whole(array) for name, array in self.arrays.items()}
        return Archive, (self.kind, self.settings, arrays)

    def holding(self, name: str, part: "Archive") -> "Archive":
        """This archive with another inside it."""
        arrays = {f"{name}/{inner}": array for inner, array in part.arrays.items()}
        return Archive(self.kind, self.settings | {name: part.settings}, self.arrays | arrays)

    def part(self, name: str) -> "Archive":
        """The reverse of `holding`."""
        own = (inner for inner in self.arrays if inner.startswith(f"{name}/"))
        arrays = {inner[len(name) + 1 :]: self.arrays[inner] for inner in own}
        return Archive(name, self.settings[name], arrays)


def require(condition: object, fault: str) -> None:
    """Check what came from a file before a kernel sees it: kernels check no bounds."""
    if not condition:
        raise ValueError(fault)


def write_archive(archive: Archive, path: StrPath) -> None:
    listing = [
        {"name": name, "dtype": array.dtype.str, "shape": array.shape}
        for name, array in archive.arrays.items()
    ]
    described = {"kind": archive.kind, "settings": archive.settings, "arrays": listing}
    header = json.dumps(described).encode()
    total = sum(array.nbytes for array in archive.arrays.values())
    checksum = xxh3_64()
    with replacing(path) as stream, progress("saving", total, "B") as advance:
        stream.write(_PREFIX.pack(MAGIC, VERSION, len(header), xxh3_64_intdigest(header)) + header)
        for block in _body(archive.arrays, _PREFIX.size + len(header)):
            checksum.update(block)
            advance(stream.write(block))
        stream.write(_CHECKSUM.pack(checksum.intdigest()))


def _body(arrays: Arrays, offset: int) -> Iterator[memoryview]:
    for array in arrays.values():
        padding = -offset % _ALIGNMENT
        yield memoryview(bytes(padding))
        for part in array.parts() if isinstance(array, Deferred) else in_parts(array):
            yield np.ascontiguousarray(part, array.dtype).reshape(-1).view(np.uint8).data
        offset += padding + array.nbytes


def read_archive(path: StrPath) -> Archive:
    """Map a file that starts with `MAGIC`, and verify all of it."""
    content = content_of(path)
    cut_off = FormatError(f"{path} is cut off or damaged; copy or save it again")
    if len(content) < _PREFIX.size:
        raise cut_off
    _, version, header_size, header_checksum = _PREFIX.unpack_from(content)
    if version > VERSION:
        raise FormatError(
            f"{path} has file format {version}, newer than the {VERSION} that this ngramkit "
            "reads; upgrade ngramkit"
        )
    offset = _PREFIX.size + header_size
    header = content[_PREFIX.size : offset]
    if version < 1 or xxh3_64_intdigest(header) != header_checksum:
        raise cut_off
    body, checksum = content[offset : -_CHECKSUM.size], xxh3_64()
    with progress("checking", len(body), "B") as advance:
        for block in slices(len(body), _BLOCK):
            checksum.update(body[block])
            advance(block.stop - block.start)
    if _CHECKSUM.pack(checksum.intdigest()) != content[-_CHECKSUM.size :]:
        raise cut_off

    described = json.loads(bytes(header))
    arrays = {}
    for entry in described["arrays"]:
        require(entry["dtype"] in _DTYPES and min(entry["shape"]) >= 0, "an array is malformed")
        offset += -offset % _ALIGNMENT
        flat = np.frombuffer(content, entry["dtype"], math.prod(entry["shape"]), offset)
        arrays[entry["name"]] = flat.reshape(entry["shape"])
        offset += flat.nbytes
    return Archive(described["kind"], described["settings"], arrays)
