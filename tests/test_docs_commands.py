"""Every command in a `sh` block of the docs runs, on small files of the names that it uses."""

import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest
import sentencepiece
from xopen import xopen

import ngramkit as nk
from ngramkit.cli.main import run

ROOT = Path(__file__).parent.parent


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = (line for block in blocks for line in block.splitlines())
    # `resources/on_ray.py` runs the one that needs a cluster.
    return [line for line in lines if line.startswith("ngramkit ") and "--ray" not in line]


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if commands_in(page)
]


@pytest.fixture(scope="module")
def files(tmp_path_factory, manual):
    folder = tmp_path_factory.mktemp("files")
    shutil.copytree(ROOT / "examples", folder / "examples")
    docs = nk.read(shutil.copy(ROOT / "examples" / "reviews.csv", folder))
    texts, lines = list(docs), "\n".join(manual[0][:600])
    for name in "corpus", "train", "test", "held-out", "new", "typed":
        (folder / f"{name}.txt").write_text(lines, "utf-8")
    (folder / "corpus.txt.gz").write_bytes(gzip.compress(lines.encode()))
    for name in "news", "ours", "theirs":
        pl.DataFrame({"text": texts}).write_csv(folder / f"{name}.csv")
    pl.DataFrame({"Body": texts, "Team": docs.labels}).write_excel(folder / "posts.xlsx")
    pl.DataFrame({"text": texts, "Revenue": range(len(texts))}).write_csv(folder / "orders.csv")
    with xopen(folder / "crawl.jsonl.zst", "w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps({'text': text})}\n" for text in texts)
    for name in "shards", "scratch":
        (folder / name).mkdir()
    pl.DataFrame({"text": texts}).write_parquet(folder / "shards" / "0.parquet")
    nk.LanguageModel.train(manual[0], 3).save(folder / "model.ngk")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=folder / "en.sp", vocab_size=200, minloglevel=2
    )
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "en.sp.model")).encode_as_pieces
    nk.LanguageModel.train(map(pieces, texts), 2).to_arpa(folder / "en.arpa")
    return folder


@pytest.mark.filterwarnings("ignore:the text is too small")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_in_the_docs(page, files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "own"))
    for line in commands_in(page):
        assert run(shlex.split(line, comments=True)[1:]) == 0, (line, capsys.readouterr().err)


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
                assert anchor in slugs, (page.name, name, anchor)
