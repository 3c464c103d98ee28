"""The commands of `ngramkit lm` that make a model."""

from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.lm_using import load_model
from ngramkit.cli.options import (
    Command,
    check_output,
    fractions,
    numbers,
    orders_option,
    uses_resources,
    uses_threads,
    writes_file,
    writes_table,
)
from ngramkit.cli.output import table_format, write_frames
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.errors import InputError
from ngramkit.runtime.terminal import printable

if TYPE_CHECKING:
    from ngramkit.lm.model import LanguageModel

_SMOOTHINGS = "kneser-ney, mle, add-k, interpolated, witten-bell, absolute, katz"

_writes_model = writes_file(
    "The model. A name ending in .arpa or .arpa.gz gives ARPA.", required=True
)


def _limits_words(command: Command) -> Command:
    rare, most = "Rarer words become <unk>.", "Keep only the N most frequent words."
    command = click.option("--max-words", type=int, metavar="N", help=most)(command)
    return click.option("--min-count", type=int, default=1, metavar="N", help=rare)(command)


@click.command(cls=TextCommand)
@click.option("-n", "--order", type=int, metavar="N", help="From 1 to 32. Default: 5.")
@_writes_model
@click.option(
    "--smoothing",
    default="kneser-ney",
    metavar="NAME",
    help=f"{_SMOOTHINGS} or stupid-backoff. Default: the first.",
)
@click.option("--k", type=float, help="For add-k. Default: 1.")
@click.option(
    "--lambdas",
    callback=fractions,
    metavar="WEIGHTS",
    help="For interpolated: from the top order down to the uniform one, as in 0.8,0.2 for -n 1.",
)
@click.option("--held-out", metavar="FILE", help="For interpolated: fit the weights to this text.")
@click.option("--discount", type=float, help="For absolute. Default: 0.75.")
@click.option("--alpha", type=float, help="For stupid-backoff. Default: 0.4.")
@click.option(
    "--prune",
    callback=numbers(r"\d{1,18}([, ]+\d{1,18})*", "0,0,1"),
    default="0",
    metavar="COUNTS",
    help="Drop n-grams seen at most this often: a count an order, the last repeating, as in 0,0,1.",
)
@_limits_words
@click.option("--vocabulary", metavar="FILE", help="Know the words in this file, and no others.")
@click.option("--weights", metavar="COLUMN", help="How many times each row of a table counts.")
@reads_text
@uses_resources
def train(
    source: Source,
    output: str,
    held_out: str | None,
    vocabulary: str | None,
    weights: str | None,
    resources: dict[str, Any],
    **options: Any,
) -> None:
    """Train a model on texts, or on counts that 'count -n 1-N -o NAME.ngk' has saved."""
    import ngramkit as nk
    from ngramkit.lm.model import check_expressible, is_arpa_name
    from ngramkit.lm.recipe import smoothing_name

    _check_model_name(output)
    if is_arpa_name(output):
        check_expressible(smoothing_name(options["smoothing"]))
    if all(name.lower().endswith(".ngk") for name in source.files):
        texts, tokenizer = _saved_counts(source, weights), None
    else:
        texts, tokenizer = source.read(), source.tokenizer(nk.Tokenizer(punctuation=True))
    model = nk.LanguageModel.train(
        texts,
        tokenizer=tokenizer,
        held_out=source.read_also(held_out) if held_out else None,
        vocabulary=words_in_file(vocabulary) if vocabulary else None,
        weights=texts.numbers(weights).to_series() if weights else None,
        **resources,
        **options,
    )
    _save(model, output, options["threads"], f", from {model.info()['corpus_tokens']:,} tokens")


def _saved_counts(source: Source, weights: str | None) -> Any:
    import ngramkit as nk

    parts = [nk.load(name) for name in source.files]
    if not all(isinstance(part, nk.NgramCounts) for part in parts):
        raise InputError("a model cannot be trained on a model; name texts or saved counts")
    if source.tokenizing or weights:
        raise InputError("saved counts are tokenized already; leave out the options for texts")
    return parts[0] if len(parts) == 1 else nk.NgramCounts.merge(parts)


