"""The kinds of input that `read` strings together. Tables, the third kind, are in `tables/`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from ngramkit.errors import InputError
from ngramkit.reading.batch import BATCH_BYTES, Batch
from ngramkit.reading.decoding import remark_on_guess
from ngramkit.reading.findings import Findings
from ngramkit.reading.lines import line_batches, read_text
from ngramkit.reading.sources import Source

Column = str | int  # a name, or a number from 1 on
Format = Literal["lines", "document", "html", "csv", "tsv", "json", "jsonl", "excel", "parquet"]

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
    decimal: str | None = None

    @property
    def names_columns(self) -> bool:
        named = self.label not in (None, EVIDENT, BY_FILE, BY_FOLDER)
        return named or bool(self.text) or self.header is not None


class Part(ABC):
    label: str | None = None  # of all its texts, unless they have their own
    labels_from: str | None = None  # in words; None if there are none
    choices: Sequence[str] = ()  # what was decided about it, in words

    @abstractmethod
    def batches(self, findings: Findings) -> Iterator[Batch]:
        """Its texts. What is read and left out is added to the findings, and so are labels."""

    def labelled(self, label: str | None, origin: str) -> Self:
        """Give it the name of its file or folder, if its texts have no labels of their own."""
        if label and not self.labels_from:
            self.label, self.labels_from = label, origin
        return self

    def column_name(self, column: Column) -> str | None:
        return None

    def without_labels(self) -> InputError:
        return InputError(
            "there are no labels; they come from a column, subfolders or several files"
        )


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
