import mmap
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import ngramkit as nk
from ngramkit.storage.archive import write_archive
from oracles import KneserNey, counter, train_small

TEXTS = ["a b c d e f g", "a c a d a e a f a g"]


@pytest.fixture(params=["model", "counts"])
def saved(request, tmp_path):
    made = train_small(TEXTS, 3) if request.param == "model" else nk.count(TEXTS, (1, 3), by=[1, 2])
    made.save(tmp_path / "saved.ngk")
    return tmp_path / "saved.ngk"


def test_a_loaded_model_is_mapped_and_the_same(model, manual, tmp_path):
    model.save(tmp_path / "model.ngk")
    loaded = nk.load(str(tmp_path / "model.ngk"))
    assert loaded.info() == model.info()
    assert (loaded.score_batch(manual[1]) == model.score_batch(manual[1])).all()
    assert isinstance(loaded.to_archive().arrays["level2"].base.base.obj, mmap.mmap)


def test_a_model_outlives_the_replacement_of_its_file(model, manual, tmp_path):
    model.save(tmp_path / "model.ngk")
    loaded = nk.load(tmp_path / "model.ngk")
    train_small(TEXTS, 2).save(tmp_path / "model.ngk")
    assert loaded.perplexity(manual[1]) == model.perplexity(manual[1])


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
def test_every_cut_and_every_changed_byte_is_refused(saved):
    whole = saved.read_bytes()
    cuts = [whole[:size] for size in range(len(whole))]
    changes = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for damaged in [*cuts, *changes, whole + b"\0"]:
        saved.unlink()
        saved.write_bytes(damaged)
        with pytest.raises(nk.FormatError, match=r"saved\.ngk"):
            nk.load(saved)


def test_a_newer_file_asks_for_an_upgrade(saved):
    archive, whole = nk.load(saved).to_archive(), saved.read_bytes()
    write_archive(replace(archive, kind="oracle"), saved)
    with pytest.raises(nk.FormatError, match="newer ngramkit"):
        nk.load(saved)
    saved.write_bytes(whole[:8] + b"\2" + whole[9:])
    with pytest.raises(nk.FormatError, match=r"file format 2, newer .* upgrade"):
        nk.load(saved)


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
def test_a_pickle_is_not_opened(tmp_path):
    (tmp_path / "model.ngk").write_bytes(pickle.dumps(train_small(TEXTS, 2)))
    with pytest.raises(nk.FormatError, match="not a file saved by ngramkit"):
        nk.load(tmp_path / "model.ngk")


def test_files_of_format_1_still_open():
    folder, sentences = Path(__file__).parent / "version1", ["ab", "ac", "adaeafab"]
    lm, oracle = nk.load(folder / "model.ngk"), KneserNey(sentences, 3)
    for tokens in [*sentences, "fazba"]:
        assert lm.score(" ".join(tokens).upper()) == pytest.approx(oracle.score(tokens))
    counts = nk.load(folder / "counts.ngk")
    assert all(counts[ngram] == n for ngram, n in counter(sentences, [1, 2]).items())
    assert counts.by_label("A") == {"x": 5, "y": 1}


def test_files_of_version_1_with_sums_cleaning_and_stupid_backoff():
    folder = Path(__file__).parent / "version1"
    counts = nk.load(folder / "sums.ngk")
    assert counts.top(1).rows() == [("x", "new", 1, 1, 1, 1.5), ("y", "hat", 1, 1, 1, 0.25)]
    assert (counts["new shoes"], counts["the"], counts.tokenizer.stop_words) == (1, 0, {"the"})
    model = nk.load(folder / "stupid-backoff.ngk")
    assert model.prob("a", "c b") == pytest.approx(0.4 * 0.4 * 2 / 6)


def test_classifiers_vectorizers_and_phrases_of_version_1():
    folder = Path(__file__).parent / "version1"
    for name, down in ("linear", 0.996356), ("language-model", 0.980642), ("bayes", 0.998004):
        classifier = nk.load(folder / f"{name}.ngk")
        assert classifier.classes_.tolist() == ["d", "u"]
        assert classifier.predict_proba(["Orders fell"])[0, 0] == pytest.approx(down, abs=1e-5)
    texts = ["Profit rose", "Sales rose", "Profit fell", "Sales fell"]
    expected = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts).toarray()
    assert nk.load(folder / "tfidf.ngk").transform(texts).toarray() == pytest.approx(expected)
    expected = CountVectorizer(analyzer="char_wb", ngram_range=(2, 3), min_df=2).fit_transform(
        texts
    )
    assert (nk.load(folder / "count-vectorizer.ngk").transform(texts) != expected).nnz == 0
    scores = nk.load(folder / "bm25.ngk").transform(["Profit rose rose"]).toarray()
    assert scores[0] == pytest.approx([0, 0.226334, 0.341242, 0], abs=1e-6)
    joined = nk.load(folder / "phrases.ngk").transform(["New York City, Bank of England"])
    assert joined == [["new_york_city", "bank_of_england"]]
