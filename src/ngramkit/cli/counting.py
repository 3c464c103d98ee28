"""`ngramkit count` and `ngramkit tokenize`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import (
    orders_option,
    reads_numbers,
    uses_resources,
    writes_file,
    writes_table,
)
from ngramkit.cli.output import table_format, write_frames, write_text
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from ngramkit.counting.counts import NgramCounts

_DEFAULT_TOP = 20
_COUNTED = ("count", "documents")


@click.command(cls=TextCommand)
@orders_option("-n", "1", "The order, or a range such as 1-3. Default: 1.")
@click.option(
    "--by",
    metavar="COLUMN",
    help="Count each label apart: a column, or label for the evident one, or file, or folder.",
)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="K",
    help=f"How many to list of each label and order. Default: {_DEFAULT_TOP}.",
)
@click.option("--all", "everything", is_flag=True, help="List every n-gram.")
@click.option(
    "--distinctive", is_flag=True, help="List what sets each label apart, not what is frequent."
)
@click.option(
    "--documents/--no-documents",
    default=None,
    help="Count the texts that hold each n-gram. Default: with --by or --sum.",
)
@click.option(
    "--sum", "sums", multiple=True, metavar="COLUMN...", help="Add this up over an n-gram's rows."
)
@click.option(
    "--ratio", "ratios", multiple=True, metavar="A/B", help="Divide two sums, as in Clicks/Impr."
)
@reads_numbers
@click.option("--sort", metavar="COLUMN", help="Rank by this. Default: the first sum, or count.")
@click.option(
    "--min-count", type=click.IntRange(min=1), default=1, metavar="N", help="Skip rarer n-grams."
)
@click.option(
    "--trim",
    is_flag=True,
    help="Keep the stop words, but skip the n-grams that begin or end with one.",
)
@click.option("--plot", metavar="FILE", help="Also draw bar charts, as .png or .svg.")
@writes_table
@reads_text
@uses_resources
def count(
    source: Source,
    top: int | None,
    everything: bool,
    distinctive: bool,
    sort: str | None,
    min_count: int,
    plot: str | None,
    format_: str | None,
    output: str | None,
    **counting: Any,
) -> None:
    """List the most frequent n-grams, in all or for each label.

    A FILE is a table (CSV, Excel, JSON, Parquet), text, HTML or a folder. It may be compressed, or
    - for standard input. With -o NAME.ngk, all counts are saved for ngramkit.load.
    """
    from ngramkit import charts
    from ngramkit.counting.measures import sort_column
    from ngramkit.storage.atomic import content_suffix
    from ngramkit.storage.saveable import check_mappable

    if everything and top:
        raise InputError("--top and --all exclude each other; pass one")
    if distinctive and sort:
        raise InputError("--distinctive ranks by z-score; leave out --sort")
    saving = output is not None and content_suffix(output) == ".ngk"
    if output is not None and saving:
        check_mappable(output)
    if saving and format_:
        raise InputError("a .ngk file is no table; leave out --format")
    format_ = table_format(format_, None if saving else output)
    if plot:
        charts.chart_format(plot)
        if output and Path(plot).resolve() == Path(output).resolve():
            raise InputError("--plot and -o name the same file; choose two names")

    counts, ratios, sort = _count(source, needs_labels=distinctive, sort=sort, **counting)
    if output is not None and saving:
        counts.save(output)
        if not plot:
            return
    k = None if everything else top or _DEFAULT_TOP
    ranking: dict[str, Any] = {"ratios": ratios, "min_count": min_count}
    frames = [
        counts.distinctive(k, n, **ranking)
        if distinctive
        else counts.top(k, n, sort=sort, **ranking)
        for n in counts.orders
    ]
    frame = _label_by_label(frames, counts)
    if plot:
        charts.plot(frame, plot, value="z" if distinctive else sort_column(sort, frame.columns))
    if not saving:
        write_frames([frame], format_, output)


def _count(
    source: Source,
    n: tuple[int, int],
    by: str | None,
    needs_labels: bool,
    documents: bool | None,
    sums: tuple[str, ...],
    ratios: tuple[str, ...],
    sort: str | None,
    decimal: str | None,
    trim: bool,
    threads: int | None,
    resources: dict[str, Any],
) -> tuple["NgramCounts", list[str], str | None]:
    """The counts, and the ratios and the sort by the names that their columns have there."""
    import ngramkit as nk
    from ngramkit.counting.measures import ratio_parts, summed_name

    if by and source.reading.get("label", by) != by:
        raise InputError("--by and --label name different columns; pass one")
    by = by or source.reading.get("label") or ("label" if needs_labels else None)
    tokenizer = source.tokenizer(nk.Tokenizer(), trim=trim)
    docs = source.read(label=by, decimal=decimal)

    def measure(column: str) -> str | None:
        """A column of the table comes before one that is counted."""
        name = docs.column_name(column)
        return summed_name(name) if name else column.strip() if column.strip() in _COUNTED else None

    pairs = [ratio_parts(ratio, lambda part: measure(part) and part) for ratio in ratios]
    named = [column for pair in pairs for column in pair if docs.column_name(column)]
    if sort and docs.column_name(sort) in map(docs.column_name, (*sums, *named)):
        sort = measure(sort)
    values = docs.numbers(*sums, *named) if sums or named else None
    if documents is None:
        documents = bool(by or sums or ratios or sort == "documents")

    counts = nk.count(
        docs,
        n,
        by=bool(by),
        documents=documents,
        sums=values,
        tokenizer=tokenizer,
        threads=threads,
        **resources,
    )
    return counts, [f"{measure(above)}/{measure(below)}" for above, below in pairs], sort


def _label_by_label(frames: list["pl.DataFrame"], counts: "NgramCounts") -> "pl.DataFrame":
    """One frame of those for each order, in which a label's rows stand together."""
    import polars as pl

    frame = pl.concat(frames)
    if counts.labels is None:
        return frame
    places = pl.Enum([str(label or "") for label in counts.labels])
    return frame.sort(pl.col("label").cast(str).fill_null("").cast(places), maintain_order=True)


@click.command(cls=TextCommand)
@writes_file("Write to this file, which may be compressed.")
@reads_text
def tokenize(source: Source, output: str | None, threads: int | None) -> None:
    """Write text as tokens with spaces between them, a sentence a line.

    With --punctuation, it is the text as a language model reads it.
    """
    import ngramkit as nk
    from ngramkit.runtime.threads import map_ordered

    tokenizer = source.tokenizer(nk.Tokenizer())
    write_text(map_ordered(tokenizer.rewrite, source.read().batches(), threads), output)
