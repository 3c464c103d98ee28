import multiprocessing
import pickle
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest

import ngramkit as nk
from ngramkit.storage import sharing


@pytest.fixture(scope="module")
def pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool


@pytest.fixture(scope="module", params=["model", "counts", "linear", "language-model"])
def made(request, model, manual):
    """An object, and the name of its method for texts."""
    if request.param == "model":
        return model, "score_batch"
    if request.param == "counts":
        return nk.count(manual[0], (1, 2)), "get"
    labels = [len(text) % 2 for text in manual[0]]
    return nk.Classifier(request.param).fit(manual[0], labels), "predict_proba"


def test_a_loaded_object_goes_to_a_pool_as_its_file(made, pool, tmp_path):
    (value, method), texts = made, ["the", "object"]
    value.save(tmp_path / "saved.ngk")
    loaded = nk.load(tmp_path / "saved.ngk")
    assert len(ForkingPickler.dumps(loaded)) < 5000 < len(ForkingPickler.dumps(value))
    for sent in loaded, value:
        found = pool.apply(getattr(sent, method), [texts])
        np.testing.assert_array_equal(found, getattr(value, method)(texts))


def test_a_plain_pickle_and_a_replaced_file_lose_nothing(model, tmp_path):
    model.save(tmp_path / "saved.ngk")
    loaded = nk.load(tmp_path / "saved.ngk")
    plain, by_reference = pickle.dumps(loaded), ForkingPickler.dumps(loaded)
    nk.count(["other"]).save(tmp_path / "saved.ngk")
    for sent in plain, ForkingPickler.dumps(loaded):
        assert pickle.loads(sent).score("the object") == model.score("the object")
    with pytest.raises(nk.FormatError, match="has changed since it was loaded"):
        pickle.loads(by_reference)


def test_another_tokenizer_goes_along(model, tmp_path):
    model.save(tmp_path / "saved.ngk")
    loaded = nk.load(tmp_path / "saved.ngk")
    for one in loaded, loaded.with_tokenizer(nk.Tokenizer()):
        assert pickle.loads(ForkingPickler.dumps(one)).tokenizer == one.tokenizer


def test_on_windows_a_small_file_is_not_held_open(model, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "WINDOWS", True)
    model.save(tmp_path / "saved.ngk")
    loaded = nk.load(tmp_path / "saved.ngk")
    (tmp_path / "saved.ngk").write_bytes(b"")  # This would take a mapping's pages away.
    assert (loaded.info(), loaded.score("the object")) == (model.info(), model.score("the object"))
