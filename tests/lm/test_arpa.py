import bz2
import gzip
import lzma
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ngramkit as nk
from oracles import PRETOKENIZED, back_off_score, parse_arpa, train_small

CLEAN = """\
\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2\t<unk>\t0
0\t<s>\t-0.25
-1\t</s>\t0
-0.5\ta\t-0.125
-0.75\tb\t0

\\2-grams:
-0.375\t<s> a\t-0.0625
0\ta b\t0
-1.5\t<unk> a\t0

\\3-grams:
-0.03125\t<s> a b

\\end\\
"""
SENTENCES = ["a b", "a a z a", "b", ""]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("arpa") / "model.arpa"

    def load(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return nk.load(path)

    return load


def test_it_is_written_as_lmplz_writes_it(load, tmp_path):
    load(CLEAN).to_arpa(tmp_path / "out")
    written = (tmp_path / "out").read_text()
    assert sorted(written.split("\n")) == sorted(CLEAN.split("\n"))
    assert written.startswith(CLEAN[: CLEAN.index("-0.375")])


DIALECTS = {
    "clean": CLEAN,
    "preamble": "A model; see the \\data\\ mark\n\\other\n\n" + CLEAN,
    "spaces": CLEAN.replace("\t", "   ").replace("\n", " \n  "),
    "padded counts": CLEAN.replace("ngram ", "ngram  ").replace("=", "=\t   "),
    "crlf and bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no blank lines": CLEAN.replace("\n\n", "\n").strip(),
    "omitted back-offs": CLEAN.replace("\t0\n", "\n"),
    "-99": CLEAN.replace("0\t<s>\t", "-99\t<s>\t"),
    "-inf": CLEAN.replace("0\t<s>\t", "-inf\t<s>\t"),
    "slightly positive": CLEAN.replace("0\ta b", "1.2e-05\ta b"),
    "exponents": CLEAN.replace("-0.125", "-1.25E-1").replace("-1.5", "-.015e+2"),
    "capital unk": CLEAN.replace("<unk>", "<UNK>"),
    "top back-off": CLEAN.replace("<s> a b", "<s> a b\t-3"),
    "empty order": CLEAN.replace("ngram 3=1", "ngram 3=1\nngram 4=0"),
    "gz": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(load, dialect):
    lm = load(DIALECTS[dialect])
    assert [lm.score(s) for s in SENTENCES] == [-1.40625, -5.8125, -2, -1.25]


def test_missing_markers(load):
    lm = load("\\data\\\nngram 1=1\n\\1-grams:\n-0.5 a\n\\end\\\n")
    assert (lm.order, lm.score("a", eos=False), lm.score("a z")) == (1, -0.5, -200.5)


def test_a_form_feed_is_part_of_a_word(load):
    assert load(CLEAN.replace("b", "\fb")).score(["a", "\fb"]) == -1.40625


def test_a_repeated_ngram_gets_a_remark(load):
    with pytest.warns(nk.DataWarning, match="1 n-grams a second time"):
        load(CLEAN.replace("<unk> a", "a b"))


values = st.integers(-300, 0).map(lambda hundredths: hundredths / 100)
ngrams = st.lists(st.sampled_from("abc"), min_size=2, max_size=5).map(tuple)


@given(st.dictionaries(ngrams, st.tuples(values, values)), st.lists(st.text("abcz"), max_size=4))
def test_missing_prefixes_and_suffixes_are_filled_in(load, tmp_path_factory, entries, texts):
    entries = {(word,): (-1, -0.5) for word in ["<s>", "</s>", *"abc"]} | entries
    orders = range(1, max(map(len, entries)) + 1)
    lines = ["\\data\\", *(f"ngram {n}={sum(len(g) == n for g in entries)}" for n in orders)]
    for n in orders:
        lines += [f"\\{n}-grams:"]
        lines += [f"{p} {' '.join(g)} {b}" for g, (p, b) in entries.items() if len(g) == n]
    lm = load("\n".join([*lines, "\\end\\"]))
    for tokens in [*map(list, texts), *(list(g) for g in entries if g[0] in "abc")]:
        assert lm.score(tokens) == approx(back_off_score(entries, tokens), abs=1e-4)

    lm.to_arpa(path := tmp_path_factory.getbasetemp() / "filled.arpa")
    filled = parse_arpa(path.read_text())
    assert all(g[1:] in filled and g[:-1] in filled for g in filled if len(g) > 1)


@settings(max_examples=300)
@given(
    st.lists(st.floats(width=32, allow_nan=False, max_value=float(np.float32(3e38))), min_size=1)
)
def test_numbers_are_written_and_read_exactly(load, tmp_path_factory, numbers):
    unigrams = "".join(f"{-abs(x)!r} w{i} {x!r}\n" for i, x in enumerate(numbers))
    lm = load(f"\\data\\\nngram 1={len(numbers)}\nngram 2=0\n\\1-grams:\n{unigrams}\\end\\\n")
    lm.to_arpa(path := tmp_path_factory.getbasetemp() / "numbers.arpa")
    written = parse_arpa(path.read_text())
    assert [np.float32(written[f"w{i}",][1]) for i in range(len(numbers))] == [
        -99 if number == -np.inf else number for number in numbers
    ]


def test_other_toolkits_models(data):
    paths = [path for path in (data / "arpa").iterdir() if path.suffix != ".iarpa"]
    assert len(paths) >= 15
    for path in paths:
        opened = {".gz": gzip.decompress, ".bz2": bz2.decompress}.get(path.suffix, bytes)
        entries = parse_arpa(opened(path.read_bytes()).decode().replace("<UNK>", "<unk>"))
        lm = nk.load(path)
        for ngram in entries:
            tokens = [word for word in [*ngram, "zzz", *ngram] if word not in ("<s>", "</s>")]
            assert lm.score(tokens) == approx(back_off_score(entries, tokens), abs=1e-4), path.name


@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz", "m.arpa.bz2", "m.arpa.xz", "m.arpa.zst"])
def test_a_round_trip_changes_no_score(model, manual, tmp_path, name):
    model.to_arpa(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"\\data\\") == name.endswith(".arpa")
    assert (nk.load(tmp_path / name).score_batch(manual[1]) == model.score_batch(manual[1])).all()


def test_a_round_trip_keeps_the_tokenizer_and_very_long_words(tmp_path):
    text = "Profit rose, " + "x" * 5000
    lm = train_small([text], 4)
    lm.save(tmp_path / "m.arpa")
    (tmp_path / "m.arpa").write_bytes(b"# a licence\n" + (tmp_path / "m.arpa").read_bytes())
    assert nk.load(tmp_path / "m.arpa").score(text) == lm.score(text)
    assert nk.load(tmp_path / "m.arpa", tokenizer=PRETOKENIZED).tokenizer == PRETOKENIZED


@pytest.mark.parametrize("prune", [0, (0, 1, 2)])
def test_kenlm_loads_our_file_and_scores_as_we_do(kenlm, manual, tmp_path, prune):
    lm = nk.LanguageModel.train(manual[0], 3, prune=prune)
    lm.to_arpa(tmp_path / "m.arpa")
    theirs, lm = kenlm.Model(str(tmp_path / "m.arpa")), lm.with_tokenizer(PRETOKENIZED)
    for markers in ({}, {"bos": False}, {"eos": False}):
        expected = [theirs.score(line, **markers) for line in manual[1]]
        np.testing.assert_allclose(lm.score_batch(manual[1], **markers), expected, rtol=1e-5)


def test_a_token_with_white_space_cannot_be_written(tmp_path):
    with pytest.raises(nk.InputError, match="'new york'"):
        train_small([["new york"]], 2).to_arpa(tmp_path / "m.arpa")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("iARPA\n\n" + CLEAN, "IRSTLM's own iARPA format"),
        ("", "nor an ARPA model"),
        ("just some text\n" * 100_000, "nor an ARPA model"),
        (random.Random(0).randbytes(5000), "nor an ARPA model"),
        (b"mmap lm http://kheafield.com/code format version 5\n", "KenLM binary"),
        (
            CLEAN.replace("2=3", "2=1000000000000"),
            "3 2-grams where its header has 1,000,000,000,000",
        ),
        (CLEAN.replace("ngram 2", "ngram 7"), "line 3: .* expected 'ngram 2=COUNT'"),
        ("\\data\\\n" + "".join(f"ngram {n}=1\n" for n in range(1, 34)), "highest order"),
        (CLEAN.replace("-0.5\ta", "0.5\ta"), "line 10: .* log probability of 0 or less"),
        (CLEAN.replace("-0.5\ta", "nan\ta"), "line 10"),
        (CLEAN.replace("-0.125", "-0.1x5"), "line 10"),
        (CLEAN.replace("<s> a b", "<s> a"), "line 19: .* 3 words"),
        (CLEAN.replace("<unk> a", "<unk> c"), "line 16: .* not among its 1-grams"),
        (CLEAN.replace("\\3-grams", "\\4-grams"), "3-grams are missing"),
        (gzip.compress(CLEAN.encode())[:-3], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_faults(load, content, message):
    with pytest.raises(nk.FormatError, match=message):
        load(content)


def test_a_file_cut_off_anywhere_says_so(load):
    for size in range(len("\\data\\"), len(CLEAN) - 1):
        with pytest.raises(nk.FormatError, match="cut off"):
            load(CLEAN[:size])


@pytest.mark.filterwarnings("ignore::ngramkit.DataWarning")
def test_random_damage_gives_an_error_or_a_model(load):
    rng, pieces = random.Random(0), re.split(r"(\s)", CLEAN)
    outcomes = set()
    for _ in range(1500):
        damaged = list(pieces)
        damaged[rng.randrange(len(pieces))] = rng.choice(
            [*pieces, "1e999", "-", "é", "\0", "9" * 99]
        )
        try:
            outcomes.add(np.isnan(load("".join(damaged)).score("a b z")))
        except nk.FormatError:
            outcomes.add("refused")
    assert outcomes == {False, "refused"}
