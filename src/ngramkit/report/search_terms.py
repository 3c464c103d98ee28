"""Clicks, cost and rates for each n-gram of a search-term export."""

import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from ngramkit.counting.count import count
from ngramkit.counting.measures import values_to_sum
from ngramkit.errors import InputError
from ngramkit.reading.columns import plain_name
from ngramkit.report.material import CannotTellError, Material
from ngramkit.report.sayings import ORDERS
from ngramkit.report.stop_words import telling

# As advertising platforms name them, without spaces, marks and a currency in brackets
_NAMES = {
    "cost": "costs?|spend|amountspent|kosten|coût|coste|costo|custo",
    "clicks": "(url|link)?(clicks|klicks|clics?|cliques|taps)",
    "impressions": "impr|impressions|impressionen|impresiones|impressioni|impressões",
    "conversions": r"conv|conversions|conversiones|conversioni|conversões|\d+daytotalorders",
    "searches": "avgmonthlysearches|(search)?volume|suchvolumen",
}
_SIGNS_OF_AN_EXPORT = {"clicks", "impressions", "searches"}
_RATES = {
    "Click rate": ("clicks", "impressions"),
    "Cost per click": ("cost", "clicks"),
    "Conversion rate": ("conversions", "clicks"),
    "Cost per conversion": ("cost", "conversions"),
}
_ROWS_IN_ALL = 1200


@dataclass(frozen=True, eq=False)
class SearchTerms:
    table: pl.DataFrame  # ngram, n, documents, the sums, the rates, filler; each sum's top n-grams
    totals: dict[str, float | None]  # over all rows: the sums, and the rates
    sums: list[str]
    rates: list[str]


def is_export(material: Material) -> bool:
    names = material.documents.column_names if material.documents else []
    return bool(_SIGNS_OF_AN_EXPORT & _known(names).keys())


def search_terms_of(material: Material, values: Any) -> SearchTerms:
    """`values` has a number for each text in each column; by default the export's known ones."""
    if values is None:
        assert material.documents is not None
        try:
            values = material.documents.numbers(*_known(material.documents.column_names).values())
        except InputError as error:
            cause = str(error)
            for path in material.documents.paths:
                cause = cause.replace(path, "the file")
            raise CannotTellError(cause) from None
    summed, numbers = values_to_sum(values, len(material))
    sums = [f"sum of {name}" if name == "filler" else name for name in summed]
    values, known = dict(zip(sums, numbers.T, strict=True)), _known(sums)
    pairs = {
        name: (known[above], known[below])
        for name, (above, below) in _RATES.items()
        if above in known and below in known and name not in sums
    }
    orders, ratios = (ORDERS[0], ORDERS[-1]), {"/".join(pair): name for name, pair in pairs.items()}
    counts = count(material.corpus, orders, documents=True, sums=values, threads=material.threads)
    depth = _ROWS_IN_ALL // (len(ORDERS) * max(len(sums), 2)) + 1
    tops = (
        counts.top(depth, n, sort=name, ratios=ratios, among=among).with_columns(filler=not among)
        for among in (telling(counts.index, material.corpus, material.language), None)
        for n in ORDERS
        for name in sums
    )
    table = pl.concat(tops).unique(["ngram", "n"], keep="first", maintain_order=True)
    table = table.sort("n", -table[sums[0]], "ngram")
    totals = dict(zip(sums, numbers.sum(axis=0).tolist(), strict=True))
    rates = {name: totals[a] / totals[b] if totals[b] else None for name, (a, b) in pairs.items()}
    return SearchTerms(table.drop("count").rename(ratios), totals | rates, sums, [*rates])


def _known(names: list[str]) -> dict[str, str]:
    plain = {name: plain_name(re.sub(r"\(.*\)|^metrics\.", "", name)) for name in names}
    found = ((role, name) for role in _NAMES for name in reversed(names))
    return {role: name for role, name in found if re.fullmatch(_NAMES[role], plain[name])}
