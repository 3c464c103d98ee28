import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if b">>>" in page.read_bytes()
]


@pytest.mark.filterwarnings("ignore:the text is too small")
@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_examples_in_the_docs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pytest.mark.parametrize(
    "module",
    [
        "classify.classifier",
        "classify.polarity",
        "counting.count",
        "counting.windows",
        "features.salience",
        "matching.grouping",
        "matching.pairing",
        "phrases.model",
        "report.analysis",
        "sklearn.vectorizers",
        "spelling.speller",
        "text.tokenizer",
    ],
)
def test_the_examples_in_docstrings(module):
    result = doctest.testmod(import_module(f"ngramkit.{module}"))
    assert result.attempted > result.failed == 0
