"""The commands of `ngramkit lm` that use a model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import check_output, keeps_columns, writes_file, writes_table
from ngramkit.cli.output import (
    each_beside,
    table_format,
    texts_of,
    write_frames,
    write_record,
    write_text,
)
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError

if TYPE_CHECKING:
    from ngramkit.lm.model import LanguageModel


@click.command(cls=TextCommand)
@click.argument("model")
@keeps_columns
@writes_table
@reads_text
def score(
    model: str,
    source: Source,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """Give each text's log10 probability, sentence markers included."""
    import polars as pl

    format_ = table_format(format_, output)
    loaded, documents = load_model(model, output, source, threads), source.read()

    def frames() -> Iterator[pl.DataFrame]:
        for batch, scores in loaded.score_stream(documents, threads=threads):
            yield pl.DataFrame({"score": scores, "text": texts_of(batch)})
        yield pl.DataFrame(schema={"score": pl.Float64, "text": pl.String})  # for empty input

    write_frames(
        each_beside(frames(), documents.cells(*keep)) if keep else frames(), format_, output
    )


@click.command(cls=TextCommand)
@click.argument("model")
@writes_table
@reads_text
def perplexity(
    model: str, source: Source, format_: str | None, output: str | None, threads: int | None
) -> None:
    """Measure how well a model predicts text files."""
    format_ = table_format(format_, output)
    write_record(
        load_model(model, output, source, threads).evaluate(source.read(), threads=threads),
        format_,
        output,
    )


@click.command()
@click.argument("model")
@writes_table
def info(model: str, format_: str | None, output: str | None) -> None:
    """Show a model's order, size, tokenizer and training."""
    format_ = table_format(format_, output)
    write_record(load_model(model, output).info(), format_, output)


@click.command()
@click.argument("model")
@click.argument("text")
@click.option("--fragment", is_flag=True, help="Leave out the sentence markers.")
@writes_table
def explain(model: str, text: str, fragment: bool, format_: str | None, output: str | None) -> None:
    """Show each token's probability in TEXT, and the n-gram that it came from."""
    format_ = table_format(format_, output)
    chain = load_model(model, output).explain(text, bos=not fragment, eos=not fragment)
    if format_ == "table" and output is None:
        write_text([f"{chain}\n\n"], None)
    write_frames([chain.to_frame()], format_, output)


@click.command()
@click.argument("model")
@click.argument("text", default="")
@click.option(
    "-k",
    "--top",
    "k",
    type=click.IntRange(min=1),
    default=5,
    metavar="K",
    help="How many words. Default: 5.",
)
@click.option(
    "--all", "everything", is_flag=True, help="List the whole distribution, with <unk> and </s>."
)
@click.option("--prefix", default="", metavar="LETTERS", help="What is typed of the next word.")
@writes_table
def complete(
    model: str,
    text: str,
    k: int,
    everything: bool,
    prefix: str,
    format_: str | None,
    output: str | None,
) -> None:
    """List the likeliest words after TEXT."""
    import polars as pl

    format_, loaded = table_format(format_, output), load_model(model, output)
    if everything and not prefix:
        words = sorted(loaded.distribution(text).items(), key=lambda pair: (-pair[1], pair[0]))
    else:
        words = loaded.complete(text, 1 << 32 if everything else k, prefix=prefix)
    schema = {"word": pl.String, "probability": pl.Float64}
    write_frames([pl.DataFrame(words, schema, orient="row")], format_, output)


@click.command()
@click.argument("model")
@click.argument("prompt", default="")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many texts.")
@click.option("--seed", type=int, help="For the same texts every time.")
@click.option("--temperature", type=float, default=1, help="Below 1 is tamer, and above 1 wilder.")
@click.option("--top-k", type=int, metavar="K", help="Draw from the K best tokens only.")
@click.option("--top-p", type=float, metavar="P", help="Draw from the best that make up P only.")
@click.option("--sentences", type=int, default=1, metavar="N", help="In each text. Default: 1.")
@click.option(
    "--max-tokens", type=int, default=200, metavar="N", help="In each text. Default: 200."
)
@writes_file("Write to this file.")
def generate(
    model: str, prompt: str, count: int, seed: int | None, output: str | None, **sampling: Any
) -> None:
    """Draw texts from a model, a line each. They start with PROMPT."""
    import random

    loaded, more = load_model(model, output), random.Random(seed)
    seeds = (more.getrandbits(64) if number else seed for number in range(count))
    write_text((f"{loaded.generate(prompt, seed=own, **sampling)}\n" for own in seeds), output)


def load_model(
    path: str, output: str | None, source: Source | None = None, threads: int | None = None
) -> "LanguageModel":
    """The model, with its own tokenizer unless options change that."""
    import ngramkit as nk
    from ngramkit.lm.scoring_model import ScoringModel

    check_output(output, path)
    model: LanguageModel = nk.load(path, threads=threads)
    if not isinstance(model, ScoringModel):
        held = "counts" if isinstance(model, nk.NgramCounts) else f"a {model.KIND}"
        raise InputError(f"{path} holds {held}, not a model; make one with 'lm train'")
    return model.with_tokenizer(source.tokenizer(model.tokenizer)) if source else model
