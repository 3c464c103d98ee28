"""`ngramkit keywords` and `ngramkit sentiment`: something about each text."""

import click

from ngramkit.cli.lm_using import load_model
from ngramkit.cli.options import keeps_columns, orders_option, writes_table
from ngramkit.cli.output import beside, each_beside, table_format, texts_of, write_frames
from ngramkit.cli.reading import Source, TextCommand, reads_files, reads_text


@click.command(cls=TextCommand)
@click.option(
    "-k",
    "--top",
    "k",
    type=click.IntRange(min=1),
    default=5,
    metavar="K",
    help="For each text. Default: 5.",
)
@orders_option("-n", "1-2", "The order, or a range. Default: 1-2.")
@click.option("--generate", "model", metavar="MODEL", help="Let a language model go on from each.")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="For --generate.")
@keeps_columns
@writes_table
@reads_text
def keywords(
    source: Source,
    k: int,
    n: tuple[int, int],
    model: str | None,
    seed: int | None,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """List each text's n-grams of the highest TF-IDF. Texts are numbered from 1.

    No keyword begins or ends with a stop word, English by default, or holds a number.
    """
    import polars as pl

    import ngramkit as nk

    format_ = table_format(format_, output)
    writer = load_model(model, output, threads=threads) if model else None
    plain = nk.Tokenizer() if source.tokenizing.get("unit", "words") != "words" else None
    tokenizer = (
        source.tokenizer(plain)
        if plain
        else source.tokenizer(nk.Tokenizer(numbers="drop"), trim=True)
    )
    documents = source.read()
    found = nk.keywords(documents, k, n=n, tokenizer=tokenizer, threads=threads)
    rows = [(number, *pair) for number, own in enumerate(found, 1) for pair in own]
    frame = pl.DataFrame(rows, {"text": int, "keyword": str, "weight": float}, orient="row")
    if writer:
        seeds = [None if seed is None else seed + row for row in range(len(rows))]
        written = (writer.generate(row[1], seed=own) for row, own in zip(rows, seeds, strict=True))
        frame = frame.with_columns(generated=pl.Series([*written], dtype=pl.String))
    cells = documents.cells(*keep)
    write_frames(
        [beside(frame, cells[frame["text"] - 1] if cells.width else cells)], format_, output
    )


@click.command(cls=TextCommand)
@click.option(
    "--neutral",
    type=float,
    default=0.05,
    metavar="P",
    help="Neutral is between -P and P. Default: 0.05.",
)
@keeps_columns
@writes_table
@reads_files
def sentiment(
    source: Source,
    neutral: float,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """Rate English texts from -1 to 1 by a lexicon. With labels, `classify` does much better."""
    from ngramkit.classify.polarity import sentiment_stream

    format_, documents = table_format(format_, output), source.read()
    rated = (
        frame.with_columns(texts_of(one)) for one, frame in sentiment_stream(documents, neutral)
    )
    write_frames(each_beside(rated, documents.cells(*keep)), format_, output)
