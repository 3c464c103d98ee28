"""Time every job on odd kinds of text, at one size and at ten times that, to find what stands out.

Each cell has the seconds a megabyte at the larger size, and how many times as long that took.
"""

import argparse
import random
import sysconfig
import time
import warnings
from collections.abc import Callable
from functools import cache
from itertools import count, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import ngramkit as nk
from corpora import prepare
from ngramkit.sklearn import TfidfVectorizer

Texts = list[str]


def _raw(name: str) -> Texts:
    return prepare(name).raw.read_text("utf-8").splitlines()


def _code() -> Texts:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("**/*.py"))[:900]
    return [part for file in files for part in file.read_text("latin-1").split("\n\n")]


def _distinct() -> object:
    words = (f"{number * 2654435761 % 16**9:x}" for number in count())
    return (" ".join(next(words) for _ in range(12)) for _ in count())


KINDS: dict[str, Callable[[], object]] = {
    "English": lambda: _raw("linux-doc"),
    "Russian": lambda: _raw("russian"),
    "Chinese": lambda: _raw("chinese"),
    "code": _code,
    "short lines": lambda: " ".join(_raw("dictionary")[:200_000]).split(),
    "one line": lambda: _raw("dictionary"),
    "all equal": lambda: repeat("word " * 20),
    "all distinct": _distinct,
}


@cache
def sample(kind: str, size: int) -> Texts:
    texts, total = [], 0
    for text in KINDS[kind]():
        texts.append(text)
        if (total := total + len(text.encode()) + 1) >= size:
            break
    return [" ".join(texts)] if kind == "one line" else texts


@cache
def _model() -> nk.LanguageModel:
    return nk.LanguageModel.train(sample("English", 3_000_000), 3)


@cache
def _classifier() -> nk.Classifier:
    texts = sample("English", 300_000)
    return nk.Classifier().fit(texts, _labels(texts))


def _labels(texts: Texts) -> list[int]:
    return random.Random(0).choices(range(3), k=len(texts))


def _through_arpa(texts: Texts) -> object:
    with TemporaryDirectory() as folder:
        nk.LanguageModel.train(texts).to_arpa(Path(folder, "model.arpa"))
        return nk.load(Path(folder, "model.arpa")).order


# name: (megabytes at the larger size, the job)
JOBS: dict[str, tuple[float, Callable[[Texts], object]]] = {
    "tokenize": (3, lambda texts: list(map(nk.Tokenizer(), texts))),
    "ngrams": (3, lambda texts: [nk.ngrams(text, 2) for text in texts]),
    "count, top": (3, lambda texts: nk.count(texts, (1, 3)).top(20)),
    "by label": (3, lambda texts: nk.count(texts, (1, 3), by=_labels(texts)).top(20)),
    "stems": (3, lambda texts: nk.count(texts, tokenizer=nk.Tokenizer(stem=True))),
    "characters": (3, lambda texts: nk.count(texts, 3, tokenizer=nk.Tokenizer(unit="characters"))),
    "train": (3, nk.LanguageModel.train),
    "on disk": (3, lambda texts: nk.LanguageModel.train(texts, memory="30M")),
    "ARPA": (3, _through_arpa),
    "prune": (3, lambda texts: nk.LanguageModel.train(texts).prune(1e-7)),
    "score_batch": (3, lambda texts: _model().score_batch(texts)),
    "score": (3, lambda texts: list(map(_model().score, texts))),
    "TF-IDF": (3, lambda texts: TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)),
    "keywords": (3, nk.keywords),
    "phrases": (3, lambda texts: nk.Phrases().fit(texts).transform(texts)),
    "predict": (3, lambda texts: _classifier().predict(texts)),
    "fit": (1, lambda texts: nk.Classifier().fit(texts, _labels(texts))),
    "spell": (1, lambda texts: nk.Speller().correct_batch(texts)),
    "sentiment": (0.3, nk.sentiment),
    "match": (1, lambda texts: nk.match(texts[::2], texts[1::2] or texts)),
    "group": (1, nk.group),
    "topics": (0.5, nk.topics),
    "analyze": (0.5, lambda texts: nk.analyze(texts, labels=_labels(texts)).to_html()),
}


def _seconds(job: Callable[[Texts], object], texts: Texts) -> float:
    start = time.perf_counter()
    job(texts)
    return time.perf_counter() - start


def _cell(job: Callable[[Texts], object], kind: str, megabytes: float) -> str:
    try:
        small, large = (_seconds(job, sample(kind, int(megabytes * unit))) for unit in (1e5, 1e6))
    except nk.InputError:
        return "refused"
    return f"{large / megabytes:.2g} ({large / small:.0f}×)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--scale", type=float, default=1, help="of all sizes")
    chosen = parser.parse_args()
    warnings.simplefilter("ignore", nk.DataWarning)
    print(
        f"| Job | one text, ms | {' | '.join(chosen.kinds)} |\n"
        + "|---" * (len(chosen.kinds) + 2)
        + "|"
    )
    for name in chosen.jobs:
        megabytes, job = JOBS[name]
        job(sample("English", 20_000))
        try:
            one = f"{1000 * min(_seconds(job, ['The quick fox ran home.']) for _ in range(3)):.2g}"
        except nk.InputError:
            one = "refused"
        print(f"| {name} | {one} |", end="", flush=True)
        for kind in chosen.kinds:
            print(f" {_cell(job, kind, megabytes * chosen.scale)} |", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
