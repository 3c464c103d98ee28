import logging

import pytest

import ngramkit as nk
from oracles import REVIEWS, as_csv, pairs


@pytest.fixture
def read(saved):
    return lambda content, **options: nk.read(saved(content, "t.csv"), **options)


def test_one_line_says_what_was_chosen_read_and_left_out(read, caplog):
    docs = read("Export\n\nText,Label\nGood film,pos\n\n,neg\nDull film,\nTotal: 2,\n")
    assert pairs(docs) == [("Good film", "pos"), ("Dull film", None)]
    assert docs.left_out == {"title row": 1, "empty row": 1, "row without text": 1, "total row": 1}
    assert docs.summary.endswith(
        "t.csv: 2 rows; text from column 'Text'; labels from column 'Label' (pos: 1, none: 1); "
        "left out 1 title row, 1 empty row, 1 row without text, 1 total row"
    )
    assert caplog.record_tuples == [("ngramkit", logging.WARNING, f"ngramkit: {docs.summary}")]


def test_labels_that_differ_in_case_spaces_or_unicode_form_are_one(read):
    labels = [
        "ÉTÉ",
        "Été",
        " été\xa0",
        "E\u0301te\u0301",
        "Ｈiver",
        "Hiver",
        "Hiver",
        "1.0",
        "1",
        "1",
    ]
    docs = read(as_csv([("text", "label"), *(("some words", label) for label in labels)]))
    assert docs.labels == ["Été"] * 4 + ["Hiver"] * 3 + ["1"] * 3


@pytest.mark.parametrize("text", ["Second answer", " second  ANSWER", "second_answer", 3, "3"])
def test_a_column_is_a_name_or_a_number(read, text):
    docs = read("Team,First answer,Second answer\nA,one two,three four\n", text=text, label=1)
    assert pairs(docs) == [("three four", "A")]


def test_several_columns_are_joined(read):
    docs = read("title,body\nBig news,Profit rose\n,Sales fell\n", text=["title", 2])
    assert list(docs) == ["Big news\nProfit rose", "Sales fell"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,pro,con\n1,light to carry,dear to buy\n", {}, r"--text .*1 'id', 2 'pro', 3 'con'"),
        ("1,2\n3,4\n", {}, r"no evident column of text.* 1 \('1'…\)"),
        ("text,label\na b,c\n", {"text": "body"}, "no column 'body'.* 1 'text', 2 'label'"),
        ("text,label\na b,c\n", {"label": 3}, "no column 3"),
        ("text,label\na b,c\n", {"text": 0}, "no column 0"),
        ("id,note,note\n1,a b,c d\n", {"text": "note"}, "2 columns called 'note'"),
        ("text,a,b\n" + "p q,x,y\nr s,y,x\n" * 2, {"label": "label"}, "column of labels.*--label"),
    ],
)
def test_an_unclear_column_is_an_error_that_lists_them(read, content, options, message):
    with pytest.raises(nk.InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    "first", [("Fine", "positive"), ("A label of its own is here", "mixed"), ("No label here", "")]
)
def test_a_file_without_a_header_keeps_its_first_row(read, first):
    assert next(iter(read(as_csv([first, *REVIEWS])))) == first[0]


SENTENCES = [f"The delivery took {days} days to come" for days in range(30)]


@pytest.mark.parametrize(
    ("first", "others"),
    [
        ("Timestamp,What could we do to improve our service?", "1/1/2024 10:{:02}:00"),
        ("Department,Please tell us what you think of your manager", "Sales"),
        ("Term,What did you like", "Fall 2023"),
        ("Body,Opinion", "sedan"),
        ("Name,Opinion", "Alice{}x"),
        (",0", "{}"),
        ("Report\nAll time\nAccount X\n" * 12 + "Campaign,Search term", "Shoes"),
    ],
)
def test_a_header_is_found_and_the_prose_is_the_text(read, first, others):
    rows = (f"{others.format(number)},{text}\n" for number, text in enumerate(SENTENCES))
    assert list(read(f"{first}\n{''.join(rows)}")) == SENTENCES


@pytest.mark.parametrize("first", ["love,i feel romantic too", "feedback,How do I reset it."])
@pytest.mark.parametrize("rows", [4, 30])
def test_a_label_that_occurs_once_does_not_make_a_header(read, first, rows):
    body = "".join(f"{'ab'[n % 2]},{text}\n" for n, text in enumerate(SENTENCES[:rows]))
    assert len(read(f"{first}\n{body}")) == rows + 1


def test_a_header_may_name_only_the_text(read):
    assert list(read("text,,\na b,1,x\nc d,2,y\n")) == ["a b", "c d"]


def test_a_first_row_that_comes_again_is_data(read):
    assert len(read("The cat,DT\nsat down,VB\nThe cat,DT\nran off,VB\n")) == 4
    assert len(read("neutral,Feedback\npositive,It works well\nnegative,It does not\n")) == 3


def test_years_may_be_column_names(read):
    assert read("Produkt;2023;2024\nrote Schuhe;5;7\nalte Hüte;1;2\n").numbers("2024").rows() == [
        (7,),
        (2,),
    ]


def test_a_target_that_is_a_measure_is_no_label(read):
    assert (
        read(as_csv([("text", "target"), *((t, n / 7) for n, t in enumerate(SENTENCES))])).labels
        is None
    )


