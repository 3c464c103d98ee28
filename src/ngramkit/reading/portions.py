"""Texts in portions, for the tasks of a cluster. They read their own files where they can."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.datasets import block_column, block_references, is_ray_dataset
from ngramkit.reading.documents import Documents, read
from ngramkit.reading.findings import Findings
from ngramkit.reading.parts import Part
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.threads import slices

Portion = Callable[[Findings], Iterable[Batch]]

_PORTIONS_PER_WORKER = 8
_MOST_BYTES = 1 << 25  # in a portion that is sent to its task


class Portions:
    def __init__(self, texts: Texts, workers: int) -> None:
        self._texts = read(texts) if isinstance(texts, os.PathLike) else texts
        pieces = self._texts.pieces() if isinstance(self._texts, Documents) else []
        self._pieces, self._workers = pieces if len(pieces) > 1 else [], workers
        self._findings = Findings()

    def __iter__(self) -> Iterator[Portion]:
        if is_ray_dataset(self._texts):
            return (partial(_read_block, block) for block in block_references(self._texts))
        if not self._pieces:
            return _sent(self._texts)
        step = -(-len(self._pieces) // (_PORTIONS_PER_WORKER * self._workers))
        groups = (self._pieces[part] for part in slices(len(self._pieces), step))
        return (partial(_read_parts, Path.cwd(), group) for group in groups)

    def note(self, findings: Findings) -> None:
        """What the next portion's task has found."""
        self._findings.extend(findings)

    def finish(self) -> None:
        if self._pieces and isinstance(self._texts, Documents):
            self._texts.finish_pass(self._findings)


def _read_parts(folder: Path, parts: list[Part], findings: Findings) -> Iterator[Batch]:
    try:
        with chdir(folder) if folder.is_dir() else nullcontext():  # Their names may be relative.
            for part in parts:
                yield from part.batches(findings)
    except FileNotFoundError as error:
        raise InputError(
            f"a node does not see {error.filename}; put the files where all nodes can read them"
        ) from None


def _sent(texts: Texts) -> Iterator[Portion]:
    """They start small, so that a short text has several too."""
    group: list[Batch] = []
    size = total = 0
    for batch in batches(texts):
        group.append(batch)
        size, total = size + batch.size, total + batch.size
        if size >= min(total // 4, _MOST_BYTES):
            yield partial(_given, group)
            group, size = [], 0
    yield partial(_given, group)


def _given(group: list[Batch], _: Findings) -> list[Batch]:
    return group


def _read_block(reference: Any, _: Findings) -> Iterable[Batch]:
    return batches(block_column(reference))
