"""Everything that may be passed as `texts`, streamed as batches."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain, islice
from typing import Any

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import BATCH_BYTES, Batch
from ngramkit.reading.columns import column_batches, is_missing, text_column, values_of
from ngramkit.reading.datasets import block_column, block_references, is_ray_dataset
from ngramkit.reading.documents import Documents, read
from ngramkit.runtime.progress import progress

Text = str | Sequence[str]  # raw, or a list of tokens
Texts = Iterable[Text | None] | os.PathLike[str]

_TOKEN_LISTS = (list, tuple, np.ndarray)
_MIXED = "texts mixes strings and token lists: pass one kind"
_BYTES_PER_TOKEN = 6
_MAX_DRAW = 512  # texts taken from an iterator before their size is looked at


def batches(texts: Texts, size: int = BATCH_BYTES) -> Iterator[Batch]:
    """Batches of about `size` bytes. Missing values become empty texts."""
    if isinstance(texts, os.PathLike):
        texts = read(texts)
    if isinstance(texts, Documents):
        yield from texts.batches()
        return
    if is_ray_dataset(texts):
        for reference in block_references(texts):
            yield from batches(block_column(reference), size)
        return
    if isinstance(texts, str | bytes):
        raise TypeError(
            "expected several texts, not one string: pass [text], or Path(name) for a file"
        )
    column = text_column(texts)
    found = _python_batches(texts, size) if column is None else column_batches(column, size)
    with progress("reading", len(texts) if isinstance(texts, Sized) else None, " texts") as advance:
        for batch in found:
            yield batch
            advance(len(batch))


def word_list(words: Iterable[str], argument: str) -> list[str]:
    listed: list[Any] = (
        [words]
        if isinstance(words, os.PathLike)
        else list(words if isinstance(words, Mapping) else values_of(words))
    )
    if isinstance(words, str) or not all(isinstance(word, str) for word in listed):
        raise TypeError(f"{argument} takes a list of words, each a str")
    return listed


def _python_batches(texts: Iterable[Any], size: int) -> Iterator[Batch]:
    seen, kinds = 0, set()
    for group in groups(values_of(texts), size):
        batch = batch_of(group, seen)
        if batch.token_counts is not None or batch.size > len(batch):
            kinds.add(batch.token_counts is None)
        if len(kinds) > 1:
            raise TypeError(_MIXED)
        yield batch
        seen += len(group)


def groups(texts: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """Lists of texts, each enough for a batch."""
    if type(texts) is list and len(texts) == 1:
        yield texts
        return
    if not isinstance(texts, list | tuple):  # A generator may fill one list again and again.
        texts = (text[:] if type(text) is list else text for text in texts)
    texts = iter(texts)
    group: list[Any] = []
    filled, draw = 0, 1
    while drawn := list(islice(texts, draw)):
        try:
            lengths = list(map(len, drawn))
        except TypeError:
            lengths = [len(text) if hasattr(text, "__len__") else 0 for text in drawn]
        scale = _BYTES_PER_TOKEN if isinstance(drawn[0], _TOKEN_LISTS) else 1
        total = (sum(lengths) + len(drawn)) * scale
        draw = max(1, min(2 * draw, _MAX_DRAW, size * len(drawn) // (4 * total)))
        if total <= size:
            pieces = [(drawn, total)]
        else:
            pieces = [([text], n * scale + 1) for text, n in zip(drawn, lengths, strict=True)]
        for piece, piece_size in pieces:
            group += piece
            filled += piece_size
            if filled >= size:
                yield group
                group, filled = [], 0
    if group:
        yield group


def batch_of(texts: list[Any], seen: int, errors: str = "strict") -> Batch:
    """`seen` texts came before, for an error to count from."""
    try:
        return Batch.of_strings(texts, errors=errors)
    except (TypeError, UnicodeEncodeError):
        pass
    kind = type(next((text for text in texts if not is_missing(text)), ""))
    try:
        if not issubclass(kind, _TOKEN_LISTS):
            return Batch.of_strings(["" if is_missing(one) else one for one in texts], None, errors)
        lists = [text for text in texts if type(text) is kind]
        if len(lists) < len(texts):
            lists = [() if is_missing(text) else text for text in texts]
        if all(issubclass(own, _TOKEN_LISTS) for own in set(map(type, lists))):
            counts = np.fromiter(map(len, lists), np.int64, len(lists))
            return Batch.of_strings(list(chain.from_iterable(lists)), counts, errors)
    except (TypeError, UnicodeEncodeError):
        pass
    raise _fault(texts, seen)


def _fault(texts: list[Any], seen: int) -> Exception:
    for number, text in enumerate(texts, seen):
        if is_missing(text):
            continue
        for string in text if isinstance(text, _TOKEN_LISTS) else [text]:
            if isinstance(string, os.PathLike):
                return TypeError(f"texts[{number}] is a path: for several files, pass read(*paths)")
            if not isinstance(string, str):
                return TypeError(f"texts[{number}]: expected str, not {type(string).__name__}")
            try:
                string.encode()
            except UnicodeEncodeError as error:
                return InputError(
                    f"texts[{number}] holds half a surrogate pair at position {error.start}; "
                    "decode its source with the right encoding"
                )
    return TypeError(_MIXED)
