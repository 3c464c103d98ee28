"""Sort texts into the user's topics: each word of a term must be like a word of the text."""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ngramkit.counting.windows import Orders
from ngramkit.errors import InputError
from ngramkit.features.learning import learn
from ngramkit.features.matrices import sparse_matrix
from ngramkit.features.rows import counted
from ngramkit.matching.distinct import Side
from ngramkit.matching.vectors import analyzer
from ngramkit.reading.texts import batches, word_list
from ngramkit.runtime.arrays import I64, U32
from ngramkit.runtime.threads import map_ordered, slices
from ngramkit.text.corpus import encode
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import STOP

OTHER = "other"

_LEAST_SIMILARITY = 0.8  # "selection" and "election" have 0.73.
_PAIRS_AT_ONCE = 1 << 24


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
    tokenizer = tokenizer or Tokenizer(stem=True, symbols=True)
    corpus = encode([*terms["term"], *texts], tokenizer, threads=threads)
    ends = corpus.text_ends[: len(terms)]
    wanted = _words_of(corpus.tokens[: ends[-1]], ends).rename({"text": "place", "word": "wanted"})
    wanted = wanted.with_columns(needed=pl.len().over("place"))
    least = _LEAST_SIMILARITY if least is None else least
    words = corpus.vocabulary.strings()
    alike = pl.concat(_alike(words, wanted["wanted"].unique(), n or 3, least, threads))
    alike = alike.join(wanted, "wanted")

    def fitting(part: tuple[U32, I64]) -> tuple[int, pl.DataFrame]:
        hits = _words_of(*part).join(alike, "word")
        by_word = hits.group_by("text", "place", "wanted", "needed").agg(pl.max("similarity"))
        by_term = by_word.group_by("text", "place", "needed").agg(pl.min("similarity"), pl.len())
        whole = by_term.filter(pl.col("len") == pl.col("needed")).join(terms, "place")
        rank = "similarity", "needed", pl.col("term").str.len_chars(), -pl.col("place").cast(int)
        best = whole.sort(rank, descending=True).unique(
            ["text", "right"], keep="first", maintain_order=True
        )
        return len(part[1]), best.filter(pl.int_range(pl.len()).over("text") < k)

    frames, first = [], -len(terms)
    most_hits = np.bincount(alike["word"], minlength=1).max() + 1
    for count, frame in map_ordered(fitting, corpus.parts(_PAIRS_AT_ONCE // most_hits), threads):
        frames.append(frame.with_columns(pl.col("text").cast(int) + first))
        first += count
    rows = pl.DataFrame(
        {
            "left": pl.Series(side.shown, dtype=pl.String),
            "text": side.numbers,
            "left_index": np.arange(len(side.numbers)),
        }
    )
    joined = rows.join(pl.concat(frames), "text", "left", maintain_order="left_right")
    filled = pl.col("right").fill_null(OTHER), pl.col("similarity").fill_null(0)
    return joined.select("left", *filled, "left_index", "term")


def _words_of(tokens: U32, text_ends: I64) -> pl.DataFrame:
    texts = np.repeat(np.arange(len(text_ends), dtype=np.uint32), np.diff(text_ends, prepend=0))
    return pl.DataFrame({"text": texts, "word": tokens}).filter(pl.col("word") != STOP).unique()


def _alike(
    words: list[str], wanted: pl.Series, n: Orders, least: float, threads: int | None
) -> Iterator[pl.DataFrame]:
    """The pairs of a word and a wanted one, by Dice's coefficient of their character n-grams."""
    (columns, _), parts = learn(analyzer(n, None), counted, batches(words), threads)
    held = sparse_matrix(parts, columns.size, csr_array, np.int32, True, None, threads)
    ids, sizes = wanted.to_numpy(), np.diff(held.indptr)
    by_column = held[ids].T.tocsr()
    for part in slices(len(words), _PAIRS_AT_ONCE // (len(ids) + 1) + 1):
        shared = (held[part] @ by_column).tocoo()
        word, other = (shared.row + part.start).astype(np.uint32), ids[shared.col]
        dice = 2 * shared.data / (sizes[word] + sizes[other])
        yield pl.DataFrame({"word": word, "wanted": other, "similarity": dice}).filter(
            dice >= least
        )


def _terms(given: Iterable[str]) -> list[str]:
    terms = re.split("[,;\n]", given) if isinstance(given, str) else word_list(given, "a topic")
    return [term.strip() for term in terms if term.strip()]
