import copy
import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

import ngramkit as nk
from ngramkit import kenlm as ours
from oracles import PRETOKENIZED, parse_arpa

ROOT = Path(__file__).parent.parent
ODD = ["", "zzz the unseen", "<s> the </s> a <unk>", " the\tclass\nof \r é "]


@pytest.fixture(scope="module")
def arpa(model, tmp_path_factory):
    model.to_arpa(path := tmp_path_factory.mktemp("kenlm") / "model.arpa")
    return path


@pytest.fixture(scope="module")
def binary(arpa, build_binary):
    return build_binary(arpa)


@pytest.fixture(params=["arpa", "binary"])
def both(request, kenlm):
    path = str(request.getfixturevalue(request.param))
    return ours.Model(path, ours.Config()), kenlm.Model(path)


def test_scores_are_kenlms(both, manual):
    mine, theirs = both
    assert (mine.order, mine.path, repr(mine)) == (theirs.order, theirs.path, repr(theirs))
    for text in manual[1][:60] + ODD:
        assert mine.perplexity(text) == approx(theirs.perplexity(text), rel=1e-4)
        for markers in {}, {"bos": False}, {"eos": False}:
            expected = approx(theirs.score(text, **markers), rel=1e-5)
            assert mine.score(text, **markers) == expected == mine.score(text.encode(), **markers)
            assert list(mine.full_scores(text, **markers)) == [
                approx(one, rel=1e-5) for one in theirs.full_scores(text, **markers)
            ]
    for word in "the", "zzz", "<unk>", "<s>", "</s>", b"the", "":
        assert (word in mine) == (word in theirs)


@pytest.mark.parametrize("start", ["BeginSentenceWrite", "NullContextWrite"])
def test_states_walk_as_kenlms_do(both, kenlm, manual, start):
    def walk(module, model, words):
        getattr(model, start)(state := module.State())
        for word in words:
            full = model.BaseFullScore(state, word, module.State())
            yield (
                model.BaseScore(copy.copy(state), word, state),
                full.log_prob,
                full.ngram_length,
                full.oov,
            )

    for text in manual[1][:20] + ODD:
        words = [*text.split(), "</s>"]
        assert list(walk(ours, both[0], words)) == [
            approx(one, rel=1e-5) for one in walk(kenlm, both[1], words)
        ]


def test_states_can_be_hashed_compared_and_copied(arpa):
    model, (empty, one, other) = ours.LanguageModel(arpa), (ours.State() for _ in range(3))
    model.BaseScore(empty, "zzz", one)
    model.BaseScore(one, "the", one)
    model.BaseScore(empty, "the", other)
    assert len({one, other, copy.copy(one), copy.deepcopy(one), empty}) == 2
    assert (one < empty) != (empty < one)
    assert pickle.loads(pickle.dumps(model)).score("the") == model.score("the")


def test_a_failed_load_is_an_oserror(saved):
    for path in saved("not a model"), "absent.arpa":
        with pytest.raises(OSError, match=Path(path).name):
            ours.Model(path)


@pytest.mark.parametrize("options", [(), ("-p", "3.3"), ("-v",)])
def test_a_binary_scores_as_its_model(model, manual, build_binary, tmp_path, options):
    model.to_arpa(tmp_path / "m.arpa")
    loaded = pickle.loads(pickle.dumps(nk.load(build_binary(tmp_path / "m.arpa", *options))))
    assert loaded.score_batch(manual[1] + ODD) == approx(
        model.score_batch(manual[1] + ODD), rel=1e-5
    )
    assert dict(loaded.evaluate(manual[1])) == approx(dict(model.evaluate(manual[1])), rel=1e-5)
    assert loaded.prob("class", "of the") == approx(model.prob("class", "of the"), rel=1e-5)
    assert loaded.info()["ngrams"] == model.info()["ngrams"]
    assert loaded.with_tokenizer(nk.Tokenizer()).score("The Class") == loaded.score("the class")


