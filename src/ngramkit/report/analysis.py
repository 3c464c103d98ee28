"""`analyze`: put the parts together, and note why any is missing."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import polars as pl
from threadpoolctl import threadpool_limits

from ngramkit.classify.classifier import check_seed
from ngramkit.reading.texts import Texts
from ngramkit.report.examples import Key, examples_of
from ngramkit.report.findings import Report
from ngramkit.report.material import CannotTellError, Material
from ngramkit.report.overview import overview_of
from ngramkit.report.prediction import perplexity_of, prediction_of
from ngramkit.report.sayings import sayings_of
from ngramkit.report.search_terms import is_export, search_terms_of
from ngramkit.report.themes import Themes, tone_of
from ngramkit.runtime.forking import require_polars
from ngramkit.text.tokenizer import Tokenizer

_Part = TypeVar("_Part")

_QUERY_WORDS = 6  # Shorter texts with figures are search terms, which have no tone.
_EXAMPLES, _PROMINENT = 3, 15  # Further down a list, an n-gram gets one example.


def analyze(
    texts: Texts,
    labels: Iterable[Any] | None = None,
    *,
    sums: Any = None,
    tokenizer: Tokenizer | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Report:
    """What the texts say, by label, and how well that predicts the label. `save` writes a page.

    texts: also a data frame. It brings its own labels and figures, as what `read` returns does.
    sums: columns of numbers to add up for each n-gram, as for `count`. By default the clicks,
        impressions, cost and conversions of a search-term export.

    >>> report = analyze(["Profit rose", "Sales rose", "Profit fell"], ["up", "up", "down"])
    >>> report.sayings.distinctive.filter(label="up")["ngram"][0]
    'rose'
    """
    require_polars("the report")
    check_seed(seed)
    material, skipped = Material.of(texts, labels, tokenizer, seed, threads), dict[str, str]()

    def part(name: str, make: Callable[[], _Part], applies: bool = True) -> _Part | None:
        try:
            return make() if applies else None
        except CannotTellError as reason:
            skipped[name] = str(reason)
            return None

    has_figures, has_groups = sums is not None or is_export(material), len(material.groups) > 1
    are_queries = has_figures and material.lengths.mean() < _QUERY_WORDS
    with threadpool_limits(1):  # The idle threads of BLAS would spin on our cores.
        search_terms = part("search_terms", partial(search_terms_of, material, sums), has_figures)
        sayings, themes = sayings_of(material), Themes(material)
        report = Report(
            overview_of(material),
            sayings,
            part("prediction", partial(prediction_of, material), has_groups),
            part("tone", partial(tone_of, material), not (has_groups or are_queries)),
            part("perplexity", partial(perplexity_of, material)),
            part("phrases", themes.phrases),
            part("topics", themes.topics),
            search_terms,
            skipped,
            examples={},
        )
    wanted = dict(sorted(_named_ngrams(report), key=lambda named: named[1]))
    report.examples.update(examples_of(material, wanted))
    return report


def _named_ngrams(report: Report) -> Iterator[tuple[Key, int]]:
    """Each n-gram that the page shows, with the number of examples that it should get."""
    for frame in report.sayings.frequent, report.sayings.distinctive:
        if frame is not None:
            rank = pl.int_range(pl.len()).over("label", "n", "filler")
            for label, ngram, place in frame.select("label", "ngram", rank).rows():
                yield (label, ngram), _EXAMPLES if place < _PROMINENT else 1
    if report.prediction:
        yield from ((key, _EXAMPLES) for key in report.prediction.deciding.drop("weight").rows())
    others = [
        *(report.phrases.table["phrase"] if report.phrases else ()),
        *(term for own in (report.topics.table["terms"] if report.topics else ()) for term in own),
        *(report.search_terms.table["ngram"] if report.search_terms else ()),
    ]
    yield from (((None, ngram), _EXAMPLES) for ngram in others)
