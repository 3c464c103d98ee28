"""`ngramkit count` and `ngramkit tokenize`."""

import click

from ngramkit.cli.options import Source, numbers, reads_text, writes_file, writes_table
from ngramkit.cli.output import destination, table_format, write_frames
from ngramkit.cli.terminal import printable
from ngramkit.errors import InputError

_DEFAULT_TOP = 20


@click.command()
@click.option(
    "-n",
    callback=numbers(r"\d{1,9}(-\d{1,9})?", "2 or 1-3"),
    default="1",
    metavar="N[-M]",
    help="The order, or a range such as 1-3. Default: 1.",
)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="K",
    help=f"How many of each order to list. Default: {_DEFAULT_TOP}.",
)
@click.option("--all", "everything", is_flag=True, help="List every n-gram.")
@writes_table
@reads_text
def count(
    source: Source,
    n: tuple[int, ...],
    top: int | None,
    everything: bool,
    format_: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """List the most frequent n-grams of text files.

    A FILE may be compressed, or - for standard input. With -o NAME.ngk, all counts are saved for
    ngramkit.load.
    """
    import ngramkit as nk

    if everything and top:
        raise InputError("--top and --all exclude each other; pass one")
    saving = output is not None and output.lower().endswith(".ngk")
    if saving and format_:
        raise InputError("a .ngk file is no table; leave out --format")
    format_ = table_format(format_, None if saving else output)
    tokenizer = source.tokenizer(nk.Tokenizer())
    counts = nk.count(
        source.texts, n[0] if len(n) == 1 else (n[0], n[1]), tokenizer=tokenizer, threads=threads
    )
    if output is not None and saving:
        counts.save(output)
        return
    import polars as pl

    frames = (counts.top(None if everything else top or _DEFAULT_TOP, n) for n in counts.orders)
    write_frames([pl.concat(frames)], format_, output)


@click.command()
@writes_file("Write to this file, which may be compressed.")
@reads_text
def tokenize(source: Source, output: str | None, threads: int | None) -> None:
    """Write text as tokens with spaces between them, a sentence a line.

    With --punctuation, it is the text as a language model reads it.
    """
    import ngramkit as nk
    from ngramkit.runtime.threads import map_ordered

    tokenizer = source.tokenizer(nk.Tokenizer())
    batches = source.texts.batches()
    with destination(output) as stream:
        on_terminal = output is None and stream.isatty()
        for text in map_ordered(tokenizer.rewrite, batches, threads):
            shown = "\n".join(map(printable, text.split("\n"))) if on_terminal else text
            stream.write(shown.encode())
            if on_terminal:
                stream.flush()
