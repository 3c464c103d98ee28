"""A user's own function from a sentence to its tokens, such as jieba's or SentencePiece's."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.text.scans import Scan, given_tokens, scan_words
from ngramkit.text.vocabulary import Words

Splitter = Callable[[str], Iterable[str]]

_PREFIX = "function "
_one_at_a_time = threading.RLock()  # Many segmenters are not safe on several threads.


def scan_with(splitter: Splitter, batch: Batch, split_sentences: bool | str) -> Scan:
    """Find the sentences as usual, or take the lines, and let the splitter find their tokens."""
    if split_sentences == "lines":
        lines = [text.split("\n") for text in batch.strings()]
        sentences = [line.removesuffix("\r") for own in lines for line in own]
        text_ends = np.cumsum([*map(len, lines)], dtype=np.uint32)
    else:
        outer = scan_words(batch, True, bool(split_sentences))
        text, starts, ends = outer.words
        bounds = np.concatenate(([0], outer.sentence_ends))
        sentences = Words(text, starts[bounds[:-1]], ends[bounds[1:] - 1]).strings()
        text_ends = outer.text_ends.copy()
    with _one_at_a_time:
        lists = [_tokens(splitter(sentence)) for sentence in sentences]
    counts = np.fromiter(map(len, lists), np.int64, len(lists))
    tokens = Batch.of_strings([token for own in lists for token in own], counts)
    scan = given_tokens(tokens, keep_empty=split_sentences == "lines")
    return replace(scan, text_ends=np.insert(scan.text_ends, 0, 0)[text_ends])


def _tokens(result: Iterable[str]) -> list[str]:
    """With any white space in them made plain."""
    tokens = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else None
    try:
        joined = "".join(tokens)  # type: ignore[arg-type]
    except TypeError:
        raise InputError(
            f"the splitter must return a list of strings, not {tokens or result!r:.40}"
        ) from None
    assert tokens is not None
    return tokens if joined.split() == [joined] else [" ".join(token.split()) for token in tokens]


class SplitterName(str):
    """A splitter among a tokenizer's settings. A file keeps the name; a pickle, the function."""

    function: Splitter

    @classmethod
    def of(cls, splitter: Splitter) -> "SplitterName":
        name = cls(_PREFIX + getattr(splitter, "__name__", type(splitter).__name__))
        name.function = splitter
        return name


def splitter_named(name: str) -> Splitter | str:
    """The reverse of `SplitterName.of`. It imports nothing, since a file must not run code."""
    if isinstance(name, SplitterName):
        return name.function
    return _Absent(name.removeprefix(_PREFIX)) if str(name).startswith(_PREFIX) else name


@dataclass(frozen=True)
class _Absent:
    __name__: str

    def __call__(self, text: str) -> NoReturn:
        raise InputError(
            f"the text was split by the function {self.__name__}, which a file cannot hold; "
            "name it with --splitter (in Python, load(path, tokenizer=...))"
        )
