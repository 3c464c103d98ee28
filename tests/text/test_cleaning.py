import pickle
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer

import ngramkit as nk
from ngramkit.text import replacing
from oracles import counter, train_small, zipf_lines

T = nk.Tokenizer


@pytest.mark.parametrize(
    ("settings", "text", "tokens"),
    [
        ({"symbols": True}, "Up 5%, or $3! 😀", "up 5 % or $ 3 😀"),
        ({"punctuation": True, "symbols": False}, "Up 5%, or $3! 😀", "up 5 , or 3 !"),
        ({"accents": False}, "Café Łódź naïve Ελλάδα", "cafe lodz naive ελλαδα"),
        ({"accents": False}, "мой नमस्ते 한국 が", "мой नमस्ते 한국 が"),
        ({"numbers": "drop"}, "Q3 rose 3.5 to 100,000 or ٣", "q3 rose to or"),
        ({"numbers": "words"}, "3 of 21 or ٣", "three of twenty one or three"),
        ({"numbers": "words"}, "3.5, 100,000", "three point five one hundred thousand"),
        ({"numbers": "words"}, "007 1,2 1.2.3 1234567890123456", "007 1,2 1.2.3 1234567890123456"),
        ({"numbers": "words", "language": "German"}, "1.000 3,5", "eintausend drei komma fünf"),
        ({"stop_words": "english"}, "The best new shoes aren’t here", "best new shoes"),
        ({"stop_words": True, "lowercase": False}, "The Bank OF England", "Bank England"),
        ({"stop_words": ["EUR", "don’t"]}, "Don't pay eur", "pay"),
        ({"stop_words": "de", "stem": True}, "Die Häuser für Kinder", "haus kind"),
        ({"stop_words": "de", "accents": False}, "für fur Größe", "große"),
        ({"stop_words": "polish"}, "ale kot", "kot"),
        ({"stop_words": "en"}, "I'm sure they've John's", "sure john's"),
        ({"stop_words": "fr"}, "C'est l'homme qu'il voit aujourd'hui", "homme voit aujourd'hui"),
        ({"stop_words": "hebrew"}, "אני עם חתול", "חתול"),
        ({"stop_words": "el"}, "και το γάτα της είναι", "γάτα"),
        ({"stop_words": ["Co."]}, "Acme Co. rose", "acme rose"),
        ({"stem": True, "lowercase": False}, "RUNNING iPhones Ponies", "RUN iPhon Poni"),
        ({"lemmas": True, "lowercase": False}, "Mice Apple 5 m it's", "Mouse Apple 5 m it's"),
        ({"stem": True}, "generously running", "generous run"),
        ({"stem": "porter"}, "generously running", "gener run"),
        ({"stem": "porter", "stop_words": "en"}, "this was willing", "will"),
        ({"lemmas": True}, "I was told mice don't xyzzy", "i be tell mouse don't xyzzy"),
        ({"lemmas": True, "language": "de"}, "Haus Häuser Tag gingen", "haus haus tag gehen"),
        ({"unit": "characters"}, "To be, é", "t o ␣ b e ␣ é"),
        ({"unit": "characters", "punctuation": True}, "a, b 你好", "a , ␣ b ␣ 你 好"),
        ({"unit": "characters", "numbers": "words"}, "21", "t w e n t y ␣ o n e"),
        ({"unit": "letters"}, "it's 4 नमस्", "i t s न म स्"),
        ({"split": "spaces", "stem": True}, "<s> Cats , </s>", "<s> cat , </s>"),
    ],
)
def test_each_setting_by_every_route(settings, text, tokens):
    tokenizer = T(**settings)
    assert tokenizer(text) == tokens.split()
    counts = nk.count([text, "", text], tokenizer=tokenizer)
    assert dict(counts.items()) == Counter((token,) for token in tokens.split() * 2)
    assert pickle.loads(pickle.dumps(tokenizer)) == tokenizer


def test_porters_vocabulary_stems_exactly(data):
    words, stems = (
        (data / "porter" / n).read_text().split("\n") for n in ("voc.txt", "output.txt")
    )
    stemmed = T(split="spaces", stem="porter").sentences("\n".join(words))
    assert list(map("".join, stemmed)) == stems[:-1]


