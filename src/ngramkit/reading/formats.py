"""Tell what a file is, by its name or else by its content, and make it a part."""

import json
from contextlib import suppress
from pathlib import PurePath

from ngramkit.errors import InputError
from ngramkit.reading.lines import first_lines
from ngramkit.reading.parts import Format, Lines, Part, Request, WholeFiles
from ngramkit.reading.sources import Source
from ngramkit.storage.atomic import content_suffix

ZIP_MAGIC = b"PK\x03\x04"
TABLES = ("csv", "tsv", "json", "jsonl", "excel", "parquet", "fasttext")

_SUFFIXES: dict[Format, str] = {
    "csv": ".csv .psv",
    "tsv": ".tsv .tab",
    "json": ".json",
    "jsonl": ".jsonl .ndjson",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "parquet": ".parquet .pq",
    "html": ".html .htm .xhtml",
}
_FORMAT_OF = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_NOT_TEXT = """
    .7z .arrow .avi .bin .bmp .css .db .doc .docx .epub .exe .feather .gif .heic .ico .jpeg .jpg .js
    .mov .mp3 .mp4 .ngk .npy .numbers .odt .pages .pdf .pkl .png .ppt .pptx .pyc .rar .rtf .sqlite
    .svg .tar .tgz .tif .tiff .ttf .wav .webp .woff .woff2
"""
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_LINES_COMPARED = 100


def named_format(name: str) -> Format | None:
    return _FORMAT_OF.get(content_suffix(name))


def is_foreign(name: str) -> bool:
    """Whether the name is that of a picture, a word processor's file or the like."""
    return content_suffix(name) in _NOT_TEXT.split()


def open_part(source: Source, request: Request) -> Part:
    format_ = request.format or format_of(source, request)
    if format_ in (None, "lines") and not request.names_columns:
        if format_ or not is_unnamed_table(source, request):
            return Lines(source, request.encoding)
    elif format_ in ("lines", "document", "html"):
        if request.names_columns:
            raise no_columns(source.name)
        return WholeFiles([(source.repeatable(), format_)], request.encoding)
    from ngramkit.reading.tables.opening import open_table

    return open_table(source.repeatable(), format_ or "csv", request)


def no_columns(name: str) -> InputError:
    return InputError(
        f"{name} has no columns; leave out --text and --header, and take labels from "
        "names with --by file or --by folder (in Python, label='file')"
    )


def format_of(source: Source, request: Request) -> Format | None:
    head, named = source.head(), named_format(source.name)
    if head.startswith(b"PAR1") and b"\0" in head[:256]:
        return "parquet"
    workbook = head.startswith((ZIP_MAGIC, _OLD_EXCEL_MAGIC))
    if is_foreign(source.name) and (b"\0" in head or head.startswith((b"%PDF", b"{\\rtf"))):
        suffix = PurePath(source.name).suffix
        raise InputError(f"{source.name}: {suffix} files cannot be read; save it as text or CSV")
    if workbook or (named and named != "excel"):
        return "excel" if workbook else named
    start = b""
    with suppress(InputError):  # It is raised again when the file is read.
        start = first_lines(source, request.encoding).lstrip()
    if named == "excel":  # Many programs give that name to text with tabs.
        return named if start.startswith(b"<") or not start else "csv"
    if start.startswith(b"__label__"):
        return "fasttext"
    if start[:14].lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    if start.startswith((b"{", b"[")):
        with suppress(ValueError, RecursionError):
            if all(
                isinstance(json.loads(line), dict) for line in start.split(b"\n", 2)[:2] if line
            ):
                return "jsonl"
        if b"".join(start[:200].split()).startswith(b'[{"'):
            return "json"
    return None


def is_unnamed_table(source: Source, request: Request) -> bool:
    if not _may_be_table(source, request):
        return False
    from ngramkit.reading.tables.sniffing import is_evident_table

    return is_evident_table(source, request)


def _may_be_table(source: Source, request: Request) -> bool:
    """A quick test, which spares ordinary text the import of Polars."""
    with suppress(InputError):
        lines = first_lines(source, request.encoding).split(b"\n", _LINES_COMPARED)
        filled = [line for line in lines[:_LINES_COMPARED] if line.strip()]
        for mark in (b"\t", b",", b";", b"|"):
            tight = sum(line.count(mark) > line.count(mark + b" ") for line in filled)
            if len(filled) > 1 and 2 * tight > len(filled):
                return True
    return False
