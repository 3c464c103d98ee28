"""A report as one HTML file. Templates escape all text, and the script sets only text nodes."""

import base64
import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ngramkit import __version__
from ngramkit.reading.findings import plural
from ngramkit.report.examples import Example
from ngramkit.runtime.terminal import shortened

if TYPE_CHECKING:
    from ngramkit.report.findings import Report

_LONGEST_NAME = 100
_SPACE_IN_CJK = re.compile("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")
_DATA_BYTES = 2_600_000  # The rest of a page stays under 400 kB.
# Examples of each n-gram, and characters on either side: the first of these that fits
_EXAMPLE_SIZES = (3, 150), (3, 90), (2, 70), (1, 70), (1, 30), (1, 8)


def render(report: "Report") -> str:
    style, script = (
        files("ngramkit.report").joinpath("page", file).read_text("utf-8")
        for file in ("report.css", "report.js")
    )
    places = {key: place for place, key in enumerate(report.examples)}

    def rows(frame: pl.DataFrame | None, *columns: str) -> list[list[Any]]:
        """Each begins with the n-gram, its order, and the place of its examples."""
        if frame is None:
            return []
        labels = frame["label"] if "label" in frame.columns[:1] else [None] * len(frame)
        own = zip(*(frame[column] for column in ("ngram", "n", *columns)), strict=True)
        return [
            [name(ngram), n, places[label, ngram], *figures]
            for label, (ngram, n, *figures) in zip(labels, own, strict=True)
        ]

    labels, sayings, terms = report.overview.labels, report.sayings, report.search_terms
    group = pl.col("label").replace_strict(labels["label"], range(len(labels)), default=-1)
    frequent, distinctive = (
        None if frame is None else frame.with_columns(pl.col(float).round(2), group=group)
        for frame in (sayings.frequent, sayings.distinctive)
    )
    data = {
        "depth": sayings.depth,
        "texts": report.overview.texts,
        "groups": [(name(label), size) for label, size, *_ in labels.rows()],
        "frequent": rows(frequent, "group", "filler", "count"),
        "distinctive": rows(distinctive, "group", "filler", "count", "times", "z"),
        "terms": terms and {
            "columns": ["Rows", *terms.sums, *terms.rates],
            "rates": terms.rates,
            "rows": rows(terms.table, "filler", "documents", *terms.sums, *terms.rates),
        },
    }  # fmt: skip
    written = _json(data)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        _templates()
        .get_template("report.html")
        .render(
            report=report,
            places=places,
            data=written,
            examples=_examples([*report.examples.values()], _DATA_BYTES - len(written.encode())),
            style=Markup(style),
            script=Markup(script),
            script_digest=digest,
            version=__version__,
        )
    )


def _examples(examples: list[list[Example]], room: int) -> Markup:
    for most, reach in _EXAMPLE_SIZES:
        written = _json([[_cut(one, reach) for one in own[:most]] for own in examples])
        if len(written.encode()) <= room:
            break
    return written


def _cut(example: Example, reach: int) -> tuple[str, str, str]:
    """At a space, if there is one near."""
    before, match, after = example
    if len(before) > reach or before.startswith("…"):
        before = before.lstrip("…")[-reach:]
        before = "…" + before[before.find(" ", 0, 15) + 1 :]
    if len(after) > reach or after.endswith("…"):
        after = after.rstrip("…")[:reach]
        after = after[: max(after.rfind(" ", -15), 0) or None] + "…"
    return before, clipped(match), after


def _json(value: Any) -> Markup:
    """Within a script element, only `<` can mean anything to the HTML parser."""
    written = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Markup(written.replace("<", "\\u003c"))


def clipped(text: str, most: int = _LONGEST_NAME) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def name(text: str, most: int = _LONGEST_NAME) -> str:
    return shortened(_SPACE_IN_CJK.sub("", text), most)


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:,.2f}".removesuffix(".00")


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("ngramkit.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clipped": clipped,
        "name": name,
        "figure": figure,
        "plural": plural,
        "percent": lambda share, places=1: f"{share:.{places}%}",
    }
    return environment
