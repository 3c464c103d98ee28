"""Sort texts into the user's topics, by how much of a topic's term they hold."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ngramkit.counting.windows import Orders
from ngramkit.errors import InputError
from ngramkit.features.learning import learn
from ngramkit.features.matrices import sparse_matrix
from ngramkit.features.rows import Rows, counted, reader
from ngramkit.matching.distinct import Side
from ngramkit.matching.vectors import analyzer
from ngramkit.reading.batch import Batch
from ngramkit.reading.texts import batches, word_list
from ngramkit.runtime.threads import map_ordered
from ngramkit.text.tokenizer import Tokenizer

OTHER = "other"

_LEAST_SHARE = 0.8
_TEXT_BYTES_TIMES_TERMS = 1 << 26  # in a batch, which bounds the pairs that it can have


def sort_into(
    topics: Mapping[str, Iterable[str]],
    side: Side,
    texts: list[str],
    k: int,
    least: float | None,
    n: Orders | None,
    tokenizer: Tokenizer | None,
    threads: int | None,
) -> pl.DataFrame:
    """Left, right (the topic), similarity, left_index and term. The longer term wins a tie."""
    listed = [(str(topic), term) for topic, own in topics.items() for term in _terms(own)]
    if not listed:
        raise InputError("the topics have no terms; give each a few, as in {'shoes': ['boots']}")
    terms = pl.DataFrame(listed, ["right", "term"], orient="row").with_row_index("place")
    own = analyzer(n or 3, tokenizer or Tokenizer(stem=True, symbols=True))
    (columns, _), parts = learn(own, counted, batches(terms["term"].to_list()), threads)

    def held(parts: list[Rows]) -> csr_array:
        return sparse_matrix(parts, columns.size, csr_array, np.int32, True, None, 1)

    by_column, read = held(parts).T.tocsr(), reader(columns, own, counted)
    sizes = np.bincount(by_column.indices, minlength=len(terms))

    def fitting(batch: Batch) -> tuple[int, pl.DataFrame]:
        shared = (held([read(batch)]) @ by_column).tocoo()
        shares = shared.data / sizes[shared.col]
        found = {"text": shared.row.astype(np.int64), "place": shared.col, "similarity": shares}
        frame = pl.DataFrame(found | {"size": sizes[shared.col]}).cast({"place": pl.UInt32})
        return len(batch), frame.filter(shares >= (_LEAST_SHARE if least is None else least))

    frames, first = [], 0
    size = min(max(_TEXT_BYTES_TIMES_TERMS // len(terms), 1 << 8), 1 << 18)
    for count, frame in map_ordered(fitting, batches(texts, size), threads):
        ranked = frame.join(terms, "place").sort(
            "similarity", "size", "place", descending=[True, True, False]
        )
        best = ranked.unique(["text", "right"], keep="first", maintain_order=True)
        frames.append(
            best.filter(pl.int_range(pl.len()).over("text") < k).with_columns(
                pl.col("text") + first
            )
        )
        first += count
    rows = pl.DataFrame(
        {"left": side.shown, "text": side.numbers, "left_index": np.arange(len(side.numbers))}
    )
    joined = rows.join(pl.concat(frames), "text", "left", maintain_order="left_right")
    filled = pl.col("right").fill_null(OTHER), pl.col("similarity").fill_null(0)
    return joined.select("left", *filled, "left_index", "term")


def _terms(given: Iterable[str]) -> list[str]:
    terms = re.split("[,;\n]", given) if isinstance(given, str) else word_list(given, "a topic")
    return [term.strip() for term in terms if term.strip()]
