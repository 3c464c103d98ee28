"""`read` and its result."""

import logging
import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.columns import is_table
from ngramkit.reading.decoding import check_encoding
from ngramkit.reading.findings import Findings
from ngramkit.reading.folders import Entry, folder_entries, folder_parts, short_names, zip_entries
from ngramkit.reading.formats import open_part
from ngramkit.reading.parts import (
    BY_FILE,
    BY_FOLDER,
    Column,
    Format,
    Lines,
    Part,
    Request,
    WholeFiles,
    settle_labels,
)
from ngramkit.reading.sources import STDIN, Pipe, Source, source_at
from ngramkit.runtime.arrays import U32
from ngramkit.runtime.terminal import printable

if TYPE_CHECKING:
    import polars as pl

_CHOICES_NAMED = 6


def read(
    *inputs: Any,
    text: Column | Sequence[Column] | None = None,
    label: Column | None = None,
    encoding: str | None = None,
    format: Format | None = None,
    header: bool | None = None,
    sheet: Column | None = None,
    separator: str | None = None,
    decimal: str | None = None,
) -> "Documents":
    """The texts of files, folders or data frames, for any function that takes `texts`.

    A table gives a text a row, a text file a text a line, and a folder a text a file. Everything
    below is found when it is evident. A column is a name, or a number from 1 on.

    text: the column of the texts, or several to be joined.
    label: the column of the labels, or "file" or "folder" to take them from those names.
    encoding: needed unless it is UTF-8, UTF-16 or Windows-1252.
    format: "csv", "tsv", "excel", "json", "jsonl", "parquet", "fasttext", "html", "lines" or
        "document".
    header: whether a table has a row of column names.
    sheet: of a workbook; by default the largest.
    separator: between the cells of a CSV file.
    decimal: "." or ",", for `Documents.numbers`.
    """
    request = request_for(
        text, label=label, encoding=encoding, format=format, header=header, sheet=sheet,
        separator=separator, decimal=decimal,
    )  # fmt: skip
    return Documents(inputs, request)


def request_for(text: Column | Sequence[Column] | None = None, **options: Any) -> Request:
    texts = () if text is None else tuple(text) if isinstance(text, list | tuple) else (text,)
    request = Request(texts, **options)
    check_encoding(request.encoding)
    if request.format not in (None, *get_args(Format)):
        raise InputError(f"unknown format {request.format!r}; use {', '.join(get_args(Format))}")
    if request.separator is not None and not re.fullmatch(r"[\t !#-~]", request.separator):
        raise InputError(f"the separator is one ASCII character, not {request.separator!r}")
    if request.decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is '.' or ',', not {request.decimal!r}")
    return request