def test_a_large_corpus_is_cleaned_as_nltk_cleans_it(manual, monkeypatch):
    monkeypatch.setattr(replacing, "_MAX_REMEMBERED", 3000)
    lines = [" ".join(re.findall("[a-z]{3,}", line)) for line in manual[0]] * 3
    lines += zipf_lines(40_000, 5000)
    random.Random(0).shuffle(lines)
    tokenizer = T(stop_words="en", stem="porter")
    stem = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem
    stems = {word: stem(word) for word in set(" ".join(lines).split()) - tokenizer.stop_words}
    expected = counter([[stems[w] for w in line.split() if w in stems] for line in lines], [1, 2])
    for threads in 1, 4:
        counts = nk.count(lines, (1, 2), tokenizer=tokenizer, threads=threads)
        assert dict(counts.items()) == expected


def test_a_stop_list_from_a_file(saved):
    path = saved("# currencies\r\nEUR\r\nmn, Café\r\n".encode("utf-8-sig"))
    assert T(stop_words=path).stop_words == {"eur", "mn", "café"}


def test_a_stop_word_that_cannot_match_gets_a_remark():
    with pytest.warns(nk.DataWarning, match="'e-mail' are several tokens"):
        T(stop_words=["the", "3.5", "%", "e-mail"])


def test_settings_that_mean_the_same_are_equal():
    assert T(stop_words="english") == T(stop_words=True, language="en")
    assert T(stop_words=[]) == T()
    assert nk.ngrams("the end", 1, tokenizer=T(stop_words=[], trim=True)) == [("the",), ("end",)]


def test_a_listed_ngram_can_be_looked_up_as_it_is_written():
    texts, tokenizer = ["Costs increased by far"], T(stem=True)
    counts, model = (
        nk.count(texts, 2, tokenizer=tokenizer),
        train_small(texts, 2, tokenizer=tokenizer),
    )
    assert counts["cost increas"] == counts["costs increase"] == 1
    assert (
        model.prob("by", "increas")
        == model.prob("by", "increased")
        == model.prob("by", ["increas"])
    )


def test_a_character_model_sees_the_spaces_of_a_context():
    model = train_small(["of the of two oft"], 3, tokenizer=T(unit="characters"))
    assert model.prob("t", "of ") == model.prob("t", [*"of␣"]) != model.prob("t", "of")
    assert model.prob(" ", "of") == model.prob("␣", [*"of"])


def test_removing_stop_words_makes_neighbours_and_trimming_does_not():
    text = "The Bank of England"
    assert nk.ngrams(text, (2, 3), tokenizer=T(stop_words="en")) == [("bank", "england")]
    assert nk.ngrams(text, (2, 3), tokenizer=T(trim=True)) == [("bank", "of", "england")]
    assert dict(nk.count([text], (2, 3), tokenizer=T(trim=True))) == {("bank", "of", "england"): 1}


def test_trimming_tells_stop_words_from_stems():
    tokenizer = T(trim=True, stem="porter")
    assert nk.ngrams("This was owned by cats", 1, tokenizer=tokenizer) == [("owned",), ("cat",)]


@given(st.lists(st.lists(st.sampled_from("abcdef7XY"), max_size=12), max_size=8))
def test_trimmed_counts_are_those_without_a_stop_word_at_an_end(lists):
    tokenizer = T(stop_words=["x", "y"], trim=True, lowercase=False, numbers="drop")
    counts = nk.count(map(" ".join, lists), (1, 4), by=["all"] * len(lists), tokenizer=tokenizer)
    found = counter(lists, range(1, 5))
    expected = {
        ngram: n
        for ngram, n in found.items()
        if (ngram[0] + ngram[-1]).islower() and "7" not in ngram
    }
    assert dict(counts.items()) == expected
    assert (
        Counter(g for own in lists for g in nk.ngrams(own, (1, 4), tokenizer=tokenizer)) == expected
    )
    assert {tuple(row[1].split()): row[3] for row in counts.top(None).rows()} == expected


