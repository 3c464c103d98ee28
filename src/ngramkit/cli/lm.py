"""`ngramkit lm`: train language models and score text with them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ngramkit.cli.options import (
    check_output,
    numbers,
    writes_file,
    writes_table,
)
from ngramkit.cli.output import table_format, write_frames, write_record
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError
from ngramkit.runtime.terminal import printable

if TYPE_CHECKING:
    from ngramkit.lm.model import LanguageModel


@click.group()
def lm() -> None:
    """Train language models, and score text with them.

    A MODEL is a file saved by ngramkit, or an ARPA file. A FILE is text, a table, HTML or a
    folder; it may be compressed, or - for standard input.
    """


@lm.command(cls=TextCommand)
@click.option("-n", "--order", type=int, default=5, metavar="N", help="From 1 to 32. Default: 5.")
@writes_file("The model. A name ending in .arpa or .arpa.gz gives ARPA.", required=True)
@click.option(
    "--prune",
    callback=numbers(r"\d{1,18}([, ]+\d{1,18})*", "0,0,1"),
    default="0",
    metavar="COUNTS",
    help="Drop n-grams seen at most this often: a count an order, the last repeating, as in 0,0,1.",
)
@reads_text
def train(
    source: Source, order: int, output: str, prune: tuple[int, ...], threads: int | None
) -> None:
    """Train a modified Kneser-Ney model on text files."""
    import ngramkit as nk
    from ngramkit.lm.model import is_arpa_name
    from ngramkit.storage.saveable import check_mappable

    if output == "-":
        raise InputError("a model cannot go to standard output; name a .ngk or .arpa file")
    if not is_arpa_name(output):
        check_mappable(output)
    tokenizer = source.tokenizer(nk.Tokenizer(punctuation=True))
    model = nk.LanguageModel.train(
        source.read(), order, prune=prune, tokenizer=tokenizer, threads=threads
    )
    model.save(output, threads=threads)
    facts = model.info()
    ngrams, tokens = sum(facts["ngrams"]), facts["corpus_tokens"]
    summary = f"{ngrams:,} n-grams up to order {order}, from {tokens:,} tokens"
    click.echo(printable(f"{output}: {summary}"), err=True)


@lm.command(cls=TextCommand)
@click.argument("model")
@writes_table
@reads_text
def score(
    model: str, source: Source, format_: str | None, output: str | None, threads: int | None
) -> None:
    """Give each text's log10 probability, sentence markers included."""
    import polars as pl

    format_ = table_format(format_, output)
    loaded = _load(model, output, source, threads)

    def frames() -> Iterator[pl.DataFrame]:
        for batch, scores in loaded.score_stream(source.read(), threads=threads):
            lines = pl.Series(batch.strings()).str.strip_suffix("\r")
            yield pl.DataFrame({"score": scores, "text": lines})
        yield pl.DataFrame(schema={"score": pl.Float64, "text": pl.String})  # for empty input

    write_frames(frames(), format_, output)


@lm.command(cls=TextCommand)
@click.argument("model")
@writes_table
@reads_text
def perplexity(
    model: str, source: Source, format_: str | None, output: str | None, threads: int | None
) -> None:
    """Measure how well a model predicts text files."""
    format_ = table_format(format_, output)
    write_record(
        _load(model, output, source, threads).evaluate(source.read(), threads=threads),
        format_,
        output,
    )


@lm.command()
@click.argument("model")
@writes_table
def info(model: str, format_: str | None, output: str | None) -> None:
    """Show a model's order, size, tokenizer and training."""
    format_ = table_format(format_, output)
    write_record(_load(model, output).info(), format_, output)


def _load(
    path: str, output: str | None, source: Source | None = None, threads: int | None = None
) -> "LanguageModel":
    """The model, with its own tokenizer unless options change that."""
    import ngramkit as nk

    check_output(output, path)
    model = nk.load(path, threads=threads)
    if not isinstance(model, nk.LanguageModel):
        raise InputError(f"{path} holds {model.KIND}, not a model; make one with 'lm train'")
    return model.with_tokenizer(source.tokenizer(model.tokenizer)) if source else model
