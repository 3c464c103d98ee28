"""What every object that can be saved has in common."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from ngramkit.errors import InputError
from ngramkit.storage.archive import Archive, write_archive
from ngramkit.storage.atomic import COMPRESSED_SUFFIXES, StrPath


def check_mappable(path: StrPath) -> None:
    if Path(path).suffix.lower() in COMPRESSED_SUFFIXES:
        raise InputError(f"cannot save {path}: such files are not compressed; name a .ngk file")


class Saveable(ABC):
    KIND: ClassVar[str]

    @abstractmethod
    def to_archive(self) -> Archive:
        """The object's settings and arrays."""

    @classmethod
    @abstractmethod
    def from_archive(cls, archive: Archive) -> Self:
        """The reverse of `to_archive`. It checks everything that a kernel relies on."""

    def save(self, path: StrPath) -> None:
        """Write a file for `ngramkit.load`. If that fails, an earlier file there stays whole."""
        check_mappable(path)
        write_archive(self.to_archive(), path)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_archive, (self.to_archive(),)
