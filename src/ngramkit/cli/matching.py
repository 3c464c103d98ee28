"""`ngramkit match` and `ngramkit group`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import keeps_columns, orders_option, writes_table
from ngramkit.cli.output import beside, table_format, write_frames
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError
from ngramkit.runtime.terminal import printable

if TYPE_CHECKING:
    import polars as pl

    from ngramkit.reading.documents import Documents
    from ngramkit.text.tokenizer import Tokenizer

_orders = orders_option("-n", None, "Of the character n-grams. Default: 3, or 5 for long texts.")


@click.command(cls=TextCommand)
@click.option(
    "-k",
    "--top",
    "k",
    type=click.IntRange(min=1),
    default=1,
    metavar="K",
    help="Matches for each text. Default: 1.",
)
@click.option(
    "--min-similarity",
    type=float,
    metavar="X",
    help="From 0 to 1. Default: any; with --topics, 0.8.",
)
@click.option("--one-to-one", is_flag=True, help="Use each text on the right once at most.")
@click.option(
    "--topics", "topics_file", metavar="FILE", help="Sort into these. A line is: topic, term, term…"
)
@click.option(
    "--fetch", is_flag=True, help="Files list URLs: download those pages and match their text."
)
@click.option(
    "--timeout", type=float, default=20, metavar="SECONDS", help="For a page. Default: 20."
)
@click.option("--right-text", multiple=True, metavar="COLUMN", help="If it is another than --text.")
@keeps_columns
@click.option("--right-keep", multiple=True, metavar="COLUMN", help="--keep, for the right side.")
@_orders
@writes_table
@reads_text
def match(
    source: Source,
    topics_file: str | None,
    fetch: bool,
    timeout: float,
    right_text: tuple[str, ...],
    keep: tuple[str, ...],
    right_keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """For each text of a first file or folder, find the most similar ones of a second.

    \b
      ngramkit match ours.csv theirs.csv --text name --one-to-one -o joined.xlsx
      ngramkit match old-site/ new-site/ -o redirects.csv
      ngramkit match old-urls.txt new-urls.txt --fetch -o redirects.csv
      ngramkit match keywords.csv --topics topics.txt
    """
    import ngramkit as nk

    format_, options["tokenizer"] = table_format(format_, output), _tokenizer(source)
    if topics_file:
        left = _side(source, fetch)
        cells, texts = left.cells(*keep), _fetched(left, timeout) if fetch else left
        found = nk.match(texts, _topics_in(topics_file, source), **options)
        found = found.rename({"left": "text", "right": "topic"})
        write_frames([_beside(found, "left_index", cells, "")], format_, output)
        return
    if len(source.files) != 2:
        raise InputError("match takes two files or folders, or --topics")
    left = _side(replace(source, files=source.files[:1]), fetch)
    right = _right_side(source, right_text, fetch)
    left_cells, right_cells = left.cells(*keep), right.cells(*right_keep)
    sides = [_fetched(side, timeout) if fetch else side for side in (left, right)]
    found = _beside(nk.match(sides[0], sides[1], **options), "right_index", right_cells, "right ")
    write_frames([_beside(found, "left_index", left_cells, "left ")], format_, output)


def _beside(
    found: "pl.DataFrame", index: str, cells: "pl.DataFrame", prefix: str
) -> "pl.DataFrame":
    if cells.width:
        cells = cells.vstack(cells.clear(1))[found[index].fill_null(len(cells))]
    return beside(found.drop(index), cells, prefix)


def _tokenizer(source: Source) -> "Tokenizer | None":
    import ngramkit as nk

    return source.tokenizer(nk.Tokenizer()) if source.tokenizing else None


def _right_side(source: Source, column: tuple[str, ...], fetch: bool) -> "Documents":
    """--text holds for the right side too, if that has the column."""
    from ngramkit.reading.parts import ColumnError

    if column or "text" in source.reading:
        try:
            return source.read_also(source.files[1], **({"text": column} if column else {}))
        except ColumnError:
            if column:
                raise
    others = {name: value for name, value in source.reading.items() if name != "text"}
    return _side(replace(source, files=source.files[1:], reading=others), fetch)


def _side(source: Source, fetch: bool) -> "Documents":
    from ngramkit.reading.url_lists import with_urls

    return with_urls(source.read) if fetch and "text" not in source.reading else source.read()


def _fetched(side: "Documents", timeout: float) -> Any:
    import ngramkit as nk
    from ngramkit.reading.url_lists import urls_in

    if side.text_names:  # a folder of pages
        return side
    pages = nk.fetch(urls_in(side), timeout=timeout)
    for url, cause in pages.failures.items():
        click.echo(printable(f"ngramkit: {url}: {cause}"), err=True)
    return pages


def _topics_in(path: str, source: Source) -> dict[str, list[str]]:
    from ngramkit.reading.topic_lists import read_topics

    topics, layout = read_topics(path, source.reading.get("encoding"))
    shown = ", ".join([*topics][:8]) + ", …" * (len(topics) > 8)
    click.echo(printable(f"ngramkit: {path}: {layout}, {len(topics):,} in all: {shown}"), err=True)
    return topics


@click.command(cls=TextCommand)
@click.option(
    "--min-similarity",
    type=float,
    default=0.5,
    metavar="X",
    help="Of a text to its group's name, from 0 to 1. Default: 0.5.",
)
@click.option("--summary", is_flag=True, help="List the groups, the largest first, not the texts.")
@keeps_columns
@_orders
@writes_table
@reads_text
def group(
    source: Source,
    summary: bool,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Put near-duplicates and related keywords into groups, each named after a member."""
    import polars as pl

    import ngramkit as nk

    format_, texts = table_format(format_, output), source.read()
    cells = texts.cells(*keep)
    found = nk.group(texts, tokenizer=_tokenizer(source), **options)
    if summary:
        others = pl.col("text").filter(pl.col("similarity") < 1).unique(maintain_order=True)
        groups = found.drop_nulls("group").group_by("group", maintain_order=True)
        found = groups.agg(pl.col("size").first(), others=others.head(10).str.join(" | "))
        found, cells = found.sort("size", descending=True, maintain_order=True), pl.DataFrame()
    write_frames([beside(found, cells)], format_, output)
