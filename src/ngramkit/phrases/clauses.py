"""No phrase crosses a comma or a bracket, even where the tokenizer drops those."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ngramkit.reading.batch import Batch
from ngramkit.text.corpus import Corpus, encode_batches
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or

_MARKS = b',;:()[]{}"|'
_TO_LINE_ENDS = bytes.maketrans(_MARKS, b"\n" * len(_MARKS))
_WIDE_MARKS = [mark.encode() for mark in "“”„«»—،，、；：（）"]


def encode_clauses(
    parts: Iterable[Batch], tokenizer: Tokenizer | None, threads: int | None
) -> Corpus:
    """The usual tokens, with each clause as a sentence."""
    parts = map(_broken, parts) if drops_marks(tokenizer_or(Tokenizer(), tokenizer)) else parts
    return encode_batches(parts, tokenizer, False, threads)


def drops_marks(tokenizer: Tokenizer) -> bool:
    return tokenizer.split == "words" and tokenizer.unit == "words" and not tokenizer.punctuation


def _broken(batch: Batch) -> Batch:
    if batch.token_counts is not None:
        return batch
    text = batch.data.tobytes().translate(_TO_LINE_ENDS)
    for mark in () if text.isascii() else _WIDE_MARKS:
        text = text.replace(mark, b"\n" * len(mark))
    old, new = batch.data, np.frombuffer(text, np.uint8).copy()
    commas = np.flatnonzero(old[: batch.size] == ord(","))
    new[commas[(old[commas - 1] - ord("0") < 10) & (old[commas + 1] - ord("0") < 10)]] = ord(",")
    new.flags.writeable = False
    return replace(batch, data=new)
