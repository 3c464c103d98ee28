"""Phrases and topics beside gensim, and matching beside string_grouper."""

import sys
from collections.abc import Iterator
from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd
from gensim import corpora, matutils, models, parsing, utils
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

import ngramkit as nk
from jobs import NGRAMKIT, PUBLIC_DATA, SLOW_ROUNDS, Bench
from labelled_data import labelled
from matching_data import PAIRS, public_pair, share_right, short_texts
from measure import Row, at_least, peak_megabytes, race, run, seconds, within

_GENSIM = """\
import sys
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence
phrases = Phrases(LineSentence(sys.argv[1])).freeze()
with open(sys.argv[2], "w", encoding="utf-8") as out:
    out.writelines(" ".join(phrases[tokens]) + "\\n" for tokens in LineSentence(sys.argv[1]))
"""


def phrases(bench: Bench) -> Iterator[Row]:
    source, own, theirs = bench.corpus.train, bench.folder / "own.txt", bench.folder / "theirs.txt"
    script = partial(run, sys.executable, "-c", _GENSIM, source, theirs)
    command = partial(run, NGRAMKIT, "phrases", source, "--pretokenized", "--join", "-o", own)
    options = "--scoring", "gensim", "--max-words", 2, "--connectors", ""
    for name, ours in ("our defaults", command), ("gensim's settings", partial(command, *options)):
        yield race(f"file to file, {name}", ours, "gensim", script, target=10, rounds=SLOW_ROUNDS)
    lines = zip(*(file.read_bytes().splitlines() for file in (own, theirs)), strict=True)
    yield at_least("lines as gensim's", fmean(ours == peers for ours, peers in lines), None)

    lists = [line.split() for line in nk.read(source)]

    def by_gensim() -> list[list[str]]:
        return list(map(models.Phrases(lists).freeze().__getitem__, lists))

    alike = nk.Phrases(scoring="gensim", max_words=2, connector_words=())
    for name, finder in ("our defaults", nk.Phrases()), ("gensim's settings", alike):
        yield race(
            f"`fit` and `transform` of token lists, {name}",
            lambda finder=finder: finder.fit(lists).transform(lists),
            "gensim",
            by_gensim,
            target=5,
            rounds=SLOW_ROUNDS,
        )


def matching(bench: Bench) -> Iterator[Row]:
    from string_grouper import match_strings

    left, right = short_texts(bench.corpus.raw, 50_000)
    for k, least in (20, 0.8), (1, 0):
        settings = {"max_n_matches": k, "min_similarity": least or 0.01, "number_of_processes": 2}
        peer = partial(match_strings, pd.Series(left), pd.Series(right), **settings)
        ours = partial(nk.match, left, right, k, min_similarity=least)
        job = f"50,000 against 50,000, the best {k} from {least} on"
        yield race(job, ours, "string_grouper", peer, target=3, rounds=5)

    files = bench.folder / "left.txt", bench.folder / "right.txt"
    for file, texts in zip(files, short_texts(bench.corpus.raw, 500_000), strict=True):
        file.write_text("\n".join(texts), "utf-8")
    command, peaks = (NGRAMKIT, "match", *files, "-o", bench.folder / "pairs.csv"), []
    took = seconds(lambda: peaks.append(peak_megabytes(*command)))
    yield within(f"500,000 against 500,000, whole process, {took:.3g} s", peaks[0], 2000, "MB")

    for name in PAIRS if bench.corpus.name == "dictionary" and PUBLIC_DATA.is_dir() else ():
        left, right, truth = public_pair(PUBLIC_DATA, name)
        for once, least in (False, PAIRS[name][1]), (True, 0.94):
            found = nk.match(left, right, one_to_one=once).select("left", "right").rows()
            yield at_least(name + ", one to one" * once, share_right(found, truth), least)


def topics(bench: Bench) -> Iterator[Row]:
    if bench.corpus.name != "dictionary" or not PUBLIC_DATA.is_dir():  # Once is enough.
        return
    texts, labels = labelled(PUBLIC_DATA, "AG News")

    def plain_nmf(seed: int) -> np.ndarray:
        weights = TfidfVectorizer(stop_words="english", min_df=2, max_df=0.95).fit_transform(texts)
        return NMF(4, random_state=seed).fit_transform(weights)

    def gensim_lda(seed: int) -> np.ndarray:
        lists = [utils.simple_preprocess(text) for text in texts]
        lists = [
            [word for word in own if word not in parsing.preprocessing.STOPWORDS] for own in lists
        ]
        words = corpora.Dictionary(lists)
        words.filter_extremes()
        bags = [words.doc2bow(own) for own in lists]
        return matutils.corpus2dense(
            models.LdaModel(bags, 4, passes=10, random_state=seed)[bags], 4
        ).T

    def ours(method: str, seed: int) -> np.ndarray:
        return nk.topics(texts, 4, method=method, seed=seed).weights

    ways = {"`nmf`": partial(ours, "nmf"), "`lda`": partial(ours, "lda")}
    for name, way in (ways | {"plain NMF": plain_nmf, "gensim's LDA": gensim_lda}).items():
        found = []
        took = seconds(lambda way=way, found=found: found.extend(map(way, range(3)))) / 3
        scores = [normalized_mutual_info_score(labels, own.argmax(axis=1)) for own in found]
        result = f"{fmean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})"
        yield Row(f"NMI with AG News's classes, {name}", f"{took:.3g} s", "", result, "", True)


JOBS = {job.__name__: job for job in (phrases, matching, topics)}
