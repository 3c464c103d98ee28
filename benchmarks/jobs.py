"""Each job, and its peer at the peer's best. A job checks that both give the same answer."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import kenlm
import numpy as np
import polars as pl

import ngramkit as nk
from corpora import Corpus, million_rows
from measure import Row, overhead, peak_megabytes, race, run, seconds, within
from ngramkit.text.corpus import encode

KENLM = Path(__file__).resolve().parent.parent / "build" / "kenlm" / "bin"
NGRAMKIT = Path(sys.executable).with_name("ngramkit")

USUAL_SCRIPT = sys.executable, Path(__file__).with_name("usual_script.py")
PUBLIC_DATA = Path(os.environ.get("NGRAMKIT_DATA", Path(__file__).parents[2] / "shared" / "data"))

SLOW_ROUNDS, QUICK_ROUNDS = 3, 11
_TOKENIZERS = {"treebank": "`word_tokenize`", "regex": "`RegexpTokenizer`"}


class Bench:
    """A corpus, and the files that the jobs make of it."""

    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self.corpus, self.folder = corpus, folder
        self.ours, self.arpa, self.binary = (folder / f"lm.{end}" for end in ("ngk", "arpa", "bin"))

    def training(self, output: Path) -> list[object]:
        return [NGRAMKIT, "lm", "train", self.corpus.train, "-n", 5, "--pretokenized", "-o", output]

    def lmplz(self) -> None:
        files = "-T", self.folder, "--text", self.corpus.train, "--arpa", self.arpa
        run(KENLM / "lmplz", "-o", 5, "-S", "1G", *files)

    def lmplz_and_build_binary(self) -> None:
        self.lmplz()
        run(KENLM / "build_binary", self.arpa, self.binary)

    @cached_property
    def models(self) -> tuple[nk.LanguageModel, kenlm.Model]:
        if not self.binary.exists():
            self.lmplz_and_build_binary()
            run(*self.training(self.ours))
        return nk.load(self.ours), kenlm.Model(str(self.binary))


def train(bench: Bench) -> Iterator[Row]:
    command = bench.training(bench.ours)
    yield race(
        "train a 5-gram model, whole process",
        lambda: run(*command),
        "`lmplz` + `build_binary`",
        bench.lmplz_and_build_binary,
        target=5,
        rounds=SLOW_ROUNDS,
    )
    yield within("its peak memory", peak_megabytes(*command), 900, "MB")
    ours, theirs = (file.stat().st_size / 1e6 for file in (bench.ours, bench.binary))
    yield within("its file", ours, theirs, "MB", f"{theirs:.3g} MB, probing")


def arpa(bench: Bench) -> Iterator[Row]:
    command = bench.training(bench.folder / "ours.arpa")
    job = "train to ARPA, whole process"
    yield race(job, lambda: run(*command), "`lmplz`", bench.lmplz, target=2, rounds=SLOW_ROUNDS)
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    yield race(
        "load lmplz's ARPA file",
        lambda: nk.load(bench.arpa),
        "`kenlm.Model`",
        lambda: kenlm.Model(str(bench.arpa), quiet),
        target=2,
        rounds=SLOW_ROUNDS,
    )


def score(bench: Bench) -> Iterator[Row]:
    ours, theirs = bench.models
    lines = list(nk.read(bench.corpus.test))
    peer = "a `kenlm.Model.score` loop", lambda: list(map(theirs.score, lines))
    np.testing.assert_allclose(ours.score_batch(lines), peer[1](), rtol=1e-3)
    rounds = QUICK_ROUNDS
    yield race("`score_batch`", lambda: ours.score_batch(lines), *peer, target=4, rounds=rounds)
    yield race(
        "a `score` loop", lambda: list(map(ours.score, lines)), *peer, target=1, rounds=rounds
    )


def polars_trigrams(path: Path) -> pl.DataFrame:
    """Words to integer codes, three codes to one key, and the streaming engine.

    Grouping by strings, a single query, and the in-memory engine each take longer.
    """
    options = {"separator": "\n", "quote_char": None, "schema": {"line": pl.String}}
    lines = pl.scan_csv(path, has_header=False, **options).with_row_index("row")
    words = lines.select("row", word=pl.col("line").str.split(" ")).explode("word")
    codes = words.with_columns(pl.col("word").cast(pl.Categorical).to_physical())
    word, row = pl.col("word").cast(pl.UInt64), pl.col("row")
    key = word * 2**42 + word.shift(-1) * 2**21 + word.shift(-2)
    keys = codes.collect(engine="streaming").lazy().select(key=key, whole=row == row.shift(-2))
    return keys.filter("whole").group_by("key").len().collect(engine="streaming")


def count(bench: Bench) -> Iterator[Row]:
    def ours() -> nk.NgramCounts:
        return nk.count(bench.corpus.train, n=3, tokenizer=nk.Tokenizer.pretokenized())

    peer = "Polars `group_by`", lambda: polars_trigrams(bench.corpus.train)
    np.testing.assert_equal(len(ours()), len(peer[1]()))
    yield race("count trigrams", ours, *peer, target=2, rounds=QUICK_ROUNDS)


def tokenize(bench: Bench) -> Iterator[Row]:
    def findall(collect: Callable[[Iterator[list[str]]], object]) -> object:
        with bench.corpus.raw.open(encoding="utf-8") as lines:
            return collect(map(re.compile(r"\w+").findall, map(str.lower, lines)))

    ours = partial(encode, bench.corpus.raw)
    # Much of the time to tokenize in Python goes into holding millions of strings.
    for peer, collect in ("keeping", list), ("discarding", partial(deque, maxlen=0)):
        rival = f"`re.findall`, {peer} the tokens", partial(findall, collect)
        yield race("raw text to ids", ours, *rival, target=10, rounds=QUICK_ROUNDS)


def top_by_label(path: Path, *options: object) -> list[object]:
    return [NGRAMKIT, "count", path, "-n", "1-3", "--by", 1, *options]


def table(bench: Bench) -> Iterator[Row]:
    path = million_rows(bench.corpus)
    ours, job = top_by_label(path), "top 1- to 3-grams by label, a million rows"
    for tokenizer, name in _TOKENIZERS.items():
        script = partial(run, *USUAL_SCRIPT, tokenizer, path)
        peer, rounds = f"the usual script with {name}", SLOW_ROUNDS if tokenizer == "regex" else 1
        yield race(job, partial(run, *ours), peer, script, target=20, rounds=rounds)
    theirs = peak_megabytes(*USUAL_SCRIPT, "regex", path)
    yield within("its peak memory", peak_megabytes(*ours), theirs / 3, "MB", f"{theirs:,.0f} MB")


def cleaning(bench: Bench) -> Iterator[Row]:
    plain = partial(run, *top_by_label(million_rows(bench.corpus)))
    for options in "--stop-words en", "--stem", "--lemmas", "--stop-words en --stem --lemmas":
        cleaned = partial(plain, *options.split())
        yield overhead(f"the same with `{options}`", cleaned, plain, limit=0.5, rounds=5)


def phrasebank(bench: Bench) -> Iterator[Row]:
    path, chart = PUBLIC_DATA / "phrasebank" / "all-data.csv", bench.folder / "top.png"
    if bench.corpus.name != "dictionary" or not path.exists():  # Once is enough.
        return
    for job, options, more in ("", (), ()), (", with a chart", ("--plot", chart), (chart,)):
        ours = partial(run, *top_by_label(path, *options))
        for tokenizer, name in _TOKENIZERS.items():
            peer = (
                f"the usual script with {name}",
                partial(run, *USUAL_SCRIPT, tokenizer, path, *more),
            )
            yield race(f"`all-data.csv`{job}", ours, *peer, target=1, rounds=QUICK_ROUNDS)


def start(bench: Bench) -> Iterator[Row]:
    helping = median(seconds(lambda: run(NGRAMKIT, "--help")) for _ in range(QUICK_ROUNDS))
    yield within("`--help`", helping, 0.3, "s")
    with TemporaryDirectory() as empty:
        command = NGRAMKIT, "lm", "train", bench.corpus.raw, "-o", bench.folder / "first.arpa"
        first = seconds(lambda: run(*command, NUMBA_CACHE_DIR=empty))
    yield within("a first command, raw text to ARPA, with its compilation", first, 20, "s")


JOBS = {
    job.__name__: job
    for job in (train, arpa, score, count, tokenize, table, cleaning, phrasebank, start)
}
