import math
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramkit as nk
from ngramkit.spelling import channel
from ngramkit.spelling.lexicon import NO_WORD, Lexicon
from ngramkit.spelling.search import Searcher
from oracles import train_small
from spelling_data import birkbeck, planted, share_changed, share_mended, share_right, wikipedia

SPELLER = nk.Speller()


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("Helo, wrld! Open 24/7.", "Hello, world! Open 24/7."),
        ("theredfoxran", "the red fox ran"),
        ("We came to gether,\n\tand ate alot.", "We came together,\n\tand ate a lot."),
        (
            "It rained. Becuase of the compnay’s (beleived) luck",
            "It rained. Because of the company’s (believed) luck",
        ),
        ("she said 'teh cat' and left", "she said 'the cat' and left"),
        ("I dont know teh fonetic way", "I don't know the phonetic way"),
        ("I think youre right", "I think you're right"),
    ],
)
def test_corrections(typed, corrected):
    assert SPELLER.correct(typed) == corrected


@pytest.mark.parametrize(
    "text",
    [
        "Nokia paid EUR 3.5 mn in Q3.",
        "Ask Dr. Smiht or Jonh at teh@exmaple.com, see https://exmaple.org/teh or www.exmaple.org",
        "Run ./biuld.sh with my_varaible, #hashtga, <unk>, @freind, iPhnoe and NASAA on the 3rd",
        "The café is naïve; привет, 你好 😀 cafe\u0301",
        "infor-\nmation, hy\u00adphen\u00adation, goin' home in 20 mins, lol, says Gen. Smyth",
        "Run `sudo ls` or printf(x).\n```\nelif stdin\n```",
        "Siobhan",
        "Call Al ong",
        "",
        " \n ",
        "x" * 5000,
    ],
)
def test_what_is_left_alone(text):
    assert SPELLER.correct(text) == text


@given(st.text(st.sampled_from("ateh İßé'’.-\n\u0301 1"), max_size=25))
def test_only_letters_and_spaces_ever_change(text):
    def rest(text):
        return [c for c in text if not c.isalpha() and c not in " '’"]

    assert rest(SPELLER.correct(text)) == rest(text)


def test_a_batch_has_one_result_for_each_text_on_any_number_of_threads():
    texts = ["teh cat", None, "", "good\nbie"] + [
        f"{a}{b}ouse" for a in "bcdfghjklmnpqrstvw" for b in "abcdefghijklmnopqrstuvwxyz"
    ]
    expected = [SPELLER.correct(text or "") for text in texts]
    assert SPELLER.correct_batch(iter(texts), threads=3) == expected


def test_suggestions_and_own_words():
    assert SPELLER.suggest("wrld", 2)[0] == "world"
    own = pickle.loads(pickle.dumps(nk.Speller(words=["Ngramkit", "wrld", "größe"])))
    assert own.correct("ngramkt wrld straße") == "ngramkit wrld straße"


def test_context_mends_real_words_and_joins_them():
    texts = [
        "It was a piece of cake.",
        "A piece of cake, please.",
        "They want peace on earth.",
        "Tell me something new.",
    ]
    speller = nk.Speller(train_small(texts * 2, 3))
    assert SPELLER.correct("a peace of cake") == "a peace of cake"
    assert speller.correct("a peace of cake") == "a piece of cake"
    assert speller.correct("They want piece on earth. Tell me some thing new.") == " ".join(
        texts[2:]
    )
    assert speller.correct_batch(["a pece of cake", "want pece on earth"]) == [
        "a piece of cake",
        "want peace on earth",
    ]


def test_a_short_word_changes_much_only_where_a_model_supports_it():
    speller = nk.Speller(train_small(["It was a piece of cake."] * 2, 3))
    assert speller.correct("a piece ofo cake") == "a piece of cake"
    assert speller.correct("the new usb port") == "the new usb port"
    assert SPELLER.correct("the new usb port") == "the new usb port"


def test_a_model_leaves_sound_text_alone(model):
    text = "He went to the sea. I saw Jo in May. Sales were EUR 5 m in 2009. You're right."
    for lm in model, train_small(["It was a piece of cake.", "They want peace, you 're told."], 3):
        assert nk.Speller(lm).correct(text) == text


