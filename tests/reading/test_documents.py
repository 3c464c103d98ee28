import pickle
import shutil
from collections import Counter

import pytest

import ngramkit as nk
from oracles import pairs


@pytest.fixture
def folder(saved, tmp_path):
    saved("Good.\r\nReally.", "reviews/pos/1.txt")
    saved("<nav>Menu</nav><p>Fine</p>", "reviews/pos/old/2.html")
    saved("The café was very cold.".encode("cp1252"), "reviews/neg/1")
    saved(b"\x89PNG\0", "reviews/neg/photo.png")
    saved(b"\0\1\2", "reviews/neg/blob")
    saved("hidden", "reviews/.git/config")
    saved("About these files", "reviews/README.txt")
    saved("id,stars\n1,5\n", "reviews/index.csv")
    return tmp_path / "reviews"


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_has_a_document_a_file_and_subfolders_as_labels(folder, zipped):
    if zipped:
        folder = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    docs = nk.read(folder)
    expected = [("The café was very cold.", "neg"), ("Good.\nReally.", "pos"), ("Fine", "pos")]
    assert pairs(docs) == pairs(pickle.loads(pickle.dumps(docs))) == expected
    assert docs.left_out == {
        "file other than text": 2,
        "file about the data": 1,
        "table among documents": 1,
    }


def test_folders_as_one_labelled_set(folder):
    assert nk.read(folder / "neg", folder / "pos").labels == ["neg", "pos", "pos"]
    assert nk.read(folder / "neg").labels is None
    assert nk.read(folder / "pos", label="file").labels == ["1", "2"]


def test_a_link_that_leads_in_a_circle(folder):
    (folder / "pos" / "again").symlink_to(folder)
    assert len(nk.read(folder)) == 3


def test_a_folder_of_tables(saved, tmp_path):
    saved("About these files", "README.md")
    saved("a\nb\n", "classes.txt")
    saved("id,target\n1,0\n", "submission.csv")
    saved("text,clicks\na b,1\n", "march.csv")
    saved("Clicks;Text\n2,5;c d\n", "april.csv")
    docs = nk.read(tmp_path)
    assert pairs(docs) == [("c d", "april"), ("a b", "march")]
    assert docs.left_out["table without the columns"] == 1
    assert docs.numbers("clicks").rows() == [(2.5,), (1,)]


@pytest.mark.parametrize(
    "names",
    [("good.txt", "bad.TXT"), ("reviews.good", "reviews.bad"), ("good/a.txt", "bad/a.txt")],
)
def test_several_files_are_one_labelled_set(saved, names):
    docs = nk.read(saved("a\nb\n", names[0]), saved("c\n", names[1]))
    assert pairs(docs) == [("a", "good"), ("b", "good"), ("c", "bad")]


def test_tables_keep_their_own_labels_unless_told(saved):
    files = saved("text,label\na b,Pos\n", "train.csv"), saved("label,text\npos,c d\n", "test.csv")
    assert nk.read(*files).labels == ["Pos", "Pos"]
    assert nk.read(*files, label="file").labels == ["train", "test"]


def test_labels_come_all_from_columns_or_all_from_names(saved):
    good = saved("text,source\na b,web\nc d,web\ne f,app\n", "good.csv")
    bad = saved("text,source\ng h,web\ni j,web\n", "bad.csv")
    assert nk.read(good, bad).labels == ["good"] * 3 + ["bad"] * 2
    assert nk.read(saved("text,label\na b,x\n", "train.csv"), bad).labels == ["x", None, None]


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
def test_the_public_sets_have_their_labels(data):
    docs = nk.read(data / "mr/rt-polarity.pos", data / "mr/rt-polarity.neg")
    assert Counter(docs.labels) == {"pos": 5331, "neg": 5331}
    labels = Counter(nk.read(data / "phrasebank").labels)
    assert labels == {"neutral": 2879, "positive": 1363, "negative": 604}


def test_the_format_can_be_stated(saved):
    path = saved("text,label\na b,c\n", "a.csv")
    assert list(nk.read(path, format="lines")) == ["text,label", "a b,c"]
    assert list(nk.read(path, format="document")) == ["text,label\na b,c\n"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<head><title>Site</title></head><header>Logo</header><nav>Home</nav><article><header>"
            "<h1>Big news</h1></header><p>Profit <b>ro</b>se\n fast.<br>A &amp; B<script>x()"
            "</script><ul><li>one<li>two</ul></article><aside>Ads</aside><footer>Legal</footer>",
            "Big news\nProfit rose fast.\nA & B\none\ntwo",
        ),
        ("<div>Offer</div><main><nav>Up</nav>Text<p hidden>no</p></main>", "Text"),
        ("<div id=header>Top</div><td>Text</td><div class='x footer'>End</div>", "Text"),
        ("<div role=navigation><ul class=menu><li>Home</ul></div><pre>a\nb</pre>", "a\nb"),
        ("<body class=sidebar><form><p>a</p><p>b</p></form>", "a\nb"),
        ("<meta charset=windows-1251><p>привет мир".encode("cp1251"), "привет мир"),
        ("<meta charset=iso-8859-1><p>café", "café"),
        ("<pre># coding: cp1251</pre><p>café", "# coding: cp1251\ncafé"),
        ("<div class=sidebar><div id=content>Body</div></div>", "Body"),
        ("<div aria-hidden=true><main>Body</main></div><div role=dialog>Cookies</div>", "Body"),
        ("<h2><button>Why?</button></h2><button>Share</button>", "Why?"),
        ("", ""),
    ],
)
def test_a_page_gives_its_main_text(saved, html, text):
    assert list(nk.read(saved(html, "page.html"))) == [text]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "label"}, "there are no labels"),
        ({"format": "pdf"}, "unknown format"),
        ({"format": "lines", "text": 1}, "has no columns"),
        ({"decimal": ";"}, "decimal mark"),
    ],
)
def test_mistakes(saved, options, message):
    with pytest.raises(nk.InputError, match=message):
        nk.read(saved("a b\n"), **options)


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(nk.InputError, match="holds no text files"):
        nk.read(tmp_path)


def test_fasttexts_lines(saved):
    lines = "__label__up Profit rose, again\r\n\n__label__b __label__a __label__b\tBoth\n"
    docs = nk.read(saved(f"{lines}Last __label__up\nNone", "news.train"))
    assert list(docs) == ["Profit rose, again", "Both", "Last", "None"]
    assert docs.labels == ["up", "a b", "up", None]


def test_a_table_that_was_pasted_with_its_code_fence(saved):
    docs = nk.read(saved("```csv\ntext,label\nProfit rose,up\nSales fell,down\n```\n", "a.csv"))
    assert (list(docs), docs.labels) == (["Profit rose", "Sales fell"], ["up", "down"])
