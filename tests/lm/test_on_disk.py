"""Past its budget, training must give the very file that it gives in memory."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramkit as nk
from ngramkit.lm import in_shards
from ngramkit.lm.smoothers import SMOOTHERS
from ngramkit.text import spilling

AS_IS = nk.Tokenizer.pretokenized()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


def both_ways(folder, texts, **options):
    """The shards of the model that was trained on disk."""
    made, count_shards = [], in_shards.count_shards
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the text is too small")
        patch.setattr(spilling, "_LEAST_CHUNK", max(sum(map(len, texts)) // 20, 4))
        patch.setattr(
            in_shards, "count_shards", lambda *a: made.append(count_shards(*a)) or made[0]
        )
        nk.LanguageModel.train(texts, tokenizer=AS_IS, **options).save(folder / "whole.ngk")
        assert not made
        model = nk.LanguageModel.train(
            texts, tokenizer=AS_IS, memory="1K", temp_dir=folder, **options
        )
    model.save(folder / "sharded.ngk")
    assert (folder / "sharded.ngk").read_bytes() == (folder / "whole.ngk").read_bytes()
    assert model.info() == nk.load(folder / "whole.ngk").info()
    assert {file.suffix for file in folder.iterdir()} == {".ngk"}
    return made[0]


@pytest.mark.parametrize("smoothing", SMOOTHERS)
def test_every_smoother(folder, manual, smoothing):
    shards = both_ways(folder, manual[0][:1500], order=3, smoothing=smoothing)
    assert len(shards.all) > 40
    assert sum(shard.is_hub for shard in shards.all) > 3


@pytest.mark.parametrize(
    "options",
    [
        {"order": 1},
        {"order": 1, "prune": 1},
        {"order": 2},
        {"order": 5},
        {"order": 4, "prune": (0, 0, 1)},
        {"order": 3, "prune": (1, 1, 2), "smoothing": "katz"},
        {"order": 3, "min_count": 3},
        {"order": 3, "max_words": 20},
        {"order": 3, "vocabulary": ["the", "a", "never-seen", "object"]},
        {"order": 3, "weights": np.arange(1500) % 4, "prune": (0, 2)},
    ],
    ids=str,
)
def test_every_option(folder, manual, options):
    both_ways(folder, manual[0][:1500], **options)


def test_lambdas_are_fitted_alike(folder, manual):
    both_ways(folder, manual[0][:1500], order=4, smoothing="interpolated", held_out=manual[1])


def test_no_shard_takes_all_of_a_very_frequent_ngram(folder):
    texts = [f"a a a a a a {number} a a a" for number in range(400)]
    shards = both_ways(folder, texts, order=5)
    assert max(shard.root_order for shard in shards.all if shard.is_hub) == 4
    plain = [size for (number, _), size in shards.slots.items() if not shards.all[number].is_hub]
    assert max(plain) <= 1.5 * shards.capacity


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from("aaaabbcdefgh"), max_size=9).map(" ".join), max_size=25),
    st.integers(1, 5),
    st.sampled_from(list(SMOOTHERS)),
    st.integers(0, 2),
)
def test_any_small_text(folder, texts, order, smoothing, prune):
    both_ways(folder, [*texts, "a b"], order=order, smoothing=smoothing, prune=prune)
