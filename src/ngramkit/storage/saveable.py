"""What every object that can be saved has in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from ngramkit.storage.archive import Archive, write_archive
from ngramkit.storage.atomic import StrPath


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
        write_archive(self.to_archive(), path)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_archive, (self.to_archive(),)
