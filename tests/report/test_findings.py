import random
from collections import Counter

import polars as pl
import pytest

import ngramkit as nk
from ngramkit.report import prediction


def test_what_was_read(saved):
    rows = "good day,a\n\ngood day,a\ngood day,b\n?!,b\nbad day for us,b\nfine,\n"
    read = nk.analyze(saved(f"Export\ntext,label\n{rows}", "secret/in.csv")).overview
    assert (read.name, read.texts, read.words, read.different_words) == ("in.csv", 6, 11, 6)
    assert read.left_out == {"title row": 1, "empty row": 1}
    assert (read.duplicates, read.conflicts, read.without_words) == (2, 1, 1)
    assert read.labels.select("label", "texts").rows() == [("b", 3), ("a", 2), ("(no label)", 1)]
    assert read.lengths["texts"].to_list() == [1, 1, 3, 0, 1]


def test_the_lists_are_those_of_count(report, reviews):
    counts, sayings = nk.count(reviews, (1, 3), by=reviews.labels), report.sayings
    for label in "positive", "neutral":
        for n in 1, 3:
            for ours, rank in (
                (sayings.frequent, counts.top),
                (sayings.distinctive, counts.distinctive),
            ):
                expected = rank(sayings.depth, n).filter(label=label)
                own = ours.filter(label=label, n=n).head(sayings.depth)
                assert own.select(expected.columns).rows() == expected.rows()
    here, rest = Counter(), Counter()
    for text, label in zip(reviews, reviews.labels, strict=True):
        (here if label == "neutral" else rest).update(nk.Tokenizer()(text))
    for word, times in sayings.distinctive.filter(label="neutral", n=1)["ngram", "times"].rows():
        expected = rest[word] and here[word] / here.total() / (rest[word] / rest.total())
        assert (times or 0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "hidden", "shown"),
    [
        (
            "It is not up to the bank of England, and it didn't go down",
            {"the", "it is", "the bank", "bank of"},
            {"not", "up", "down", "didn't", "is not", "up to the", "bank of england"},
        ),
        ("Das ist nicht der Preis, und die Ware ist gut", {"das", "der preis"}, {"nicht", "ware"}),
    ],
)
def test_stop_words_are_filler_but_negations_and_directions_never(text, hidden, shown):
    filler = dict(nk.analyze([text]).sayings.frequent["ngram", "filler"].rows())
    assert all(filler[ngram] for ngram in hidden)
    assert not any(filler[ngram] for ngram in shown)


@pytest.mark.parametrize(
    "tokenizer",
    [
        nk.Tokenizer(),
        nk.Tokenizer(stem=True, stop_words="en", punctuation=True),
        nk.Tokenizer.pretokenized(),
        nk.Tokenizer(split=str.split),
    ],
    ids=repr,
)
def test_each_example_is_real_and_marks_its_ngram(tokenizer, reviews):
    texts = [*list(reviews)[:40], "Ça, c’est 😀 TRÈS bien. 这个很好", "x " * 200 + "far end"]
    labels = reviews.labels[:40] + ["odd"] * 2
    examples = nk.analyze(texts, labels, tokenizer=tokenizer).examples
    assert len(examples) > 900
    for (label, ngram), own in examples.items():
        assert own, ngram
        for before, match, after in own:
            whole = f"{before}{match}{after}".strip("…")
            assert any(
                whole in t and label in (None, g) for t, g in zip(texts, labels, strict=True)
            )
            assert " ".join(tokenizer(match)) == ngram


def test_accuracy_is_that_of_evaluate_on_the_same_folds(report, reviews):
    found = report.prediction
    assert found.accuracy.shape[0] == 9
    assert found.best.accuracy == found.accuracy["accuracy"].max() > 0.7
    assert found.best.baseline == pytest.approx(60 / 144)
    assert found.beats_baseline
    assert "great" in found.deciding.filter(label="positive")["ngram"]
    texts = [*reviews]
    for text, label, predicted, _, index, row in found.mistakes.rows():
        assert (text, label, row) == (texts[index], reviews.labels[index], index + 3)
        assert predicted != label


def test_copies_do_not_make_random_labels_look_predictable():
    chance = random.Random(0)
    texts = [" ".join(f"w{chance.randrange(300)}" for _ in range(8)) for _ in range(200)]
    labels = [chance.choice("ab") for _ in texts]
    report = nk.analyze(texts * 5, labels * 5)
    assert len(report.prediction.best.predictions) == 200
    assert not report.prediction.beats_baseline
    assert "do not clearly predict" in report.to_html()


def test_neither_the_order_of_rows_nor_threads_matter(report, reviews):
    other = nk.analyze([*reviews][::-1], reviews.labels[::-1], threads=1)
    assert other.prediction.accuracy.equals(report.prediction.accuracy)
    assert other.sayings.distinctive.equals(report.sayings.distinctive)
    assert other.topics.table["terms"].equals(report.topics.table["terms"])


