"""The kinds of input that `read` strings together. Tables, the third kind, are in `tables/`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from ngramkit.errors import InputError
from ngramkit.reading.batch import BATCH_BYTES, Batch
from ngramkit.reading.decoding import remark_on_guess
from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import line_batches, read_text
from ngramkit.reading.sources import Source

Column = str | int  # a name, or a number from 1 on
Format = Literal[
    "lines", "document", "html", "csv", "tsv", "json", "jsonl", "excel", "parquet", "fasttext"
]

# Values of `label` that name no column, unless a table has one that is called so
EVIDENT, BY_FILE, BY_FOLDER = "label", "file", "folder"


@dataclass(frozen=True)
class Request:
    """The options of `read`."""

    text: tuple[Column, ...] = ()
    label: Column | None = None
    encoding: str | None = None
    format: Format | None = None
    header: bool | None = None
    sheet: Column | None = None
    separator: str | None = None
    decimal: str | None = None

    @property
    def names_columns(self) -> bool:
        named = self.label not in (None, EVIDENT, BY_FILE, BY_FOLDER)
        return named or bool(self.text or self.separator) or self.header is not None


class ColumnError(InputError):
    """A table lacks a column that is needed, or it is unclear which one is meant."""


class OwnLabels(NamedTuple):
    """A table's column of labels."""

    column: str  # in words
    sure: bool  # False if it only looks like one
    varied: bool


class Part(ABC):
    own_labels: OwnLabels | None = None
    label: str | None = None  # of all its texts, unless they have their own
    named_by = ""  # where `label` comes from, in words
    choices: Sequence[str] = ()  # what was decided about it, in words

    @abstractmethod
    def batches(self, findings: Findings) -> Iterator[Batch]:
        """Its texts. What is read and left out is added to the findings, and so are labels."""

    def pieces(self) -> list["Part"]:
        """Parts that can be read apart, and that together have its texts."""
        return [self]

    def labelled(self, label: str | None, origin: str) -> Self:
        self.label, self.named_by = label, origin
        return self

    @property
    def labels_from(self) -> str | None:
        return self.own_labels.column if self.own_labels else self.named_by if self.label else None

    def column_name(self, column: Column) -> str | None:
        return None

    def without_labels(self) -> InputError:
        return InputError(
            "there are no labels; they come from a column, subfolders or several files"
        )


def settle_labels(parts: list[Part]) -> None:
    """Take all labels from the tables' columns or all from names, never some from each."""
    own = [part.own_labels for part in parts if part.own_labels]
    alike = len(own) == len(parts) and len({one.column.casefold() for one in own}) == 1
    trusted = {one.column.casefold() for one in own if one.sure}
    if (alike and all(one.varied for one in own)) or not (trusted or any(p.label for p in parts)):
        trusted = {one.column.casefold() for one in own}
    for part in parts:
        if trusted:
            part.label = None
        if part.own_labels and part.own_labels.column.casefold() not in trusted:
            part.own_labels = None


class Lines(Part):
    """A text a line."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source, self._encoding, self._remarked = source, encoding, False

    def batches(self, findings: Findings) -> Iterator[Batch]:
        findings.read["line"] += 0
        for batch in line_batches(self.source, self._encoding, self._remark_once):
            findings.read["line"] += len(batch)
            findings.labels.repeat(self.label, len(batch))
            yield batch

    def _remark_once(self, encoding: str, where: str) -> None:
        if not self._remarked:
            remark_on_guess(encoding, where)
        self._remarked = True


class WholeFiles(Part):
    """A text a file."""

    def __init__(self, files: list[tuple[Source, Format]], encoding: str | None) -> None:
        self._files, self._encoding = files, encoding

    @property
    def names(self) -> list[str]:
        return [source.name for source, _ in self._files]

    def pieces(self) -> list[Part]:
        singles = (WholeFiles([file], self._encoding) for file in self._files)
        return [one.labelled(self.label, self.named_by) for one in singles]

    def batches(self, findings: Findings) -> Iterator[Batch]:
        texts: list[str] = []
        size = 0
        for number, (source, format_) in enumerate(self._files, 1):
            if format_ == "html":
                from ngramkit.reading.pages import read_page

                texts.append(read_page(source, self._encoding, findings.guessed))
            else:
                texts.append(read_text(source, self._encoding, findings.guessed))
            size += len(texts[-1])
            if size >= BATCH_BYTES or number == len(self._files):
                findings.read["document"] += len(texts)
                findings.labels.repeat(self.label, len(texts))
                yield Batch.of_strings(texts)
                texts, size = [], 0
