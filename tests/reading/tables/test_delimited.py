import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramkit as nk
from ngramkit.reading import lines, sources
from oracles import REVIEWS, as_csv, pairs

TABLE = [("id", "review", "sentiment", "price")]
TABLE += [(n, text, label, f"{n}.50") for n, (text, label) in enumerate(REVIEWS, 1)]
CSV = as_csv(TABLE)
HEADER, BODY = CSV.split("\n", 1)

FORMS = {
    "plain": CSV,
    "semicolons": as_csv(TABLE, delimiter=";"),
    "tabs": as_csv(TABLE, delimiter="\t"),
    "pipes": as_csv(TABLE, delimiter="|"),
    "all quoted": as_csv(TABLE, quoting=csv.QUOTE_ALL),
    "spaces after commas": "".join(
        ", ".join(as_csv([[cell]]).strip() for cell in row) + "\n" for row in TABLE
    ),
    "backslashes": CSV.replace('""', '\\"'),
    "unescaped quotes": CSV.replace('""', '"'),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "mixed line ends": CSV.replace("\n", "\r", 2).replace("\n", "\r\n", 2),
    "unended": CSV.rstrip(),
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "title": 'Reviews, March\n"March 1, 2026"\n\n' + CSV,
    "title saved by a spreadsheet": "Reviews,,,\n,,,\n" + CSV,
    "details": "Title,My reviews\nRows,6\n\n" + CSV,
    "separator line": "sep=;\n" + as_csv(TABLE, delimiter=";"),
    "group names": "Row,What was said,,Sale\n" + CSV,
    "names in capitals": HEADER.upper().replace(",", " , ") + "\n" + BODY,
    "unknown names": "Nr,Anmerkung,Urteil,Betrag\n" + BODY,
    "no header": BODY,
    "title and no header": "Reviews\n\n" + BODY,
    "empty rows": CSV.replace("\n", "\n\n", 3) + ",,,\n  \n",
    "trailing commas": CSV.replace("\n", ",\n"),
    "trailing commas below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "total in the first column": CSV + "Total,,,24.00\n",
    "total in the text column": CSV + ",Total: all reviews,,24.00\n",
    "reversed": as_csv(row[::-1] for row in TABLE),
    "header repeated": CSV + HEADER + "\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(saved, form):
    assert pairs(nk.read(saved(FORMS[form], "reviews.CSV"))) == REVIEWS


@pytest.mark.parametrize("form", ["plain", "semicolons", "tabs", "utf-16", "title", "no header"])
def test_a_table_is_recognised_under_any_name(saved, form):
    assert pairs(nk.read(saved(FORMS[form], "export.txt"))) == REVIEWS


@pytest.mark.parametrize(
    "lines",
    [
        ["Yes, it is.", "No, it is not.", "Yes, it was.", "No, it was not."],
        ["yes , it is .", "no , it is not .", "yes , it was .", "no , it was not ."],
        ["1,000 people came", "2,500 people left", "1,200 people stayed"],
        ["\tThe first line,", "\tand the second,", "\tand the third,"],
        ["Good morning to you\tGuten Morgen", "Good night to you\tGute Nacht, ihr"],
        ["x = f(a,b);", "y = g(a,b);", "z = h(c,d);"],
        ['{"a": 1}', "is an object"],
        ["你好,世界", "你好,朋友们大家好啊", "你好,今天吃什么东西呢"],
        ["news,sports,weather", "cats,dogs", "food,travel,art"],
        ["time,money,love", "cats,dogs,birds", "red,green,blue"],
        ["HAMLET\tTo be or not", "HAMLET\tThat is the question", "Exit", "HAMLET\tWhether it is"],
        ["text, message and label", "another line", "a third"],
    ],
)
def test_prose_is_not_taken_for_a_table(saved, lines):
    assert list(nk.read(saved("\n".join(lines)))) == lines


@pytest.mark.parametrize("header", ["", "text\n", "Review\n", "customer_feedback\n"])
@pytest.mark.parametrize("quoted", [False, True])
def test_one_column(saved, header, quoted):
    texts = ["Good, and fast too", 'Slow, "very" slow', "Cheap, sturdy, small", "It is fine"]
    body = as_csv([text] for text in texts) if quoted else "\n".join(texts)
    docs = nk.read(saved(header + body, "one.csv"))
    assert (list(docs), docs.labels) == (texts, None)


@pytest.mark.parametrize(
    "texts",
    [
        ["Lovely place", "Paid 1,200 for it all", "Over 2,000 people came here"],
        ["red,cheap shoes", "red,warm hats", "red,old boots"],
        ["shoes", "boots", "shoes, red", "boots, red", "hats, red"],
    ],
)
def test_one_column_whose_commas_line_up(saved, texts):
    assert list(nk.read(saved("\n".join(["keyword", *texts]), "one.csv"))) == texts


@pytest.mark.parametrize(
    ("content", "options", "texts"),
    [
        (
            "1,Toy Story two,Fun|Kids\n2,The old men here,Fun|Love\n",
            {},
            ["Toy Story two", "The old men here"],
        ),
        ("pos,Fun &amp; more\nneg,Bad &amp; sad\n", {}, ["Fun &amp; more", "Bad &amp; sad"]),
        ("label\ttext\n1\ta\tfrom R\n2\tb\tas well\n", {}, ["from R", "as well"]),
        ("pos~a, b\nneg~c, d\n", {"separator": "~"}, ["a, b", "c, d"]),
    ],
)
def test_the_separator_is_the_one_that_gives_regular_columns(saved, content, options, texts):
    assert list(nk.read(saved(content, "a.csv"), **options)) == texts


def test_commas_in_an_unquoted_last_column_are_text(saved):
    typed = "label,text\npos,Good, really good\nneg,Bad, slow,and dear\npos,Fine, thanks\n"
    expected = ["Good, really good", "Bad, slow,and dear", "Fine, thanks"]
    assert list(nk.read(saved(typed, "typed.csv"))) == expected


def test_a_row_with_too_many_cells_is_an_error_with_its_number(saved):
    with pytest.raises(nk.InputError, match="row 3 has more than the table's 2 cells; put quotes"):
        list(nk.read(saved("text,label\nGood,pos\nBad, slow,neg\nFine,pos\n", "typed.csv")))


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("sound_rows", [0, 3000])
def test_a_stray_quote_swallows_no_rows(saved, separator, sound_rows):
    texts = ["sound row"] * sound_rows + ['"Keep calm', 'a 5" disk', '"Hi" she said', "the end"]
    lines = "".join(f"ham{separator}{text}\n" for text in texts)
    assert list(nk.read(saved(lines, "sms.csv"))) == texts


def test_two_stray_quotes_among_tabs_do_not_pair_up(saved):
    texts = ["sound row"] * 3000 + ['"Keep calm', "in between", 'call me"']
    assert list(nk.read(saved("".join(f"ham\t{text}\n" for text in texts), "a.tsv"))) == texts


cells = st.text(st.sampled_from('ab é,;"\n\\'), max_size=12).map(lambda text: f"x{text}")


@given(st.lists(cells, max_size=12), st.sampled_from(",;\t"), st.integers(1, 60))
def test_what_the_csv_module_writes_is_read_in_blocks_of_any_size(
    tmp_path_factory, texts, separator, block
):
    path = tmp_path_factory.getbasetemp() / "drawn.csv"
    rows = [("text", "label"), *((text, "pos") for text in texts)]
    path.write_bytes(as_csv(rows, delimiter=separator).encode())
    with pytest.MonkeyPatch.context() as patch:
        docs = nk.read(path)
        patch.setattr(sources, "BATCH_BYTES", block)
        patch.setattr(lines, "JOINED_BYTES", block)
        assert list(docs) == texts


def test_a_large_table_of_texts_with_line_breaks_streams(saved):
    texts = [f'Row {number}, "first" line.\nIts second line.\n' * 5 for number in range(30_000)]
    path = saved(as_csv([("text", "label"), *((text, len(text)) for text in texts)]), "large.csv")
    docs = nk.read(path)
    assert max(batch.size for batch in docs.batches()) < 1 << 20
    assert pairs(docs) == [(text, str(len(text))) for text in texts]


@pytest.mark.parametrize(
    ("name", "rows", "options", "column"),
    [
        ("phrasebank/all-data.csv", 4846, {}, 1),
        ("sms/spam.csv", 5572, {}, 1),
        ("ag_news/test.csv", 7600, {}, 2),
        ("abt_buy/Abt.csv", 1081, {}, 2),
        ("abt_buy/Buy.csv", 1092, {}, 1),
        ("abt_buy/abt_buy_perfectMapping.csv", 1097, {"text": "idBuy"}, 1),
        ("dblp_acm/ACM.csv", 2294, {}, 1),
        ("dblp_acm/DBLP2.csv", 2616, {}, 1),
        ("dblp_acm/DBLP-ACM_perfectMapping.csv", 2224, {}, 0),
    ],
)
def test_public_tables_read_as_the_csv_module_reads_them(data, name, rows, options, column):
    content = (data / name).read_bytes()
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = content.decode("cp1252")
    expected = [row[column] for row in csv.reader(io.StringIO(text, newline=None))]
    docs = nk.read(data / name, **options)
    assert (list(docs), docs.left_out) == (expected[-rows:], {})


def test_the_sms_collection_keeps_its_quotes(data):
    lines = (data / "sms/SMSSpamCollection").read_text("utf-8").rstrip("\n").split("\n")
    assert len(lines) == 5574
    expected = [tuple(line.split("\t")[::-1]) for line in lines]
    assert pairs(nk.read(data / "sms/SMSSpamCollection")) == expected


def test_one_very_long_row_does_not_widen_the_others(saved):
    texts = ["short, and\nquoted"] * 3000 + ["a," * 2000 + "z"] + ["plain"] * 3000
    lines = (f'pos,"{text}"\n' if "\n" in text else f"pos,{text}\n" for text in texts)
    assert list(nk.read(saved("".join(lines), "long.csv"))) == texts
    with pytest.raises(nk.InputError, match="over 16,384 cells, the limit"):
        nk.read(saved("a," * 20_000, "wide.csv"))
