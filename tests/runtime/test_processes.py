"""Every job works on several threads at once, after a fork, and in processes that start cold."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import ngramkit as nk
from ngramkit.sklearn import TfidfVectorizer

REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"

pytestmark = pytest.mark.filterwarnings("ignore::ngramkit.DataWarning")


@pytest.fixture(scope="module")
def jobs():
    docs = nk.read(REVIEWS)
    texts, labels = [*docs] * 50, docs.labels * 50
    column, model = pd.Series(texts, dtype="string[pyarrow]"), nk.LanguageModel.train(texts, 3)
    classifier, speller = nk.Classifier().fit(texts[:144], labels[:144]), nk.Speller(model)
    vectorizer = TfidfVectorizer().fit(texts)
    return {
        "top": lambda: nk.count(texts, (1, 2), by=labels).top(None).rows(),
        "on disk": lambda: nk.LanguageModel.train(texts[:99], 2, memory="1K").info(),
        "score": lambda: [*model.score_batch(column), model.generate(seed=1)],
        "classify": lambda: classifier.predict_proba(column).tolist(),
        "vectorize": lambda: vectorizer.transform(texts).data.tolist(),
        "spell": lambda: speller.correct_batch(["the batery is grate"] * 3),
        "phrases": lambda: nk.Phrases().fit(texts).transform(texts[:50]),
        "keywords": lambda: nk.keywords(texts[:50]),
        "sentiment": lambda: nk.sentiment(texts[:9]).rows(),
        "match": lambda: nk.match([*texts[:50], ""], texts[40:99]).rows(),
        "group": lambda: nk.group(texts[:99]).rows(),
    }


def test_threads_share_objects_and_get_the_same_results(jobs):
    expected = [job() for job in jobs.values()]
    four_times = [job for job in jobs.values() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda job: job(), four_times))
    assert found == [result for result in expected for _ in range(4)]


def in_a_fork(job):
    def run():
        try:
            sender.send(job())
        except nk.InputError as error:
            sender.send(str(error))

    receiver, sender = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    try:
        assert receiver.poll(60), "it hangs"
        return receiver.recv()
    finally:
        process.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork")
class TestAfterAFork:
    def test_the_results_are_the_same(self, jobs):
        for name, job in jobs.items():
            expected = job()
            assert in_a_fork(job) == expected, name

    def test_what_needs_polars_threads_names_the_remedy_and_does_not_hang(self, jobs):
        docs, texts = nk.read(REVIEWS), ["a b", "c d"] * 9
        phrases, frame = nk.Phrases().fit(texts), nk.count(texts).top()
        needy = [
            lambda: nk.read(REVIEWS),
            lambda: list(docs),
            lambda: nk.topics(texts),
            lambda: nk.analyze(texts),
            lambda: nk.evaluate(texts, [0, 1] * 9),
            lambda: nk.match(texts, {"topic": ["a"]}),
            lambda: nk.plot(frame),
            phrases.top,
        ]

        def remedies():
            for job in needy:
                with pytest.raises(nk.InputError, match=r"get_context\('spawn'\)"):
                    job()
            return "all named"

        assert in_a_fork(remedies) == "all named"

    def test_polars_works_if_the_parent_had_only_imported_it(self):
        script = (
            "import multiprocessing, polars, ngramkit as nk\n"
            "def rows(path): return len(nk.read(path))\n"
            "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
            f"    print(pool.apply(rows, [{str(REVIEWS)!r}]))"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
        assert done.stdout == b"144\n"

    def test_the_child_may_be_the_first_to_import_ngramkit(self):
        script = (
            "import multiprocessing, polars\n"
            "polars.DataFrame({'a': [1, 2]}).group_by('a').len()\n"
            "def rows(path): return len(__import__('ngramkit').read(path))\n"
            "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
            f"    pool.apply_async(rows, [{str(REVIEWS)!r}]).get(60)"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
        assert b"get_context('spawn')" in done.stderr


def test_two_processes_may_start_cold_together(tmp_path):
    script = "import ngramkit as nk; print(nk.count(['a b a b'], 2)['a b'])"
    command, environment = (
        [sys.executable, "-c", script],
        os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    )
    options = {"env": environment, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    both = [subprocess.Popen(command, **options) for _ in range(2)]
    assert [process.communicate()[0].strip() for process in both] == [b"2", b"2"]
    third = subprocess.run(command, **options)
    assert (third.stdout.strip(), third.stderr) == (b"2", b"")
