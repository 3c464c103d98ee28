"""Sizes and offsets past 2**31, in sparse files and in arithmetic alone."""

import sys

import numpy as np
import pytest

import ngramkit as nk
from ngramkit.counting.assembly import point_at_blocks
from ngramkit.counting.index import NgramIndex, families
from ngramkit.counting.occurrences import Survey, notes_on_texts
from ngramkit.counting.sharding import _count_block, _Counter
from ngramkit.counting.shards import Shard
from ngramkit.lm.estimation import narrowed
from ngramkit.lm.scoring import Scorer
from ngramkit.resources.job import Job
from ngramkit.resources.mail import Mail, Parcels
from ngramkit.runtime.threads import packed
from ngramkit.text.vocabulary import Vocabulary

BILLION = 10**9
sparse_files = pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")


@pytest.fixture
def job(tmp_path):
    with Job("16G", tmp_path, threads=1) as job:
        yield job


def test_shards_are_planned_for_a_hundred_billion_tokens(job):
    capacity = job.shard_capacity(100 * BILLION, 140, 1 << 30)
    assert capacity * 140 <= 15 << 30
    sizes = np.array([7 * BILLION, *[capacity // 3] * 3000, 5 * BILLION])
    runs = packed(sizes, capacity)
    assert [run.stop - run.start for run in runs] == [1, *[3] * 1000, 1]
    with pytest.warns(nk.DataWarning, match="cannot be kept"):
        assert Job("1G").shard_capacity(10**14, 140, 0) * 33 < 2**32
    assert Job("100T").capacity(140) * 140 <= 2**31  # so a task's own positions are 32-bit


def test_mail_has_offsets_past_32_bits():
    mail = Mail([5, 6, 7], [np.array([2 * BILLION] * 4)] * 3, 4)
    assert list(mail.inboxes())[-1].starts.tolist() == [6 * BILLION] * 3
    assert list(mail.answers())[-1].starts.tolist() == [4 * BILLION] * 4


@sparse_files
def test_rows_are_read_from_beyond_32_bits(job):
    with (job.scratch.folder / "3.rows").open("wb") as file:
        file.seek(5 * BILLION * 8)
        file.write(np.array([7, 9], np.uint32).tobytes())
    parcels = Parcels(*np.array([[3], [5 * BILLION], [1]]))
    assert parcels.read(job.scratch, "rows", 2).tolist() == [[7, 9]]


def test_a_word_may_occur_more_than_four_billion_times(job):
    hub = Shard(job.scratch, 0, (), range(1, 2), is_hub=True)
    hub.save("roots", "", np.zeros(1, np.uint32))
    survey = Survey(np.array([4], np.uint32), np.array([2 * BILLION], np.uint32), None)
    _count_block(hub, [survey] * 5, _Counter(job.scratch, 1, 5, None, 0))
    assert hub.load("counts", 1).tolist() == [0, 0, 0, 0, 10 * BILLION]
    with pytest.raises(nk.InputError, match="over 4 billion"):
        narrowed(hub.load("counts", 1))


def test_texts_stay_apart_where_their_numbers_wrap():
    notes = notes_on_texts(2**32 - 1, np.zeros(3, np.uint32), np.empty((3, 0)))
    assert notes[:, 0].tolist() == [2**32 - 1, 0, 1]


def test_blocks_are_laid_out_up_to_the_limit():
    firsts, sizes = np.empty(2, np.uint32), np.array([BILLION, 5], np.uint32)
    assert point_at_blocks(firsts, sizes, 3 * BILLION) == 4 * BILLION + 5
    assert firsts.tolist() == [3 * BILLION, 4 * BILLION]
    with pytest.raises(nk.InputError, match="the limit"):
        point_at_blocks(firsts, sizes, 4 * BILLION)


@sparse_files
def test_an_ngram_in_slot_three_billion_is_found_listed_and_scored(tmp_path):
    far, vocabulary = 3 * BILLION, Vocabulary(["a", "b"])
    a, b = vocabulary.id("a"), vocabulary.id("b")
    unigrams = np.zeros((len(vocabulary) + 1, 4), np.uint32)
    unigrams[:-1, 0], unigrams[b:, 3] = range(len(vocabulary)), (far, far + 1)
    bigrams = np.memmap(tmp_path / "level", np.uint32, "w+", shape=(far + 2, 2))
    bigrams[far] = a, np.float32(-0.25).view(np.uint32)
    index = NgramIndex([unigrams, np.asarray(bigrams)])
    assert index.slot([b, a]) == index.find(np.array([[b, a]], np.uint32))[0] == far
    assert index.filled(2, slice(far - 5, far + 1)).tolist() == [far]
    assert index.rows(2, np.array([far], np.uint32)).tolist() == [[b, a]]
    assert families(unigrams)[-1].stop == len(vocabulary)
    assert Scorer(index, vocabulary).score_tokens(np.array([b, a, 0], np.uint32))[0][1] == -0.25
    (tmp_path / "level").unlink()
