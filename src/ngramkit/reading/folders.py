"""Folders and zip files: which of their files are read, and which names become labels."""

import os
import re
from collections import Counter
from itertools import groupby, takewhile
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from ngramkit.errors import InputError
from ngramkit.reading.formats import (
    TABLES,
    is_foreign,
    is_unnamed_table,
    named_format,
    no_columns,
    open_part,
)
from ngramkit.reading.parts import BY_FILE, ColumnError, Format, Part, Request, WholeFiles
from ngramkit.reading.sources import Member, Source
from ngramkit.storage.atomic import COMPRESSED_SUFFIXES

Entry = tuple[PurePath, Source]  # a file, and its path within the folder

_HIDDEN = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
NOTES = re.compile(
    r"(?i)([^/]*[._-])?(readme|licen[cs]e|copying)([._-][^/]*)?|dataset-metadata.json"
)
_MOST_NOTES = 3  # documents that may lie beside tables


class _File(NamedTuple):
    path: PurePath
    source: Source
    format: Format


def folder_entries(folder: str) -> list[Entry]:
    def fail(error: OSError) -> None:
        raise error

    entries: list[Entry] = []
    visited = {os.path.realpath(folder)}  # Links may lead in a circle.
    for parent, subfolders, names in os.walk(folder, onerror=fail, followlinks=True):
        unseen = {
            real: name
            for name in sorted(subfolders, reverse=True)
            if not name.startswith(_HIDDEN)
            if (real := os.path.realpath(Path(parent, name))) not in visited
        }
        visited |= unseen.keys()
        subfolders[:] = sorted(unseen.values())
        within = PurePath(parent).relative_to(folder)
        for name in sorted(names):
            path = Path(parent, name)
            if not name.startswith(_HIDDEN) and path.is_file():
                entries.append((within / name, Source(str(path), str(path))))
    return entries


def zip_entries(source: Source) -> list[Entry]:
    try:
        archive = ZipFile(source.path)
    except BadZipFile as error:
        raise source.damaged(error) from error
    names = {PurePosixPath(name): name for name in archive.namelist() if not name.endswith("/")}
    paths = sorted(p for p in names if not any(part.startswith(_HIDDEN) for part in p.parts))
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [
        (
            PurePath(*path.parts[shared:]),
            Member(source.path, f"{source.name}/{path}", archive, names[path]),
        )
        for path in paths
    ]


def folder_parts(
    folder: str, label: str | None, entries: list[Entry], request: Request, left_out: Counter[str]
) -> tuple[list[Part], list[Source]]:
    """The parts, and the files that they read. `label` is the folder's own, if it has one."""
    chosen = _chosen(entries, request, left_out)
    if not chosen:
        raise InputError(f"{folder} holds no text files or tables; name another folder")
    of_tables = chosen[0].format in TABLES
    if request.names_columns and not of_tables:
        raise no_columns(folder)

    labels = [file.path.parts[0] if len(file.path.parts) > 1 else None for file in chosen]
    named_by = "folder names"
    if label and 2 * labels.count(None) >= len(labels) and request.label != BY_FILE:
        labels = [label] * len(labels)
    elif request.label == BY_FILE or (of_tables and len(chosen) > 1 and not any(labels)):
        labels, named_by = [*short_names([file.source.name for file in chosen])], "file names"
    parts: list[Part] = []
    unread: list[ColumnError] = []
    for name, group in groupby(zip(labels, chosen, strict=True), lambda pair: pair[0]):
        files = [(file.source, file.format) for _, file in group]
        if not of_tables and request.format != "lines":
            parts.append(WholeFiles(files, request.encoding).labelled(name, named_by))
            continue
        for source, _ in files:
            try:
                parts.append(open_part(source, request).labelled(name, named_by))
            except ColumnError as error:
                unread.append(error)
    if not parts:
        raise unread[0]
    left_out["table without the columns"] += len(unread)
    return parts, [file.source for file in chosen]


def _chosen(entries: list[Entry], request: Request, left_out: Counter[str]) -> list[_File]:
    """The documents or the tables, whichever are the data: the others are notes beside it."""
    files = [_File(*entry, kind) for entry in entries if (kind := _kind(*entry, request))]
    left_out["file other than text"] += len(entries) - len(files)
    if data := [file for file in files if not NOTES.fullmatch(file.path.as_posix())]:
        left_out["file about the data"] += len(files) - len(data)
        files = data
    if len(files) == 1 and not request.format and is_unnamed_table(files[0].source, request):
        return [files[0]._replace(format="csv")]
    tables = [file for file in files if file.format in TABLES]
    documents = [file for file in files if file.format not in TABLES]
    of_tables, of_documents = (sum(f.source.size() for f in own) for own in (tables, documents))
    few_documents = len(documents) <= _MOST_NOTES + len(tables) and of_documents <= of_tables
    if tables and (request.names_columns or few_documents):
        left_out["document among tables"] += len(documents)
        return tables
    left_out["table among documents"] += len(tables)
    return documents


def _kind(path: PurePath, source: Source, request: Request) -> Format | None:
    if is_foreign(path.name) or path.suffix.lower() == ".zip":
        return None
    named = named_format(path.name)
    if named is None and path.suffix.lower() not in (".txt", ".md") and not request.encoding:
        head = source.head()[:4096]
        if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
            return None
    return request.format or named or "document"


def short_names(paths: list[str]) -> list[str]:
    """What tells the paths apart: `good` for good.txt, or `pos` for reviews.pos beside .neg."""
    plain = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  Links keep their names.
    plain = [
        p.with_suffix("") if p.suffix.lower() in (*COMPRESSED_SUFFIXES, ".zip") else p
        for p in plain
    ]
    for way in (
        lambda path: path.name if path.is_dir() else path.stem,
        lambda path: path.suffix[1:],
        lambda path: path.name,
        lambda path: path.parent.name,
    ):
        names = list(map(way, plain))
        if all(names) and len({name.casefold() for name in names}) == len(set(plain)):
            return names
    return paths