def test_letter_bigrams_stay_within_words_and_character_bigrams_do_not():
    letters, characters = (
        nk.count(["The hen. Then"], 2, tokenizer=T(unit=unit)) for unit in ("letters", "characters")
    )
    assert letters.top().rows() == [("he", 2, 3), ("en", 2, 2), ("th", 2, 2)]
    assert (characters["e␣"], characters[" H"], characters["nt"], characters["he"]) == (1, 1, 0, 3)


def test_sentences_as_units():
    tokenizer = T(unit="sentences", stop_words=["so"])
    assert tokenizer("Sales fell. So. Prices rose!") == ["sales fell", "prices rose"]
    counts = nk.count(["A be. C de.", "", "A be! C de", "C de"], (1, 2), tokenizer=tokenizer)
    assert counts.top().rows() == [("c de", 1, 3), ("a be", 1, 2), ("a be | c de", 2, 2)]
    assert counts["a be | c de"] == 2


def at_slashes(sentence):
    return re.split("([/.])", sentence)


def test_a_users_splitter_gets_sentences_and_its_tokens_are_cleaned():
    tokenizer = T(split=at_slashes, stop_words=["the"])
    assert tokenizer.sentences("The/New York/ /Times. Fine") == [["new york", "times"], ["fine"]]
    counts = nk.count(["", "a/b/! c", "/", "a/b"], 2, by=[1, 2, 3, 4], tokenizer=tokenizer)
    assert counts.top().rows() == [(2, "a b", 2, 1), (4, "a b", 2, 1)]


def test_a_file_names_the_splitter_and_a_pickle_keeps_it(tmp_path):
    tokenizer = T(split=at_slashes)
    model = train_small(["a b/c", "c/a b"], 2, tokenizer=tokenizer)
    model.save(tmp_path / "model")
    score = model.score(["a b", "c"])
    assert pickle.loads(pickle.dumps(model)).score("a b/c") == score
    assert nk.load(tmp_path / "model", tokenizer=tokenizer).score("a b/c") == score
    assert nk.load(tmp_path / "model").score(["a b", "c"]) == score
    with pytest.raises(nk.InputError, match=r"function at_slashes, .*--splitter"):
        nk.load(tmp_path / "model").score("a b/c")


def test_saved_counts_take_their_splitter_back_and_keep_their_other_settings(tmp_path):
    counts = nk.count(["dogs/cats"], tokenizer=T(split=at_slashes, stem=True))
    counts.save(tmp_path / "counts")
    assert nk.load(tmp_path / "counts", tokenizer=T(split=at_slashes))["dogs"] == 1
    assert (nk.load(tmp_path / "counts") + counts)["dogs"] == 2


@pytest.mark.parametrize("name", ["model.ngk", "model.arpa"])
@pytest.mark.parametrize(
    "settings", [{"stop_words": "en", "stem": True}, {"unit": "characters", "numbers": "words"}]
)
def test_a_model_keeps_its_cleaning(tmp_path, name, settings):
    texts = ["The cats are running. Dogs ran 3 miles.", "the", "A cat runs"]
    model = train_small(texts, 3, tokenizer=T(**settings))
    model.save(tmp_path / name)
    loaded = nk.load(tmp_path / name)
    assert loaded.tokenizer == model.tokenizer
    assert list(map(loaded.score, texts)) == pytest.approx(model.score_batch(texts), abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stop_words": "klingon"}, "unknown language"),
        ({"stop_words": "xh"}, "no stop list"),
        ({"stop_words": [1]}, "list of strings"),
        ({"stem": "lancaster"}, "stem must be"),
        ({"stem": "porter", "language": "de"}, "English alone"),
        ({"stem": True, "language": "zh"}, "no stemmer"),
        ({"lemmas": True, "language": "zu"}, "no lemmas"),
        ({"numbers": "words", "language": "zu"}, "no number words"),
        ({"unit": "letters", "trim": True}, "cannot be trimmed"),
        ({"split": len}, "list of strings, not 3"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(nk.InputError, match=message):
        T(**settings)("a b")
