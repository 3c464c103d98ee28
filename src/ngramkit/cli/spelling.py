"""`ngramkit spell`."""

from itertools import chain

import click

from ngramkit.cli.lm_making import words_in_file
from ngramkit.cli.lm_using import load_model
from ngramkit.cli.options import check_output, keeps_columns, writes_table
from ngramkit.cli.output import each_beside, table_format, write_frames, write_text
from ngramkit.cli.reading import Source, TextCommand, reads_files


@click.command(cls=TextCommand)
@click.option("--model", "--lm", metavar="MODEL", help="A language model, to correct by context.")
@click.option("--words", metavar="FILE", help="More words to know.")
@keeps_columns
@writes_table
@reads_files
def spell(
    source: Source,
    model: str | None,
    words: str | None,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """Correct the spelling of texts, and write them with their own line breaks.

    With --format or --keep, or -o and a table's extension, each text stands beside its correction.
    """
    import ngramkit as nk

    chosen = table_format(format_, output)
    check_output(output, *filter(None, [words]))
    loaded = load_model(model, output, threads=threads) if model else None
    speller = nk.Speller(loaded, words=words_in_file(words) if words else ())

    documents = source.read()
    pairs = speller.correct_stream(documents, threads=threads)
    if chosen == "table" and not format_ and not keep:
        ended = ("".join(f"{text}\n" for text in corrected) for _, corrected in pairs)
        write_text((lines.replace("\r\n", "\n") for lines in ended), output)
        return
    import polars as pl

    schema = {"text": pl.String, "corrected": pl.String}
    frames = (pl.DataFrame(pair, schema, orient="col") for pair in chain(pairs, [([], [])]))
    frames = (one.select(pl.all().str.strip_suffix("\r")) for one in frames)
    write_frames(each_beside(frames, documents.cells(*keep)) if keep else frames, chosen, output)
