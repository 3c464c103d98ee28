"""Vectorizers beside scikit-learn, and classifiers beside fastText."""

import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction import text as theirs
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import ngramkit as nk
from jobs import PUBLIC_DATA, QUICK_ROUNDS, SLOW_ROUNDS, Bench
from labelled_data import TARGETS, folds, labelled
from measure import Row, at_least, peak_megabytes, race, within
from ngramkit import sklearn as ours

_SETTINGS = {
    "word (1,1)": ({}, 10),
    "word (1,2)": ({"ngram_range": (1, 2)}, 15),
    "`char_wb` (2,5)": ({"analyzer": "char_wb", "ngram_range": (2, 5)}, 15),
}
_FIT = """\
import sys
from {} import TfidfVectorizer
texts = [line[:-1] for line in open(sys.argv[1], encoding="utf-8")]
TfidfVectorizer(**{!r}).fit_transform(texts[: int(sys.argv[2])])
"""


def vectorize(bench: Bench) -> Iterator[Row]:
    texts = list(nk.read(bench.corpus.raw, format="lines"))
    short = [" ".join(texts[len(texts) // 2].split()[:8])]
    for name, (settings, target) in _SETTINGS.items():
        own, peer = ours.TfidfVectorizer(**settings), theirs.TfidfVectorizer(**settings)
        difference = own.fit_transform(texts[:5000]) - peer.fit_transform(texts[:5000])
        np.testing.assert_array_less(abs(difference).max(), 1e-12)
        rounds = SLOW_ROUNDS if bench.corpus.raw.stat().st_size > 1e7 else 5
        for method in "fit_transform", "transform":
            ran = (partial(getattr(one, method), texts) for one in (own, peer))
            job = f"`{method}`, {name}"
            yield race(job, next(ran), "scikit-learn", next(ran), target=target, rounds=rounds)
        often = (partial(_thousand_times, one.transform, short) for one in (own, peer))
        job = "one short text, 1,000 times"
        yield race(job, next(often), "scikit-learn", next(often), target=1, rounds=5)

        def peak(module: str, count: int, settings: dict = settings) -> float:
            script = _FIT.format(module, settings)
            return peak_megabytes(sys.executable, "-c", script, bench.corpus.raw, count)

        modules = ours.__name__, theirs.__name__
        whole, idle = ([peak(module, count) for module in modules] for count in (len(texts), 100))
        added = np.subtract(whole, idle)
        yield within("the memory that it adds", added[0], added[1] / 2, "MB", f"{added[1]:,.0f} MB")
        yield within("that of the process", whole[0], whole[1] / 2, "MB", f"{whole[1]:,.0f} MB")


def _thousand_times(function, argument) -> None:
    for _ in range(1000):
        function(argument)


class FastText:
    """With bigrams and 25 epochs. Lowercasing, splitting and writing its file are not timed."""

    def __init__(self, texts: np.ndarray, labels: np.ndarray, folder: Path) -> None:
        self.path = folder / "fasttext.txt"
        order = np.random.default_rng(0).permutation(len(texts))
        lines = map("__label__{} {}\n".format, labels[order], self.prepared(texts[order]))
        self.path.write_text("".join(lines), "utf-8")

    @staticmethod
    def prepared(texts: np.ndarray) -> list[str]:
        return [" ".join(re.findall(r"\w+|[^\w\s]", text.lower())) for text in texts]

    def train(self):
        import fasttext

        settings = {"wordNgrams": 2, "epoch": 25, "lr": 0.5, "thread": 2, "verbose": 0}
        return fasttext.train_supervised(str(self.path), **settings)


def _public_sets(bench: Bench) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    if bench.corpus.name == "dictionary" and PUBLIC_DATA.is_dir():  # Once is enough.
        yield from ((name, *labelled(PUBLIC_DATA, name)) for name in TARGETS)


def classify(bench: Bench) -> Iterator[Row]:
    for name, texts, labels in _public_sets(bench):
        peer, listed = FastText(texts, labels, bench.folder), texts.tolist()
        predict = partial(peer.train().predict, peer.prepared(texts))
        for kind, characters, target in ("default", None, 1), ("words only", False, 4):
            own = nk.Classifier(characters=characters, threads=2)
            fit = partial(own.fit, listed, labels)
            yield race(
                f"train on {name}, {kind}", fit, "fastText", peer.train, target=target, rounds=5
            )
            job, ran = "predict its texts", partial(own.predict, listed)
            yield race(job, ran, "fastText", predict, target=target, rounds=QUICK_ROUNDS)


def accuracy(bench: Bench) -> Iterator[Row]:
    usual = make_pipeline(theirs.TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
    others = {
        "words only": nk.Classifier(characters=False),
        "`bayes`": nk.Classifier("bayes"),
        "`language-model`": nk.Classifier("language-model"),
        "TF-IDF and `LinearSVC`": usual,
    }
    for name, texts, labels in _public_sets(bench):
        splits = folds(name, labels)
        score = partial(cross_val_score, X=texts, y=labels, cv=splits)
        right = []
        for train, test in splits:
            peer = FastText(texts[train], labels[train], bench.folder)
            said = np.ravel(peer.train().predict(peer.prepared(texts[test]))[0])
            right.append(np.mean(said == np.char.add("__label__", labels[test])))
        yield at_least(
            name, score(nk.Classifier()).mean(), TARGETS[name], f"{fmean(right):.2%}, fastText"
        )
        yield from (at_least(kind, score(one).mean(), None) for kind, one in others.items())


def polarity(bench: Bench) -> Iterator[Row]:
    for name, texts, labels in _public_sets(bench):
        if name in ("PhraseBank", "MR"):
            said = nk.sentiment(texts)["sentiment"].str.head(3).to_numpy()
            right = said == [label.rpartition(".")[2][:3] for label in labels]
            baseline = np.unique(labels, return_counts=True)[1].max() / len(labels)
            yield at_least(
                f"`sentiment` on {name}", right.mean(), None, f"{baseline:.2%}, majority"
            )
            yield at_least("where it is not neutral", right[said != "neu"].mean(), None)


JOBS = {job.__name__: job for job in (vectorize, classify, accuracy, polarity)}