def test_a_binary_with_gaps_among_its_ngrams(data, build_binary, kenlm, tmp_path):
    (arpa := tmp_path / "m.arpa").write_bytes((data / "arpa/kenlm_test.arpa").read_bytes())
    loaded, peer = nk.load(build_binary(arpa)), kenlm.Model(str(arpa))
    texts = [
        " ".join(ngram) for ngram in parse_arpa(arpa.read_text()) if "s>" not in "".join(ngram)
    ]
    texts += [f"{one} {other}" for one in texts[::3] for other in texts[::5]]
    assert loaded.score_batch(texts) == approx(list(map(peer.score, texts)), rel=1e-5)


def test_what_a_binary_cannot_do_names_the_remedy(model, binary, build_binary, tmp_path):
    with pytest.raises(nk.InputError, match="use the ARPA file"):
        nk.load(binary).complete("the")
    model.to_arpa(tmp_path / "m.arpa")
    with pytest.raises(nk.FormatError, match=r"is a trie.*build_binary probing"):
        nk.load(build_binary(tmp_path / "m.arpa", "trie"))


@pytest.mark.filterwarnings("ignore:.*unknown to the model")
def test_a_damaged_binary_is_refused_or_scored_within_its_bounds(binary, manual, saved):
    content, chance, refused = binary.read_bytes(), random.Random(0), 0
    for number in range(120):
        damaged = bytearray(content[: chance.choice([90, 130, len(content) // 2, *[None] * 5])])
        for _ in range(2 if number % 2 else 3000):
            damaged[chance.randrange(80, min(len(damaged), 150 if number % 2 else 1 << 30))] = (
                chance.randrange(256)
            )
        try:
            assert len(nk.load(saved(damaged, f"{number}.bin")).score_batch(manual[1])) == len(
                manual[1]
            )
        except nk.FormatError:
            refused += 1
    assert 30 < refused < 110


@pytest.mark.parametrize(
    "flags",
    [
        "-o 3",
        "--order=4 --prune 0 1 2 --discount_fallback",
        "-o 2 --vocab_pad 50000 --verbose_header",
        "-o 2 --interpolate_unigrams 0",
        "-o 3 --limit_vocab_file words.txt --discount_fallback 0.4 1",
        "-o 2 --skip_symbols",
    ],
)
def test_lmplz_flags_and_pipes(lmplz, manual, tmp_path, flags):
    text = "".join(f"{line}\n" for line in manual[0]) + "a <unk> b <s> <UNK>\n" * ("skip" in flags)
    (tmp_path / "words.txt").write_text(" ".join(text.split()[:9000]), "utf-8")
    mine, theirs = (
        parse_arpa(
            subprocess.run(
                [*program, *flags.split(), "-S", "100M", "-T", "."],
                input=text.encode(), cwd=tmp_path, capture_output=True, check=True,
            ).stdout.decode()
        )
        for program in ([sys.executable, "-m", "ngramkit", "lmplz"], [lmplz])
    )  # fmt: skip
    assert mine.keys() == theirs.keys()
    assert (
        max(abs(a - b) for key in mine for a, b in zip(mine[key], theirs[key], strict=True)) < 2e-3
    )


def test_pyctcdecode_decodes_as_with_kenlm_where_that_cannot_be_imported(
    manual, tmp_path, build_binary, kenlm
):
    if not (ROOT / "build" / "ctc").is_dir():
        pytest.fail("pyctcdecode is not installed; run 'make peers'")
    lines = [" ".join(filter(str.isalpha, line.split())) for line in manual[0]]
    nk.LanguageModel.train(lines, 3, tokenizer=PRETOKENIZED).to_arpa(arpa := tmp_path / "m.arpa")
    (tmp_path / "said.txt").write_text(
        "\n".join(" ".join(line.split()[:8]) for line in lines[:12]), "utf-8"
    )

    def decode(scorer, model):
        command = [
            sys.executable,
            ROOT / "benchmarks" / "ctc.py",
            scorer,
            model,
            tmp_path / "said.txt",
        ]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["texts"]

    for model in arpa, build_binary(arpa):
        assert decode("ngramkit", model) == decode("kenlm", model) != decode("none", model)
