from pathlib import Path

import pytest

import ngramkit as nk

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def reviews():
    return nk.read(EXAMPLES / "reviews.csv")


@pytest.fixture(scope="session")
def report(reviews):
    return nk.analyze(reviews)


@pytest.fixture(scope="session")
def export_report():
    return nk.analyze(EXAMPLES / "search-terms.csv")
