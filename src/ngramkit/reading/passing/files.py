"""What each format must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any, BinaryIO

from ngramkit.errors import InputError, warn
from ngramkit.reading.batch import Batch
from ngramkit.reading.parts import Request
from ngramkit.reading.sources import Source
from ngramkit.reading.tables.choosing import Columns
from ngramkit.reading.tables.rows import text_columns
from ngramkit.reading.tables.table import Table
from ngramkit.runtime.arrays import F64, Flags


@dataclass(frozen=True)
class Field:
    """The number that is added to each document."""

    name: str
    renamable: bool  # if the documents have a field of that name already

    def beside(self, names: Iterable[str], file: str) -> "Field":
        taken = {name.partition(".")[0] for name in names}
        if self.name not in taken:
            return self
        if not self.renamable:
            raise self.clash(file)
        name = next(name for n in count(2) if (name := f"{self.name}_{n}") not in taken)
        warn(f"{file} has a field {self.name!r} already; adding {name!r}")
        return Field(name, False)

    def clash(self, file: str) -> InputError:
        return InputError(f"{file} has a field {self.name!r} already; name another with --field")


class CorpusFiles(ABC):
    """Files of one format, in blocks of documents. Any thread may work on a block."""

    binary = False

    def __init__(self, sources: list[Source], request: Request, field: Field | None) -> None:
        self.sources, self.request, self.field = sources, request, field

    @abstractmethod
    def blocks(self) -> Iterator[Any]: ...

    @abstractmethod
    def texts(self, block: Any) -> Iterable[Batch]: ...

    @abstractmethod
    def written(self, block: Any, kept: Flags, values: F64) -> Any:
        """The kept documents, with their values. NaN stands for none."""

    @contextmanager
    def writer(self, stream: BinaryIO) -> Iterator[Callable[[Any], object]]:
        """A function that takes what is `written`."""
        yield stream.write

    def _choose(self, table: Table) -> list[int]:
        self.field = self.field and self.field.beside(table.names, table.name)
        self.field = self.field and Field(self.field.name, False)  # It is the same for all files.
        return text_columns(Columns(table.name, table.names, table.sample), self.request, None)
