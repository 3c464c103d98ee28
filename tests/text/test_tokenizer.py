import re
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramkit as nk
from oracles import PRETOKENIZED

WORDS, MARKS = nk.Tokenizer(), nk.Tokenizer(punctuation=True)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("vitamin C plan B", "vitamin c plan b"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("don't don’t donʼt", "don't don't don't"),
        ("café cafe\u0301 CAFÉ café's", "café café café café's"),
        ("EUR 3.5 mn, up 100,000", "eur 3.5 mn up 100,000"),
        ("'quoted' dogs' the 1990's", "quoted dogs the 1990's"),
        ("a.b 3.x x,3 3, 4", "a b 3 x x 3 3 4"),
        ("well-known snake_case", "well known snake_case"),
        ("東京タワーへ行くiPhone15", "東 京 タ ワ ー へ 行 く iphone15"),
        ("か\u3099き", "が き"),
        ("한국어 문장", "한국어 문장"),
        ("ΟΔΟΣ.Α Привет", "οδος α привет"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("co\xadoperate\xa0now\u200bthen \ufeffok", "cooperate now then ok"),
        ("a\0b\x1bc", "a b c"),
        ("\x1b[1;32mgreen\x1b[0m \x1b[5 miles", "green 5 miles"),
        ("", ""),
    ],
)
def test_words(text, tokens):
    assert WORDS(text) == tokens.split()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't pay $3.50, ok?!", "don't pay $ 3.50 , ok ? !"),
        ("«Oui»—ça", "« oui » — ça"),
        ("hi👍🏽👨‍👩‍👧🇫🇷🇩🇪x", "hi 👍🏽 👨‍👩‍👧 🇫🇷 🇩🇪 x"),
    ],
)
def test_punctuation(text, tokens):
    assert MARKS(text) == tokens.split()


def test_no_character_gives_an_empty_token():
    text = " ".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    sentences = MARKS.sentences(text)
    assert all(all(tokens) and tokens for tokens in sentences)
    assert nk.count([text], tokenizer=MARKS).total() == sum(map(len, sentences))


def test_case_can_be_kept():
    assert nk.Tokenizer(lowercase=False)("Don’t STOP") == ["Don't", "STOP"]


_MARK = r"[\u0301\u093f\u3099]"
_LETTER = r"[[\p{L}_]--[\p{Han}\p{Hiragana}]]"
_WORD = rf"(?:{_LETTER}|\d)(?:{_LETTER}|\d|{_MARK}|['’](?={_LETTER})|(?<=\d{_MARK}*)[.,](?=\d))*"
_TOKEN = regex.compile(rf"(?V1){_WORD}|[^\s\0{_MARK}]{_MARK}*")
_ALPHABET = "abZ_19٣'’.,!?\"- \t\n\r\0\xa0éЯन\u0301\u093f\u3099中か。—€𝒜𠀀"


@settings(max_examples=1500)
@given(st.text(_ALPHABET, max_size=40), st.integers(0, 70))
def test_tokens_equal_a_regular_expression_at_any_alignment(text, indent):
    found = _TOKEN.findall(text)
    spelled = [unicodedata.normalize("NFC", t.lower().replace("’", "'")) for t in found]
    assert MARKS(" " * indent + text) == spelled
    assert WORDS(" " * indent + text) == [t for t in spelled if t[0].isalnum() or t[0] == "_"]


@settings(max_examples=300)
@given(st.text(st.characters(codec="utf-8", max_codepoint=0x33FF, categories=["L", "Zs", "P"])))
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    assert WORDS(unicodedata.normalize("NFD", text)) == WORDS(unicodedata.normalize("NFC", text))


@settings(max_examples=300)
@given(st.lists(st.text(), max_size=5), st.sampled_from([WORDS, MARKS, PRETOKENIZED]))
def test_counting_sees_the_same_tokens(texts, tokenizer):
    counts = nk.count(texts, tokenizer=tokenizer)
    tokens = [token for text in texts for token in tokenizer(text)]
    assert dict(counts.items()) == {(token,): tokens.count(token) for token in tokens}


@given(st.text("aB.<é\xa0\x85 \t\n\r\v\f\0", max_size=150))
def test_pretokenized_splits_at_ascii_white_space_and_changes_nothing(text):
    lines = text.removesuffix("\n").split("\n")
    assert PRETOKENIZED.sentences(text) == [re.findall(r"[^ \t\r\v\f\0]+", line) for line in lines]


@pytest.mark.parametrize(
    "parts",
    [
        "Sales fell.| Prices rose.",
        "sales fell.| prices rose.| so did it.| fine",
        "Sales fell .| Prices rose .",
        "Dr. Lee joined Acme Inc. in May.",
        "He left Acme Inc.| The board agreed.",
        "J. R. Smith met the U.S. Army, e.g. at 5 p.m. on Jan. 5.",
        "They chose plan B.| It worked.",
        "See No. 5 and approx. ten more.",
        "It rose 3.5 percent in 2009.| Costs fell to 5m.| Nokia didn't.| Others did.",
        "Visit example.com today!| Really?!| Yes.",
        '"Why?" he asked.| "Because."| She left.',
        "Well... maybe.| Wait…| No.",
        "one line\n|another\r\n\r\n|a third",
        "他说：“你好。”|我们走吧！|“好。”",
        "यह घर है।| वह पेड़ है।",
        "Он жил на ул. Ленина.| Потом уехал.",
    ],
)
def test_sentences(parts):
    whole = nk.Tokenizer(punctuation=True, split_sentences=False)
    assert MARKS.sentences(parts.replace("|", "")) == [whole(part) for part in parts.split("|")]


def test_a_text_can_be_one_sentence():
    assert nk.Tokenizer(split_sentences=False).sentences("A b. C\nd") == [["a", "b", "c", "d"]]


@pytest.mark.parametrize("unit", [".", "。", "”", ". ", "'\u0301", "\u0301", "🇫", "a.", '."', " "])
def test_long_runs_take_linear_time(unit):
    assert MARKS("x." + unit * 300_000 + " end")[-1] == "end"


def test_settings_are_checked_and_frozen():
    with pytest.raises(nk.InputError, match="split must be"):
        nk.Tokenizer(split="lines")
    with pytest.raises(nk.InputError, match="lowercase must be"):
        nk.Tokenizer(lowercase="no")
    with pytest.raises(AttributeError):
        WORDS.lowercase = False
    with pytest.raises(TypeError, match="one text"):
        WORDS(["a"])
    with pytest.raises(TypeError, match="as split="):
        nk.count(["a"], tokenizer=str.split)


def test_a_word_with_very_many_marks_is_composed_as_by_python():
    word = "a" + "\u0301\u0323\u0344\u0903\u0f73\u0316" * 200 + "\u0301\u0323" * 900
    assert nk.Tokenizer()(word) == [unicodedata.normalize("NFC", word)]