@pytest.mark.parametrize(
    "options",
    [
        {"smoothing": "mle"},
        {"tokenizer": nk.Tokenizer(unit="letters")},
        {"tokenizer": nk.Tokenizer(stop_words="en")},
    ],
)
def test_a_model_that_would_damage_text_is_refused(options):
    with pytest.raises(nk.InputError, match="a speller needs"):
        nk.Speller(train_small(["some words"], 2, **options))


def test_a_model_of_another_language_brings_its_own_words():
    speller = nk.Speller(train_small(["Die Straße ist schön grün", "Привет большой мир"], 2))
    assert speller.correct("ist schon grun, превет the") == "ist schön grün, привет the"


def edit_cost(costs, number, typed, meant):
    """The channel without its rules and doubled letters, as a table over all prefixes."""

    def at_an_end(start, end):
        return costs.at_start * (start == 0) + costs.at_end * (end == len(typed))

    table = np.full((len(typed) + 3, len(meant) + 3), math.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(len(typed) + 1, len(meant) + 1):
        steps = []
        if j < len(meant):
            missed = costs.missed[number(meant[j])] + at_an_end(i, i)
            steps.append((0, 1, missed))
        if i < len(typed):
            echoes = typed[i] in typed[max(i - 2, 0) : max(i - 1, 0)] + typed[i + 2 : i + 3]
            added = costs.added[number(typed[i])] + at_an_end(i, i + 1) - channel.ECHO * echoes
            steps.append((1, 0, added))
        if i < len(typed) and j < len(meant):
            replaced = costs.replaced[256 * number(typed[i]) + number(meant[j])] + at_an_end(
                i, i + 1
            )
            steps.append((1, 1, 0 if typed[i] == meant[j] else replaced))
        if len(pair := typed[i : i + 2]) == 2 and pair == meant[j : j + 2][::-1]:
            steps.append((2, 2, channel.SWAPPED + at_an_end(i, i + 2)))
        for down, across, cost in steps:
            table[i + down, j + across] = min(table[i + down, j + across], table[i, j] + cost)
    return table[len(typed), len(meant)]


spellings = st.text(st.sampled_from("admnt"), min_size=1, max_size=7)  # letters of no rule
# Which of two equal letters is the extra one depends on the direction of the search.
spellings = spellings.map(lambda word: re.sub(r"(.)\1+", r"\1", word))


@given(st.dictionaries(spellings, st.integers(1, 15), min_size=1, max_size=25), spellings)
def test_the_search_finds_the_cheapest_words(costs, typed):
    lexicon = Lexicon(costs | {"admnt": 9})
    edits, number = channel.costs_for(lexicon.alphabet, 1), lexicon.alphabet.index
    totals = [
        edit_cost(edits, number, typed, word) + channel.FREQUENCY_WEIGHT * cost
        for word, cost in lexicon.cost_of.items()
    ]
    found = Searcher(lexicon).search([typed], np.array([30.001]), 40, 3, math.inf)
    assert found.totals[found.words != NO_WORD].tolist() == pytest.approx(
        sorted(t for t in totals if t < 30.001)[:3]
    )


def test_real_misspellings(data):
    for pairs, least in (wikipedia(data), 0.845), (birkbeck(data), 0.87):
        assert share_right(SPELLER.correct_batch([wrong for wrong, _ in pairs]), pairs) >= least


def test_clean_news_is_left_nearly_whole(data):
    for name in "phrasebank/all-data.csv", "ag_news/test.csv":
        assert share_changed(SPELLER, list(nk.read(data / name))) < 0.005


def test_context_helps_with_misspellings_in_real_sentences(data):
    speller = nk.Speller(nk.LanguageModel.train(data / "ptb/ptb.train.txt", 3))
    clean = [line.strip() for line in nk.read(data / "ptb/ptb.test.txt")][:1000]
    pairs = planted(clean, wikipedia(data))
    assert share_mended(speller, pairs) > share_mended(SPELLER, pairs) + 0.02
    assert share_changed(speller, clean) < 0.005


def test_a_lone_word_is_corrected_as_it_is_with_a_space_after_it():
    words = [
        "helo",
        "x",
        "the",
        "thered",
        "qqqqqzz",
        "Wrld",
        "recieve",
        "",
        "a" * 60,
        "teh",
        "helo",
    ]
    speller = nk.Speller()
    spaced = speller.correct_batch([f"{word} " for word in words])
    assert speller.correct_batch(words) == [text[:-1] for text in spaced]