def test_the_header_can_be_stated(read):
    assert list(read("shoes\nhats\n", header=True)) == ["hats"]
    assert list(read("text\nhats\n", header=False)) == ["text", "hats"]


def test_the_search_term_wins_over_the_keyword_and_the_campaign(read):
    content = "Campaign,Keyword,Search term\nAll our running shoes,buy cheap red shoes,shoes\n"
    assert list(read(content)) == ["shoes"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("term,clicks\ntotal,5\ntotal gym,2\nTotal,7\n", ["total", "total gym"]),
        ("term,clicks\nshoes,5\nGrand Total:,5\n", ["shoes"]),
        ("Suchbegriff;Klicks\nhut;5\nGesamt: Konto;5\nSumme;5\n", ["hut"]),
        ("term,ad,clicks\nTotal,oil,5\nshoes,feet,1\nTotal, --,6\n", ["Total", "shoes"]),
        ("term,clicks\nshoes,5\nTotal - Search,5\n\n©2026 All rights reserved\n", ["shoes"]),
        ("term,clicks\nshoes,5\nnew term,\n,5,Grand total\n", ["shoes", "new term"]),
        ("March\nterm,clicks\nshoes,5\nApril\nterm,clicks\nhats,1\n", ["shoes", "hats"]),
        ("text,rating\nTotal: a waste,1\nFine,4\n", ["Total: a waste", "Fine"]),
        (
            "label,text\nTotal,Oil prices fell\nShell,Gas rose\nTotal,2\n",
            ["Oil prices fell", "Gas rose"],
        ),
    ],
)
def test_totals_are_left_out_and_texts_that_look_like_them_are_not(read, content, texts):
    assert list(read(content)) == texts


@pytest.mark.parametrize("content", ["", "\n\n", "text,label\n", "\ufeff"])
def test_a_table_without_rows(read, content):
    assert (list(read(content)), len(nk.count(read(content)))) == ([], 0)


def numbers(read, cells, separator=";", **options):
    rows = [("term", "value"), *(("some term", cell) for cell in cells)]
    docs = read(as_csv(rows, delimiter=separator), **options)
    return docs.numbers("value")["value"].to_list()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2", "1,200", "24,000"], [2, 1200, 24000]),
        (["2", "1.200", "1.024.000"], [2, 1200, 1024000]),
        (["1,030.25", "$4", "US$ 1.50", "2.5 EUR"], [1030.25, 4, 1.5, 2.5]),
        (["1.030,25 €", "1 030,5", "1\u202f200", "3 kr"], [1030.25, 1030.5, 1200, 3]),
        (["1'030.25", "12,34,567", ".5", "1.5E+03", "１２"], [1030.25, 1234567, 0.5, 1500, 12]),
        (["5.00%", "50 %"], [0.05, 0.5]),
        (["-1", "−2", "(3.50)", "4-", "-$5", "$-6", "+7"], [-1, -2, -3.5, -4, -5, -6, 7]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["1", "", " --", "n/a", "#DIV/0!", "$ -"], [1, None, None, None, None, None]),
    ],
)
def test_numbers_as_spreadsheets_write_them(read, cells, values):
    assert numbers(read, cells) == values


def test_an_ambiguous_number_is_settled_by_the_table_or_refused(read):
    assert read("term;a;b\nsome term;1.234;0,5\n").numbers("a").item() == 1234
    assert numbers(read, ["1.234"], separator=",") == [1.234]
    assert numbers(read, ["1.250", "0", "3.125"], separator=",") == [1.25, 0, 3.125]
    assert read("term,a,b\nx y,1.250,0.5\nx z,2,1\n").numbers("a").rows() == [(1.25,), (2,)]
    with pytest.raises(nk.InputError, match="may have thousands or decimals"):
        numbers(read, ["1.200", "2"], separator=",")
    assert numbers(read, ["1.234"], decimal=",") == [1234]
    with pytest.raises(nk.InputError, match=r"row 3, column 'value': '1.234' may .*--decimal"):
        numbers(read, ["7", "1.234"])


@pytest.mark.parametrize("cell", ["many", "1.2K", "< 10", "1,5", "1.2.3", "1 2"])
def test_a_cell_that_is_no_number_is_an_error_with_its_row(read, cell):
    with pytest.raises(nk.InputError, match=r"row 4, column 'value': .* is not a number"):
        numbers(read, ["1.5", "2.5", cell])


def totals(path, *columns, **options):
    docs = nk.read(path)
    frame = nk.count(docs, sums=docs.numbers(*columns)).top(None, **options)
    return len(docs), {row[0]: row[3:] for row in frame.rows()}


def test_the_exports(data):
    folder = data / "exports"
    terms, found = totals(folder / "search-terms.csv", "Clicks", "Impr.", ratios=["Clicks/Impr."])
    assert (terms, found["new"], found["shoes"][0], found["total"][0]) == (
        5,
        (3, 100, 0.03),
        1205,
        1200,
    )
    assert totals(folder / "search-terms-de.csv", "Klicks", "Kosten")[1]["schuhe"] == (
        1202,
        1031.75,
    )
    assert totals(folder / "keyword-stats.csv", "Avg. monthly searches")[1]["bicicletas"] == (5500,)
