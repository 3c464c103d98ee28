"""Write ARPA as lmplz does: tabs between fields, and a back-off on every line below the top."""

import json
from typing import BinaryIO

import numpy as np

from ngramkit.counting.index import NgramIndex
from ngramkit.errors import InputError
from ngramkit.lm.decimals import MAX_DECIMAL_BYTES, write_decimal
from ngramkit.lm.tables import backoffs, log_probs
from ngramkit.reading.batch import copy_bytes
from ngramkit.runtime.arrays import F32, I64, U8, Out, Table, signed
from ngramkit.runtime.intrinsics import prefetch
from ngramkit.runtime.jit import kernel
from ngramkit.runtime.paging import drop_pages
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import TASK_SIZE, map_ordered, slices
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import Vocabulary

# Other readers skip a comment before \data\. Ours learns from it how to split text for the model.
TOKENIZER_COMMENT = "# ngramkit tokenizer: "
_ZERO = -99
_TASKS_PER_DROP = 16

_TAB, _NEWLINE, _SPACE = b"\t\n "
_LINE_BYTES = 2 * MAX_DECIMAL_BYTES + 32  # besides the words


def write_arpa(
    index: NgramIndex,
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
    stream: BinaryIO,
    threads: int | None,
) -> None:
    _refuse_white_space(vocabulary)
    words = vocabulary.batch()
    longest = int(np.diff(words.offsets).max())

    def lines(task: tuple[int, slice]) -> list[U8]:
        n, part = task
        slots = index.filled(n, part)
        rows, probs = index.rows(n, slots), log_probs(index, n)[slots]
        weights = backoffs(index, n)[slots] if n < index.order else probs[:0]
        for numbers in probs, weights:  # Other readers refuse -inf, and the kernel NaN too.
            numbers[~np.isfinite(numbers)] = _ZERO
        pieces = [np.frombuffer(b"\n\\%d-grams:\n" % n if part.start == 0 else b"", np.uint8)]
        done = 0
        while done < len(rows):
            out = np.empty((len(rows) - done) * (24 + 8 * n) + n * longest + _LINE_BYTES, np.uint8)
            done, size = _format(rows, done, probs, weights, words.data, words.offsets, out)
            pieces.append(out[:size])
        return pieces

    orders = range(1, index.order + 1)
    tasks = [(n, part) for n in orders for part in slices(index.slots(n) + 1, TASK_SIZE // 4)]
    header = "".join(f"ngram {n}={index.count(n)}\n" for n in orders)
    with progress("writing", len(tasks), " parts") as advance:
        if tokenizer != Tokenizer.pretokenized():
            stream.write(f"{TOKENIZER_COMMENT}{json.dumps(tokenizer.to_settings())}\n".encode())
        stream.write(f"\\data\\\n{header}".encode())
        for done, pieces in enumerate(map_ordered(lines, tasks, threads), 1):
            for piece in pieces:
                stream.write(piece.data)
            if done % _TASKS_PER_DROP == 0:
                drop_pages(*index.levels)
            advance(1)
        stream.write(b"\n\\end\\\n")


def _refuse_white_space(vocabulary: Vocabulary) -> None:
    words, separators = vocabulary.batch(), " \t\r\n\0"
    text = words.data[: words.size].tobytes()
    if sum(map(text.count, separators.encode())) > len(vocabulary):
        word = next(word for word in vocabulary.strings() if set(word) & set(separators))
        raise InputError(
            f"ARPA cannot hold the token {word!r}, which has white space in it; use save() instead"
        )


@kernel
def _format(
    rows: Table, first: int, probs: F32, weights: F32, words: U8, offsets: I64, out: Out[U8]
) -> tuple[int, int]:
    """Write lines from row `first` until `out` is full. Return the next row and the size."""
    at = signed(0)
    for row in range(first, len(rows)):
        line = at
        for column in range(rows.shape[1]):
            prefetch(offsets, rows[min(row + 16, len(rows) - 1), column])
            prefetch(words, offsets[rows[min(row + 8, len(rows) - 1), column]])
        for field in range(2 if len(weights) else 1):
            if at + _LINE_BYTES > len(out):
                return row, line
            at = write_decimal(out, at, weights[row] if field else probs[row]) + 1
            out[at - 1] = _TAB
            for column in range(0 if field else rows.shape[1]):
                token = signed(rows[row, column])
                start, end = offsets[token], offsets[token + 1]
                if at + end - start + 16 > len(out):
                    return row, line
                at = copy_bytes(words, start, end, out, at)
                out[at - 1] = _SPACE
            out[at - 1] = _TAB
        out[at - 1] = _NEWLINE
    return len(rows), at
