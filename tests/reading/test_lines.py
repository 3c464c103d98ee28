import bz2
import gzip
import lzma

import pytest

import ngramkit as nk
from ngramkit.reading import lines, sources
from oracles import PRETOKENIZED

LINES = ["Le café est très bon.", "", "Voilà, c’est l’été."]
TEXT = "".join(f"{line}\n" for line in LINES)


@pytest.mark.parametrize("block", [64, 1 << 20])
@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode()[:-1],
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        gzip.compress(TEXT.encode(), mtime=0),
        gzip.compress(TEXT.encode()[:9], mtime=0) + gzip.compress(TEXT.encode()[9:], mtime=0),
        bz2.compress(TEXT.encode()),
        lzma.compress(TEXT.encode()),
    ],
    ids=["plain", "unended", "bom", "crlf", "cr", "gz", "gz-members", "bz2", "xz"],
)
def test_every_form_gives_the_same_lines(saved, monkeypatch, content, block):
    monkeypatch.setattr(sources, "BATCH_BYTES", block)
    texts = nk.read(saved(content))
    assert list(texts) == list(texts) == LINES


@pytest.mark.parametrize("block", range(1, 12))
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_may_end_anywhere(saved, monkeypatch, block, line_end):
    monkeypatch.setattr(sources, "BATCH_BYTES", block)
    assert list(nk.read(saved(TEXT.replace("\n", line_end).encode()))) == LINES


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_common_encodings_are_recognised(saved, encoding):
    with pytest.warns(nk.DataWarning, match="line 1 is not UTF-8; reading the file as"):
        assert list(nk.read(saved(TEXT.encode(encoding)))) == LINES


def test_windows_1252_is_recognised_after_a_long_ascii_start(saved):
    with pytest.warns(nk.DataWarning, match="line 200001 .* cp1252"):
        texts = list(nk.read(saved(b"plain text\n" * 200_000 + TEXT.encode("cp1252"))))
    assert texts[200_000:] == LINES


def test_one_stray_byte_does_not_garble_later_utf8(saved):
    path = saved(b"bad \xff byte\n" + b"plain text here\n" * 40_000 + "café naïve\n".encode())
    with pytest.warns(nk.DataWarning), pytest.raises(nk.InputError, match="UTF-8 follows"):
        nk.count(path)


def test_windows_1252_may_hold_valid_utf8_by_chance(saved):
    text = "The CAFÉ’s menu. " + " ".join(LINES)
    with pytest.warns(nk.DataWarning, match="cp1252"):
        assert list(nk.read(saved(text.encode("cp1252")))) == [text]


def test_utf16_without_its_mark_must_be_named(saved):
    path = saved("hello world\n".encode("utf-16-le"))
    with pytest.raises(nk.InputError, match="full of NUL bytes"):
        nk.count(path)
    with pytest.raises(nk.InputError, match="line 1"):
        nk.count(nk.read(path, encoding="utf-16"))
    assert list(nk.read(path, encoding="utf-16-le")) == ["hello world"]


def test_other_encodings_must_be_named(saved):
    path = saved("привет мир как дела\n".encode("cp1251"))
    with pytest.raises(nk.InputError, match=r"line 1: byte 0xEF .*--encoding"):
        list(nk.read(path))
    assert list(nk.read(path, encoding="cp1251")) == ["привет мир как дела"]
    with pytest.raises(nk.InputError, match="unknown encoding"):
        nk.read(path, encoding="klingon")


@pytest.mark.parametrize("line_end", ["\n", "\r"])
@pytest.mark.parametrize("sound_lines", [1, 300_000])
@pytest.mark.parametrize("damage", [b"\xff here\n", b"\xed\xa0\x80\n", b"\xc3"])
def test_invalid_utf8_is_an_error_with_its_line(saved, sound_lines, damage, line_end):
    path = saved(f"café au lait{line_end}".encode() * sound_lines + b"bad " + damage.rstrip())
    with pytest.raises(nk.InputError, match=rf"text.txt, line {sound_lines + 1}: byte 0x.* UTF-8"):
        nk.count(path)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_off_compressed_file_is_an_error(saved, compress):
    with pytest.raises(nk.InputError, match="cut off or damaged"):
        nk.count(saved(compress(TEXT.encode())[:-5]))


def test_a_stray_cr_among_lf_is_white_space(saved):
    assert nk.count(saved(b"a\rb\n"), 2, tokenizer=PRETOKENIZED)["a b"] == 1


def test_files_do_not_run_into_each_other(saved):
    texts = nk.read(saved(b"a b", "one"), saved(b"", "empty"), saved(b"c d", "two"))
    assert set(nk.count(texts, 2)) == {("a", "b"), ("c", "d")}


def test_a_line_of_100_megabytes(saved):
    counts = nk.count(saved(b"one two three four. Five " * 4_000_000), n=2)
    assert counts["two three"] == 4_000_000
    assert counts["five one"] == 3_999_999
    assert len(counts) == 4


def test_a_line_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(lines, "MAX_TEXT_BYTES", 100)
    with pytest.raises(nk.InputError, match="limit for one text"):
        nk.count(saved(b"x" * 200))


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("mr/rt-polarity.neg", 5331),
        ("mr/rt-polarity.pos", 5331),
        ("phrasebank/all-data.csv", 4846),
        ("sms/SMSSpamCollection", 5574),
    ],
)
def test_public_files_have_their_lines(data, name, size):
    assert len(list(nk.read(data / name, format="lines"))) == size
