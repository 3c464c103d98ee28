"""The jobs that use a model, and spelling, each beside its peer."""

import heapq
import json
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from statistics import median

import kenlm
import nltk.lm
import numpy as np
from nltk.lm.preprocessing import padded_everygram_pipeline
from symspellpy import SymSpell, Verbosity

import ngramkit as nk
import spelling_data
from jobs import PUBLIC_DATA, QUICK_ROUNDS, SLOW_ROUNDS, Bench
from measure import Row, at_least, overhead, race, run, within
from ngramkit.lm.smoothers import SMOOTHERS


def smoothers(bench: Bench) -> Iterator[Row]:
    train = partial(
        nk.LanguageModel.train, bench.corpus.train, tokenizer=nk.Tokenizer.pretokenized()
    )
    for name in [*SMOOTHERS][:-1]:
        job = f"train with `{name}`, against Kneser-Ney"
        yield overhead(job, partial(train, smoothing=name), train, limit=0.5, rounds=SLOW_ROUNDS)


def complete(bench: Bench) -> Iterator[Row]:
    ours, theirs = bench.models
    words, lines = ours.vocabulary, list(nk.read(bench.corpus.test))[:40]
    contexts = [" ".join(line.split()[: 1 + number % 8]) for number, line in enumerate(lines)]

    def by_loop(context: str) -> list[str]:
        state, after = kenlm.State(), kenlm.State()
        theirs.NullContextWrite(state)
        for word in context.split():
            theirs.BaseScore(state, word, after)
            state, after = after, state
        return heapq.nlargest(10, words, lambda word: theirs.BaseScore(state, word, after))

    np.testing.assert_equal(ours.complete(contexts[0], 10)[0][0], by_loop(contexts[0])[0])
    yield race(
        "`complete(k=10)`, 40 contexts",
        lambda: [ours.complete(context, 10) for context in contexts],
        "a KenLM loop over the vocabulary",
        lambda: list(map(by_loop, contexts)),
        target=500,
        rounds=5,
    )


def generate(bench: Bench) -> Iterator[Row]:
    lists = [line.split() for line in list(nk.read(bench.corpus.train))[:2000]]
    ours, theirs = nk.LanguageModel.train(lists, 3), nltk.lm.KneserNeyInterpolated(3)
    theirs.fit(*padded_everygram_pipeline(3, lists))
    yield race(
        "generate 20 words, trigrams of 2,000 lines",
        lambda: ours.generate(seed=0, max_tokens=20, sentences=20),
        "NLTK's Kneser-Ney",
        lambda: theirs.generate(20, ["<s>"], random_seed=0),
        target=1000,
        rounds=SLOW_ROUNDS,
    )


def binary(bench: Bench) -> Iterator[Row]:
    theirs, lines = bench.models[1], list(nk.read(bench.corpus.test))
    ours = partial(nk.load(bench.binary).score_batch, lines)
    peer = "a `kenlm.Model.score` loop", lambda: list(map(theirs.score, lines))
    np.testing.assert_allclose(ours(), peer[1](), rtol=1e-4)
    yield race("`score_batch` from a KenLM binary", ours, *peer, target=2, rounds=QUICK_ROUNDS)

    said = bench.folder / "said.txt"
    said.write_text(
        "\n".join(" ".join(filter(str.isalpha, line.split()[:16])) for line in lines[:40]), "utf-8"
    )
    decode = partial(run, sys.executable, Path(__file__).with_name("ctc.py"))
    for name, model in ("a KenLM binary", bench.binary), ("a saved model", bench.ours):
        rounds = [
            [
                json.loads(decode(*how, said))["seconds"]
                for how in (("ngramkit", model), ("kenlm", bench.binary))
            ]
            for _ in range(5)
        ]
        own, peers = map(median, zip(*rounds, strict=True))
        yield within(f"pyctcdecode on {name}", own, 1.3 * peers, "s", f"{peers:.3g} s with KenLM")


def spelling(bench: Bench) -> Iterator[Row]:
    if bench.corpus.name != "dictionary" or not PUBLIC_DATA.is_dir():  # Once is enough.
        return
    speller, symspell = nk.Speller(), SymSpell()
    symspell.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def look_up(words: list[str]) -> list[str]:
        return [symspell.lookup(word.lower(), Verbosity.TOP, 2, True)[0].term for word in words]

    wikipedia = spelling_data.wikipedia(PUBLIC_DATA)
    sets = (
        ("wikipedia.dat", wikipedia, 0.86),
        ("spell-testset1.txt", spelling_data.birkbeck(PUBLIC_DATA), 0.87),
    )
    for name, pairs, least in sets:
        typed = [wrong for wrong, _ in pairs]
        ours, peer = partial(speller.correct_batch, typed), partial(look_up, typed)
        peers = f"{spelling_data.share_right(peer(), pairs):.1%}, symspellpy"
        yield at_least(
            f"right first time, `{name}`", spelling_data.share_right(ours(), pairs), least, peers
        )
        yield race("`correct_batch` on it", ours, "`lookup`", peer, target=5, rounds=QUICK_ROUNDS)

    for name in "phrasebank/all-data.csv", "ag_news/test.csv":
        texts = list(nk.read(PUBLIC_DATA / name))
        yield within(
            f"words changed in `{name}`",
            100 * spelling_data.share_changed(speller, texts),
            0.5,
            "%",
        )
        words = [word for text in texts for word in text.split() if word.isalpha()]
        ours, peer = partial(speller.correct_batch, texts), partial(look_up, words)
        yield race(
            "`correct_batch` on it",
            ours,
            "`lookup` of its words",
            peer,
            target=5,
            rounds=SLOW_ROUNDS,
        )

    with warnings.catch_warnings(action="ignore"):
        informed = nk.Speller(nk.LanguageModel.train(PUBLIC_DATA / "ptb" / "ptb.train.txt", 3))
    clean = [line.strip() for line in nk.read(PUBLIC_DATA / "ptb" / "ptb.test.txt")]
    pairs = spelling_data.planted(clean, wikipedia)
    with_model, without = (spelling_data.share_mended(one, pairs) for one in (informed, speller))
    job = f"mended with a model, in {len(pairs):,} sentences"
    yield at_least(job, with_model, None, f"{without:.1%} without")
    yield within(
        "words changed in the clean sentences",
        100 * spelling_data.share_changed(informed, clean),
        0.5,
        "%",
    )


JOBS = {job.__name__: job for job in (smoothers, complete, generate, binary, spelling)}
