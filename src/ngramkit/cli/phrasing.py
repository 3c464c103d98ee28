"""`ngramkit phrases` and `ngramkit topics`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import keeps_columns, writes_table
from ngramkit.cli.output import FORMATS, beside, destination, table_format, write_frames, write_text
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError

if TYPE_CHECKING:
    from ngramkit.phrases.model import Phrases

_SCORINGS = "npmi", "pmi", "log-likelihood", "t-score", "gensim"
_SHOWN = 120  # characters of a typical text
_COUNT = click.IntRange(min=1)


@click.command(cls=TextCommand)
@click.option("--top", type=_COUNT, default=30, metavar="K", help="How many to list. Default: 30.")
@click.option("--all", "everything", is_flag=True, help="List every phrase.")
@click.option(
    "--sort", type=click.Choice(("score", "count")), default="score", help="Default: score."
)
@click.option(
    "--join", is_flag=True, help="Write the texts, a line each, with their phrases joined."
)
@click.option("--model", metavar="FILE", help="Use the phrases that -o NAME.ngk saved.")
@click.option(
    "--scoring", type=click.Choice(_SCORINGS, case_sensitive=False), help="Default: npmi."
)
@click.option(
    "--threshold", type=float, metavar="X", help="A phrase scores above it. For npmi: 0.5."
)
@click.option("--min-count", type=_COUNT, metavar="N", help="Default: 5.")
@click.option("--max-words", type=int, metavar="N", help="Not counting connectors. Default: 4.")
@click.option(
    "--connectors",
    metavar="WORDS",
    help="Words with commas, or '', for within phrases only. Default: the language's stop words.",
)
@click.option(
    "--delimiter", metavar="MARK", help="Between the words of a joined phrase. Default: _."
)
@writes_table
@reads_text
def phrases(
    source: Source,
    top: int,
    everything: bool,
    sort: str,
    join: bool,
    model: str | None,
    format_: str | None,
    output: str | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Find words that belong together, such as new york or bank of england."""
    from ngramkit.storage.atomic import content_suffix

    suffix = content_suffix(output or "")[1:]
    saves = suffix == "ngk"
    if join and (saves or format_ or suffix in FORMATS):
        raise InputError("--join writes plain text; leave out --format, and name a .txt file")
    format_ = "table" if join or saves else table_format(format_, output)
    given = {name: value for name, value in options.items() if value is not None}
    if model and (given or not join):
        raise InputError("--model joins saved phrases in new texts; pass --join, and no settings")
    finder = _saved(model, source) if model else _finder(source, given)
    finder.threads = threads
    if join:
        lines = finder.lines(source.read(), fit=not model)
        if output in (None, "-") and sys.stdout.isatty():
            write_text((str(part, "utf-8") for part in lines), output)
        else:
            with destination(output) as stream:
                stream.writelines(lines)
    elif saves:
        finder.fit(source.read()).save(str(output))
    else:
        listed = finder.fit(source.read()).top(None if everything else top, sort=sort)
        if listed.is_empty():
            click.echo("ngramkit: no phrase was found; try a lower --min-count", err=True)
        write_frames([listed], format_, output)


def _finder(source: Source, given: dict[str, Any]) -> "Phrases":
    import ngramkit as nk

    if "connectors" in given:
        given["connector_words"] = given.pop("connectors").replace(",", " ").split()
    return nk.Phrases(**given, tokenizer=source.tokenizer(nk.Tokenizer()))


def _saved(path: str, source: Source) -> "Phrases":
    import ngramkit as nk

    if source.tokenizing.keys() - {"split"}:
        raise InputError("saved phrases have their own tokenizer; leave out its options")
    if not isinstance(loaded := source.load(path), nk.Phrases):
        raise InputError(f"{path} holds no phrases; save some with: ngramkit phrases -o NAME.ngk")
    return loaded


@click.command(cls=TextCommand)
@click.option(
    "-k", type=_COUNT, metavar="K", help="How many. Default: the most coherent, up to 20."
)
@click.option(
    "--method",
    type=click.Choice(("nmf", "lda"), case_sensitive=False),
    default="nmf",
    help="Default: nmf.",
)
@click.option("--terms", type=_COUNT, default=10, metavar="N", help="For each topic. Default: 10.")
@click.option("--phrases/--no-phrases", default=True, help="Take phrases as terms. Default: yes.")
@click.option("--documents", is_flag=True, help="List each text with its topic instead.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Default: 0.")
@keeps_columns
@writes_table
@reads_text
def topics(
    source: Source,
    documents: bool,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Find what the texts are about: each topic's terms, its coherence and a typical text."""
    import polars as pl

    import ngramkit as nk
    from ngramkit.runtime.terminal import printable

    format_, texts = table_format(format_, output), source.read()
    cells = texts.cells(*keep) if documents or keep else pl.DataFrame()
    found = nk.topics(texts, tokenizer=source.tokenizer(nk.Tokenizer()), **options)
    if documents or keep:
        named = found.topics.select("topic", terms=pl.col("terms").list.head(3).list.join(", "))
        listed = found.documents.join(named, "topic", "left", maintain_order="left")
        write_frames(
            [beside(listed.select("topic", "share", "terms", "text"), cells)], format_, output
        )
    elif format_ in ("json", "jsonl", "parquet"):
        write_frames([found.topics], format_, output)
    elif format_ != "table":
        write_frames([found.summary()], format_, output)
    else:
        lines = list[str]()
        for topic, size, coherence, terms, typical, _ in found.topics.rows():
            lines += (
                f"Topic {topic}: {size:,} texts, coherence {coherence:.2f}",
                f"  {', '.join(terms)}",
            )
            lines += *(f"  > {_shortened(text)}" for text in typical), ""
        write_text(["\n".join(map(printable, lines))], output)


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _SHOWN else f"{line[:_SHOWN]}…"
