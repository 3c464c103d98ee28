"""A hundred million tokens: the two real corpora, and then variations on their lines."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from corpora import FOLDER, SOURCES, prepare

TOKENS = 100_000_000
_REPLACED = 0.25  # of a variation's words: by a token drawn from the corpora
_COINED = 0.04  # of those: by a new word instead


def prepare_large() -> tuple[Path, Path]:
    """The corpus, and every tenth line of it."""
    whole, tenth = FOLDER / "large.txt", FOLDER / "large.tenth.txt"
    if not tenth.exists():
        with whole.open("wb") as file:
            for lines in _parts():
                _write(lines, file)
        _write(_lines(whole).gather_every(10), tenth)
    return whole, tenth


def _parts() -> Iterator[pl.Series]:
    real = pl.concat([_lines(prepare(name).train) for name in SOURCES])
    words = real.str.split(" ").to_frame("word").with_row_index("line").explode("word")
    yield real
    chance, left = np.random.default_rng(0), TOKENS - len(words)
    while left > 0:
        part = words.head(left)
        size, left = len(part), left - len(part)
        # Coined words follow Zipf's law, so the vocabulary goes on growing.
        coined = "x" + pl.Series(chance.zipf(1.15, size)).cast(str)
        drawn = words["word"].gather(chance.integers(len(words), size=size))
        others = coined.zip_with(pl.Series(chance.random(size) < _COINED), drawn)
        varied = others.zip_with(pl.Series(chance.random(size) < _REPLACED), part["word"])
        by_line = part.with_columns(word=varied).group_by("line", maintain_order=True)
        yield by_line.agg(pl.col("word").str.join(" "))["word"]


def _lines(path: Path) -> pl.Series:
    return pl.Series(path.read_text("utf-8").split("\n")[:-1])


def _write(lines: pl.Series, file: object) -> None:
    lines.to_frame().write_csv(file, include_header=False, quote_style="never")