def words_in_file(path: str) -> list[str]:
    from ngramkit.reading.lines import read_text
    from ngramkit.reading.sources import source_at

    return [word.decode() for word in read_text(source_at(path), None).encode().split()]


@click.command(cls=TextCommand)
@click.option("--held-out", required=True, metavar="FILE", help="The text to measure on.")
@orders_option("-n", "1-5", "The orders. Default: 1-5.")
@click.option("--smoothing", default=_SMOOTHINGS, metavar="NAMES", help=f"Default: {_SMOOTHINGS}.")
@_limits_words
@click.option("--plot", metavar="FILE", help="Also draw the perplexities, as .png or .svg.")
@writes_table
@reads_text
def compare(
    source: Source,
    held_out: str,
    n: tuple[int, int],
    smoothing: str,
    plot: str | None,
    format_: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Train a model for each order and smoother, and measure it on held-out text."""
    import ngramkit as nk
    from ngramkit.charts import chart_format

    format_, names = table_format(format_, output), smoothing.replace(",", " ").split()
    if plot:
        chart_format(plot)
    texts = source.read(), source.read_also(held_out)
    tokenizer = source.tokenizer(nk.Tokenizer(punctuation=True))
    frame = nk.compare(*texts, n, names, tokenizer=tokenizer, **options)
    if plot:
        nk.plot(frame, plot)
    write_frames([frame], format_, output)


@click.command()
@click.argument("models", nargs=-1, required=True, metavar="MODEL...")
@_writes_model
@click.option("--weights", callback=fractions, help="One a model, as in 0.7,0.3. Default: equal.")
@click.option("--held-out", metavar="FILE", help="Fit the weights to this text.")
@uses_threads
def mix(
    models: tuple[str, ...],
    output: str,
    weights: list[float] | None,
    held_out: str | None,
    threads: int | None,
) -> None:
    """Interpolate models into one."""
    import ngramkit as nk

    _check_model_name(output, *models, *filter(None, [held_out]))
    loaded = [load_model(name, output, threads=threads) for name in models]
    texts = nk.read(held_out) if held_out else None
    model = nk.LanguageModel.mix(loaded, weights, held_out=texts, threads=threads)
    shown = ", ".join(f"{weight:.3f}" for weight in model.info()["weights"])
    _save(model, output, threads, f", with the weights {shown}")


@click.command()
@click.argument("model")
@_writes_model
@click.option(
    "--threshold",
    type=float,
    default=0,
    help="Drop the n-grams that each raise the perplexity by less than this share, such as 1e-7.",
)
@click.option("--size", type=int, metavar="N", help="Keep at most N n-grams.")
@uses_threads
def prune(model: str, output: str, threshold: float, size: int | None, threads: int | None) -> None:
    """Make a model smaller, by relative entropy."""
    _check_model_name(output)
    loaded = load_model(model, output, threads=threads)
    smaller = loaded.prune(threshold, size=size, threads=threads)
    _save(smaller, output, threads, f", of {sum(loaded.info()['ngrams']):,}")


@click.command()
@click.argument("model")
@click.argument("target", required=False, metavar="[OUTPUT]")
@writes_file("The same as OUTPUT.")
@uses_threads
def convert(model: str, target: str | None, output: str | None, threads: int | None) -> None:
    """Write a model as .ngk, .arpa or .arpa.gz, by the name of OUTPUT."""
    if bool(target) == bool(output):
        raise InputError("name one output, as in: lm convert model.arpa model.ngk")
    _check_model_name(name := str(target or output))
    _save(load_model(model, name, threads=threads), name, threads)


def _check_model_name(output: str, *inputs: str) -> None:
    from ngramkit.lm.model import is_arpa_name
    from ngramkit.storage.saveable import check_mappable

    check_output(output, *inputs)
    if output == "-":
        raise InputError("a model cannot go to standard output; name a .ngk or .arpa file")
    if not is_arpa_name(output):
        check_mappable(output)


def _save(model: "LanguageModel", output: str, threads: int | None, more: str = "") -> None:
    model.save(output, threads=threads)
    summary = f"{sum(model.info()['ngrams']):,} n-grams up to order {model.order}{more}"
    click.echo(printable(f"{output}: {summary}"), err=True)
