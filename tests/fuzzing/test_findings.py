"""What fuzzing has found, each as the smallest change to a sound file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ngramkit as nk
from ngramkit.storage.archive import read_archive, write_archive

SAVED = Path(__file__).parents[1] / "storage" / "version1"
NAN, HUGE = np.array([np.nan, 1e30], np.float32).view(np.uint32)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::ngramkit.DataWarning")


@pytest.fixture
def altered(tmp_path):
    def load(name, array=None, at=None, value=None, **settings):
        archive = read_archive(SAVED / f"{name}.ngk")
        arrays = {key: own.copy() for key, own in archive.arrays.items()}
        if array:
            arrays[array][at] = value
        changed = replace(archive, settings=archive.settings | settings, arrays=arrays)
        write_archive(changed, tmp_path / "altered.ngk")
        return nk.load(tmp_path / "altered.ngk")

    return load


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("model", {"array": "level1", "at": (4, 0), "value": 0}),
        ("counts", {"array": "counts2", "at": 0, "value": -1}),
        ("counts", {"array": "counts1", "at": 0, "value": 7}),
        ("counts", {"labels": [["x"], "y"]}),
        ("sums", {"sums": [["cost", 2**62]]}),
        ("tfidf", {"columns": {"layout": [1, 2, 5, False], "size": 8}}),
    ],
)
def test_refused_at_once(altered, name, change):
    with pytest.raises(nk.FormatError, match="damaged"):
        altered(name, **change)


def test_numbers_that_are_none_are_written_and_drawn_from(altered, tmp_path):
    model = altered("model", "level2", (slice(None), 1), NAN)
    model.to_arpa(tmp_path / "model.arpa")
    assert nk.load(tmp_path / "model.arpa").info()["ngrams"] == model.info()["ngrams"]
    assert isinstance(model.generate(seed=0, top_p=0.5), str)


def test_a_huge_back_off_weight_overflows_nothing(altered):
    assert altered("model", "level1", (slice(None), 2), HUGE).prob("z", "a") > 1


def test_an_ngram_without_its_suffix_is_not_followed(altered):
    with pytest.raises(nk.FormatError, match="lacks its suffix"):
        altered("model", "level3", (slice(0, -1), 0), 1).prune(0.01)


def test_an_ngram_without_its_prefix_is_not_followed(altered):
    model = altered("model", "level2", (slice(None), 0), 0)
    with pytest.raises(nk.FormatError, match="lacks its prefix"):
        nk.LanguageModel.mix([model, model])


def test_counts_that_disagree_train_nothing(altered):
    with pytest.raises(nk.InputError, match="do not agree"):
        nk.LanguageModel.train(altered("counts", "counts2", slice(None), 1000))
