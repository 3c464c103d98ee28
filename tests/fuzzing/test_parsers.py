"""Damaged input gives a clear error or a usable object, and no kernel leaves its arrays.

The mutations are seeded. For a longer run, set NGRAMKIT_FUZZ to a factor such as 100.
"""

import json
import os
import random
import re
import struct
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from xxhash import xxh3_64_intdigest

import ngramkit as nk
from ngramkit.storage.archive import read_archive, write_archive
from oracles import train_small

FACTOR = int(os.environ.get("NGRAMKIT_FUZZ", 1))
SAVED = sorted((Path(__file__).parents[1] / "storage" / "version1").iterdir())
TEXTS = ["Profit rose in New York City", "a b c d a e", "", "Sales fell, the hat"]
NUMBERS = [0, 1, 2, 3, 4, 5, 9, 33, 200, 2**31, 2**32 - 1, 2**62, -1]
VALUES = [*NUMBERS, 10**30, 0.5, float("nan"), None, True, "", "x", [], [0], [[1, 2]], {}, {"a": 1}]

pytestmark = [
    pytest.mark.filterwarnings("ignore::ngramkit.DataWarning"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


def uses(loaded, folder):
    if isinstance(loaded, nk.NgramCounts):
        yield from (repr, dict, lambda c: c.top(None), lambda c: c.distinctive(), lambda c: c + c)
        yield from (lambda c: c["a b"], lambda c: c.by_label("a"), nk.LanguageModel.train)
    elif isinstance(loaded, nk.Classifier):
        yield from (lambda c: c.predict(TEXTS), lambda c: c.explain(TEXTS[0]), lambda c: c.top())
    elif hasattr(loaded, "transform"):
        yield lambda one: one.transform(TEXTS)
        yield lambda one: one.top() if hasattr(one, "top") else one.get_feature_names_out()
    else:
        yield from (lambda m: m.info(), lambda m: m.evaluate(TEXTS), lambda m: m.score("a b c"))
        yield from (lambda m: m.explain("a b z"), lambda m: m.complete("a", prefix="b"))
        yield from (lambda m: m.generate("a", seed=0), lambda m: m.generate(seed=0, top_p=0.5))
        yield from (lambda m: m.prune(0.01), lambda m: nk.LanguageModel.mix([m, m]))
        yield lambda model: model.to_arpa(folder / "again.arpa")
    yield lambda one: one.save(folder / "again.ngk")


def opens(file):
    try:
        loaded = nk.load(file)
    except nk.FormatError as error:
        assert str(error.__cause__) != "index is out of bounds"  # a kernel's  # noqa: PT017
        return False
    for use in uses(loaded, file.parent):
        try:
            use(loaded)
        except nk.InputError:
            continue
    return True


def fuzz(file, rounds, write_damaged):
    opened = 0
    for seed in range(rounds * FACTOR):
        file.unlink(missing_ok=True)
        damage = write_damaged(random.Random(seed))
        try:
            opened += opens(file)
        except Exception as error:
            error.add_note(f"seed {seed}: {damage}")
            raise
    assert 0 < opened < rounds * FACTOR


def places_in(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def damaged_archive(archive, chance):
    if chance.random() < 0.4:
        settings = json.loads(json.dumps(archive.settings))
        # As in scikit-learn, an estimator's parameters are checked when they are used.
        checked = {name: own for name, own in settings.items() if name != "parameters"}
        holder, key = chance.choice([*places_in(checked)])
        holder = settings if holder is checked else holder
        holder[key] = value = chance.choice(VALUES)
        if chance.random() < 0.15:
            del holder[key]
        return replace(archive, settings=settings), (key, value)
    name = chance.choice(list(archive.arrays))
    array = archive.arrays[name].copy()
    if chance.random() < 0.2 or not array.size:
        array = chance.choice([array[: len(array) // 2], array[:0], np.concatenate([array, array])])
    else:
        cells = array.reshape(-1)
        for _ in range(chance.choice([1, 1, 3])):
            value = chance.choice(
                [*NUMBERS, 0x7FC00000, 0x7F800000, 0xFF800000, chance.choice(cells)]
            )
            cells[chance.randrange(len(cells))] = np.array(value).astype(array.dtype)
    return replace(archive, arrays=archive.arrays | {name: array}), (name, array.tolist())


@pytest.mark.parametrize("saved", SAVED, ids=lambda file: file.stem)
def test_saved_files_under_a_right_checksum(saved, tmp_path):
    archive, file = read_archive(saved), tmp_path / "damaged.ngk"

    def write(chance):
        damaged, damage = damaged_archive(archive, chance)
        write_archive(damaged, file)
        return damage

    fuzz(file, 120, write)


@pytest.fixture
def arpa(tmp_path):
    train_small(["a b c d e f g", "a c a d a e a f a g"], 3).to_arpa(tmp_path / "sound.arpa")
    return tmp_path / "sound.arpa"


def test_arpa_files(arpa, tmp_path):
    sound, file = re.findall(rb"\s|[^\s=]+|=", arpa.read_bytes()), tmp_path / "damaged.arpa"
    odd = b"-inf inf nan 1e999 -1e-999 38 <UNK> . - \\ \0 \xff <s> </s> <unk> \\2-grams:".split()

    def write(chance):
        fields = sound.copy()
        for _ in range(chance.choice([1, 1, 2, 5])):
            at, other = chance.randrange(len(fields)), chance.choice(fields)
            fields[at] = chance.choice([b"", other, other, chance.choice(odd), fields[at] * 400])
        file.write_bytes(b"".join(fields))
        return file.read_bytes()

    fuzz(file, 400, write)


def test_kenlm_binaries(arpa, build_binary, tmp_path):
    sound, file = build_binary(arpa).read_bytes(), tmp_path / "damaged.bin"

    def write(chance):
        content, changes = bytearray(sound), []
        for _ in range(chance.choice([1, 2, 20])):
            at = chance.randrange(88, chance.choice([140, len(sound) - 8]), 4)
            value = chance.choice([*NUMBERS, 0x7FC00000, 0x3F800001, chance.getrandbits(64)])
            size = chance.choice([4, 8])
            content[at : at + size] = (value % 2**64).to_bytes(8, "little")[:size]
            changes.append((at, value, size))
        file.write_bytes(content)
        return changes

    fuzz(file, 400, write)


def test_the_tokenizer():
    pieces = [
        *" \n\r\t\0.!?'’-,3aZé中ßİ😀\u0301\u200d\u2065\ufeff\U0010ffff",
        "Mr.",
        "<s>",
        "x" * 61,
    ]
    choices = {
        "punctuation": [False, True],
        "split_sentences": [False, True],
        "split": ["words", "words", "spaces", str.split],
        "numbers": ["keep", "keep", "drop", "words"],
        "unit": ["words", "words", "characters", "letters", "sentences"],
        "accents": [False, True, True],
        "stem": [False, False, True],
    }
    for seed in range(300 * FACTOR):
        chance = random.Random(seed)
        tokenizer = nk.Tokenizer(**{name: chance.choice(own) for name, own in choices.items()})
        alphabet = [
            *chance.sample(pieces, 6),
            chr(chance.choice([chance.randrange(0xD800), chance.randrange(0xE000, 0x110000)])),
        ]
        texts = ["".join(chance.choices(alphabet, k=chance.randrange(140))) for _ in range(3)]
        tokens = [token for text in texts for token in tokenizer(text)]
        assert nk.count(texts, tokenizer=tokenizer).total() == len(tokens), (seed, texts)


def test_a_header_that_claims_a_trillion_ngrams_allocates_nothing(arpa, build_binary, tmp_path):
    binary, ours = build_binary(arpa), tmp_path / "model.ngk"
    nk.load(arpa).save(ours)
    arpa.write_bytes(re.sub(rb"ngram 3=\d+", b"ngram 3=%d" % 10**12, arpa.read_bytes()))
    content = bytearray(binary.read_bytes())
    struct.pack_into("<Q", content, 124, 10**12)
    binary.write_bytes(content)
    content = ours.read_bytes()
    (size,) = struct.unpack_from("<Q", content, 16)
    header = re.sub(rb"\[\d+, 2\]", b"[%d, 2]" % 10**12, content[32 : 32 + size])
    prefix = content[:16] + struct.pack("<QQ", len(header), xxh3_64_intdigest(header))
    ours.write_bytes(prefix + header + content[32 + size :])

    tracemalloc.start()
    for file in arpa, binary, ours:
        with pytest.raises(nk.FormatError, match="damaged"):
            nk.load(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