def test_phrases_topics_and_perplexity(report):
    assert report.phrases.table.row(0)[:3] == ("customer service", 2, 9)
    assert report.topics.table["share"].sum() == pytest.approx(1, abs=0.05)
    assert report.perplexity.by_order["order"].to_list() == [1, 2, 3, 4]
    assert report.perplexity.by_order["perplexity"][1] < report.perplexity.by_order["perplexity"][0]


def test_without_labels_there_is_tone(reviews):
    report = nk.analyze(text for text in reviews)
    assert report.prediction is report.sayings.distinctive is None
    assert report.tone.shares["texts"].sum() == 144
    assert report.topics is not None
    assert "English" in nk.analyze(["Это очень хороший велосипед", "Он не едет"]).skipped["tone"]


def test_five_rows_say_what_is_skipped():
    frame = pl.DataFrame({"text": ["good", "so good", "bad", "sad", "ok"], "label": [*"aabbc"]})
    report = nk.analyze(frame)
    assert {*report.skipped} == {"prediction", "perplexity", "phrases", "topics"}
    assert report.to_html().count("Skipped: ") == 4


def test_many_labels_and_long_texts_are_sampled_and_say_so(monkeypatch, manual):
    monkeypatch.setattr(prediction, "_MOST_WORDS", 15_000)
    texts = manual[0][:1500]
    report = nk.analyze([*texts, " ".join(texts)], [f"L{n % 70}" for n in range(1501)])
    assert report.overview.labels["label"][-1] == "(other labels)"
    assert report.overview.labels["texts"].sum() == 1501
    assert "Sampled" in report.prediction.note
    assert "of the labels" in report.prediction.note
    assert len(report.to_html().encode()) < 3_000_000


def test_a_users_splitter_sees_each_sentence_once(reviews):
    seen = Counter()

    def split(sentence):
        seen[sentence] += 1
        return sentence.split()

    nk.analyze(reviews, tokenizer=nk.Tokenizer(split=split))
    assert seen["Great bike at a great price, highly recommend."] == 1


@pytest.mark.parametrize(
    ("name", "word", "figures"),
    [
        ("search-terms.csv", "new", {"Clicks": 3, "Impr.": 100, "Click rate": 0.03}),
        ("search-terms-de.csv", "schuhe", {"Klicks": 1202, "Kosten": 1031.75}),
        ("keyword-stats.csv", "bicicletas", {"Avg. monthly searches": 5500}),
    ],
)
def test_exports_get_their_figures(name, word, figures, data):
    table = nk.analyze(data / "exports" / name).search_terms.table
    assert table.filter(ngram=word).select(*figures).to_dicts() == [figures]


def test_unreadable_figures_cost_only_their_part_and_name_no_folder(saved):
    report = nk.analyze(saved("Search term,Clicks\nred shoes,2\nred hat,lots\n", "secret/in.csv"))
    assert "row 3" in report.skipped["search_terms"]
    assert "secret" not in report.to_html()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([],), "no words"), ((["?", None],), "no words"), ((["a"], [1, 2]), "2 labels for 1 texts")],
)
def test_mistakes(arguments, message):
    with pytest.raises(nk.InputError, match=message):
        nk.analyze(*arguments)


def test_tone_counts_duplicates():
    report = nk.analyze(["I love it"] * 8 + ["awful", "terrible"])
    assert report.tone.shares["share"].to_list() == [0.8, 0, 0.2]


def test_a_text_under_two_labels_is_not_held_out_from_itself(reviews, report):
    twice = nk.analyze([*reviews] * 2, ["a"] * 144 + ["b"] * 144)
    assert twice.perplexity.by_order.equals(report.perplexity.by_order)
    assert twice.phrases.table.equals(report.phrases.table)


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Das war die beste Lieferung", "Die Ware ist sehr gut"], "de"),
        (["shoes for men", "men boots", "men hat", "red hat"] * 9, "en"),
    ],
)
def test_the_language_needs_several_stop_words_and_survives_cleaning(texts, language):
    report = nk.analyze(texts, tokenizer=nk.Tokenizer(accents=False))
    assert report.overview.language == language
    assert "accents=False" in report.to_html()


def test_tokens_with_spaces_and_labels_with_gaps():
    lists = [["New York", "wins"]] * 2 + [["New York", "loses"], ["Paris", "loses"], ["Rome"]]
    report = nk.analyze(lists, [1.0, 1.0, 2.0, 2.0, float("nan")])
    assert report.sayings.distinctive.filter(label="1", ngram="New\xa0York")["times"][0] == 2.5
    assert report.examples["1", "New\xa0York"] == [("", "New York", " wins")]


def test_a_sum_may_have_the_name_of_one_of_the_tables_own_columns():
    found = nk.analyze(["red hat", "red shoe"], sums={"filler": [1, 2], "count": [3, 4]})
    row = found.search_terms.table.filter(ngram="red").row(0, named=True)
    assert (row["sum of filler"], row["sum of count"], row["filler"]) == (3, 7, False)
