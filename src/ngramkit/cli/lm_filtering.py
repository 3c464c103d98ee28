"""`ngramkit lm filter`."""

import math
import re
import sys
from typing import Any

import click

from ngramkit.cli.lm_using import load_model
from ngramkit.cli.options import check_output, writes_file
from ngramkit.cli.output import destination
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError
from ngramkit.runtime.terminal import printable

_FIELD = "perplexity"
_PERCENT = r"\s*(\d+\.?\d*|\.\d+)\s*%?\s*"


def _percentiles(_context: Any, _option: Any, value: str | None) -> tuple[float, float] | None:
    if value is None:
        return None
    if match := re.fullmatch(f"(?:{_PERCENT}[-,:])?{_PERCENT}", value):
        low, high = float(match[1] or 0), float(match[2])
        if low < high <= 100:
            return low, high
    raise click.BadParameter(f"{value!r} is not of the form 30 or 10-90, from 0 to 100.")


@click.command("filter", cls=TextCommand)
@click.argument("model")
@click.option("--min", "least", type=float, metavar="X", help="Keep from this perplexity on.")
@click.option("--max", "most", type=float, metavar="X", help="Keep up to this perplexity.")
@click.option(
    "--percentile",
    callback=_percentiles,
    metavar="[P-]Q",
    help="Keep the lowest Q percent, or those from P to Q. It reads the input twice.",
)
@click.option("--field", metavar="NAME", help=f"Of the number that is added. Default: {_FIELD}.")
@click.option("--no-field", is_flag=True, help="Add nothing to the documents.")
@click.option(
    "--temp-dir", metavar="FOLDER", help="For --percentile: the perplexities, and a pipe's copy."
)
@writes_file("Write to this file, which may be compressed.")
@reads_text
def filter_(
    model: str,
    source: Source,
    least: float | None,
    most: float | None,
    percentile: tuple[float, float] | None,
    field: str | None,
    no_field: bool,
    temp_dir: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """Add each document's perplexity, and keep those in a range.

    A FILE is JSON Lines, Parquet, or text with a document a line. The result has the same format,
    with every other field untouched. For a model of SentencePiece's pieces, pass --splitter.
    """
    from ngramkit.lm.filtering import filter_corpus
    from ngramkit.reading.documents import request_for
    from ngramkit.reading.findings import plural
    from ngramkit.reading.formats import named_format
    from ngramkit.reading.passing.files import Field
    from ngramkit.reading.passing.opening import open_corpus
    from ngramkit.resources.job import Job

    bounds = None
    if least is not None or most is not None:
        bounds = least or 0, math.inf if most is None else most
        if not 0 <= bounds[0] <= bounds[1]:
            raise InputError("--min and --max are perplexities, of which --min is the lower")
    added = None if no_field else Field(field or _FIELD, renamable=not field)
    named = named_format(output or "")
    to = "jsonl" if named == "json" else named
    with Job(temp_dir=temp_dir, threads=threads) as job:
        request = request_for(**source.reading)
        files = open_corpus(source.files, request, added, to, bool(percentile), job)
        check_output(output, *(one.path for one in files.sources))
        if files.binary and output in (None, "-") and sys.stdout.isatty():
            raise InputError("parquet is not for a terminal; name a file with -o")
        loaded = load_model(model, output, source, threads)
        with destination(output) as stream:
            done = filter_corpus(loaded, files, stream, bounds, percentile, job)

    summary = f"kept {done.kept:,} of {plural(done.read, 'document')}"
    if done.bounds and done.kept:
        summary += ", with a perplexity from {:.6g} to {:.6g}".format(*done.bounds)
    if done.without_words:
        summary += f"; {done.without_words:,} had no words"
    click.echo(printable(f"ngramkit: {summary}"), err=True)