class Documents:
    """Texts that are streamed from their files, as often as they are iterated."""

    def __init__(self, inputs: Sequence[Any], request: Request) -> None:
        self._inputs, self._request = inputs, request
        self._parts: list[Part] = []
        self._sources: list[Source] = []
        self._skipped: Counter[str] = Counter()
        self._found: Findings | None = None
        names = [os.fspath(one) if _is_path(one) else "the table" for one in inputs]
        self._name = ", ".join(names) if 0 < len(names) <= 3 else f"{len(names):,} files"
        self._name = self._name if names != [STDIN] else "standard input"
        named = len(inputs) > 1 or request.label in (BY_FILE, BY_FOLDER)
        for one, name in zip(inputs, short_names(names), strict=True):
            self._parts += self._open(one, name if named and _is_path(one) else None)
        settle_labels(self._parts)
        if request.label is not None:
            self._require_labels()

    def _open(self, one: Any, label: str | None) -> list[Part]:
        if not _is_path(one):
            from ngramkit.reading.tables.opening import open_frame

            return [open_frame(one, self._request)]
        path = os.fspath(one)
        if path != STDIN and Path(path).is_dir():
            return self._open_folder(path, label, folder_entries(path))
        source = source_at(path)
        if path.lower().endswith(".zip"):
            if len(entries := zip_entries(source)) != 1:
                return self._open_folder(path, label, entries)
            source = entries[0][1]
        self._sources.append(source)
        if self._request.label == BY_FOLDER:
            label = Path(path).absolute().parent.name
        origin = "folder names" if self._request.label == BY_FOLDER else "file names"
        return [open_part(source, self._request).labelled(label, origin)]

    def _open_folder(self, path: str, label: str | None, entries: list[Entry]) -> list[Part]:
        parts, sources = folder_parts(path, label, entries, self._request, self._skipped)
        self._sources += sources
        return parts

    def __iter__(self) -> Iterator[str]:
        for batch in self.batches():
            yield from (text.removesuffix("\r") for text in batch.strings())

    def __len__(self) -> int:
        if self._found is None and self._comes_once:
            raise TypeError("a pipe's length is not known until it has been read")
        return self._findings.read.total()

    def __bool__(self) -> bool:
        return self._comes_once or len(self) > 0

    def __repr__(self) -> str:
        unread = self._found is None and self._comes_once
        return f"<Documents: {self._name if unread else self.summary}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Documents, (self._inputs, self._request)

    def batches(self) -> Iterator[Batch]:
        findings = Findings()
        for part in self._parts:
            yield from part.batches(findings)
        self.finish_pass(findings)

    def pieces(self) -> list[Part]:
        """For the engine: parts that other processes can read, or none if they cannot."""
        files = all(type(source) is Source for source in self._sources)
        if not files or len(self.inputs) < len(self._inputs):
            return []
        return [piece for part in self._parts for piece in part.pieces()]

    def finish_pass(self, findings: Findings) -> None:
        """For the engine: keep what reading all parts has found."""
        findings.left_out = self._skipped + findings.left_out
        first, self._found = self._found is None, findings
        plain = all(isinstance(part, Lines) for part in self._parts) and not self._request.label
        if first and not plain:
            logging.getLogger("ngramkit").warning("ngramkit: %s", self.summary)

    @property
    def has_labels(self) -> bool:
        return self._labels_from is not None

    @cached_property
    def labels(self) -> list[str | None] | None:
        """Each text's label, or None if there are none. A text without one has None."""
        if not self.has_labels:
            return None
        labels, numbers = self.numbered_labels()
        return [*np.array(labels, object)[numbers].tolist()]

    def numbered_labels(self) -> tuple[list[str | None], U32]:
        """The distinct labels in order of first appearance, and each text's number among them."""
        self._require_labels()
        return self._findings.labels.numbered()

    def _require_labels(self) -> None:
        if self._parts and not self.has_labels:
            raise self._parts[0].without_labels()

    @property
    def left_out(self) -> dict[str, int]:
        """How many rows or files were not read, by reason."""
        return dict(+self._findings.left_out)

    @property
    def summary(self) -> str:
        """One line: how much was read, what was chosen, and what was left out."""
        return printable(self._findings.summary(self._name, self._choices, self._labels_from))

    @property
    def choices(self) -> list[str]:
        """What was decided in reading, in words."""
        labels = [f"labels from {self._labels_from}"] * self.has_labels
        return [*self._choices, *labels, *(f"read as {one}" for one in self._findings.encodings)]

    @property
    def inputs(self) -> list[str]:
        """The files and folders that were named."""
        return [path for path in map(os.fspath, filter(_is_path, self._inputs)) if path != STDIN]

    @property
    def paths(self) -> list[str]:
        """The files that are read."""
        return list(dict.fromkeys(source.path for source in self._sources))

    @property
    def text_names(self) -> list[str] | None:
        """Each text's file, if each has one of its own."""
        whole = [part for part in self._parts if isinstance(part, WholeFiles)]
        return [n for part in whole for n in part.names] if len(whole) == len(self._parts) else None

    def numbers(self, *columns: Column) -> "pl.DataFrame":
        """Columns of numbers as spreadsheets write them, with a row for each text."""
        from ngramkit.reading.tables.rows import numbers_of

        return numbers_of(self._parts, columns, self._name)

    def cells(self, *columns: Column) -> "pl.DataFrame":
        """For each text of a table, its `row` in the file and these columns as strings."""
        from ngramkit.reading.tables.rows import cells_of

        return cells_of(self._parts, columns, self._name)

    def all_cells(self) -> "pl.DataFrame":
        """`cells` of every column, without the row, and with "" where one is empty."""
        return self.cells(*range(1, len(self.column_names) + 1)).drop("row").fill_null("")

    def column_name(self, column: Column) -> str | None:
        """What `numbers` calls the column, or None if there is no such column."""
        return self._parts[0].column_name(column) if self._parts else None

    @property
    def column_names(self) -> list[str]:
        """Those of the first table, as `numbers` calls them."""
        return [*takewhile(bool, (self.column_name(number) or "" for number in count(1)))]

    @property
    def _choices(self) -> list[str]:
        choices = list(dict.fromkeys(choice for part in self._parts for choice in part.choices))
        return choices[:_CHOICES_NAMED] + ["…"] * (len(choices) > _CHOICES_NAMED)

    @property
    def _labels_from(self) -> str | None:
        places = (part.labels_from for part in self._parts)
        return " and ".join(dict.fromkeys(filter(None, places))) or None

    @property
    def _comes_once(self) -> bool:
        return any(
            isinstance(part, Lines) and isinstance(part.source, Pipe) for part in self._parts
        )

    @property
    def _findings(self) -> Findings:
        if self._found is None:
            for part in self._parts:
                if isinstance(part, Lines):
                    part.source = part.source.repeatable()
            deque(self.batches(), maxlen=0)
        assert self._found is not None
        return self._found


def _is_path(value: object) -> bool:
    if isinstance(value, str | os.PathLike):
        return True
    if is_table(value) or hasattr(value, "iloc") or hasattr(value, "null_count"):
        return False
    kind = type(value).__name__
    raise TypeError(f"read takes paths or data frames, not {kind}; for several, pass read(*paths)")
