"""`ngramkit classify`."""

import json
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import (
    Command,
    keeps_columns,
    orders_option,
    writes_file,
    writes_table,
)
from ngramkit.cli.output import each_beside, table_format, texts_of, write_frames, write_text
from ngramkit.cli.reading import Source, TextCommand, reads_files, reads_text
from ngramkit.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from ngramkit.classify.classifier import Classifier
    from ngramkit.reading.batch import Batch

_METHODS = click.Choice(("linear", "bayes", "language-model"), case_sensitive=False)

_neutral = click.option(
    "--neutral",
    type=float,
    metavar="WIDTH",
    help="Answer neutral if the two best probabilities are closer than this, such as 0.2.",
)
_SETTINGS: list[Callable[[Command], Command]] = [
    click.option("--method", type=_METHODS, default="linear", help="Default: linear."),
    orders_option("-n", None, "The orders of word n-grams. Default: 1-2."),
    orders_option("--characters", None, "The orders of character n-grams. Default: 2-6."),
    click.option("--words-only", is_flag=True, help="No character n-grams: several times as fast."),
    _neutral,
    click.option(
        "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Default: 0."
    ),
]


def _makes_classifier(command: Command) -> Command:
    """Add the classifier's options, which the command gets as `classifier`."""

    @wraps(command)
    def with_classifier(source: Source, words_only: bool, **options: Any) -> None:
        import ngramkit as nk

        settings = {
            name: options.pop(name) for name in ("method", "n", "characters", "seed", "threads")
        }
        if words_only and settings["characters"]:
            raise InputError("--words-only and --characters exclude each other; pass one")
        if source.tokenizing:
            settings["tokenizer"] = source.tokenizer(nk.Tokenizer(punctuation=True))
        settings |= {"characters": False} if words_only else {}
        classifier = nk.Classifier(**settings, neutral=options.pop("neutral") or 0.0)
        command(source=source, classifier=classifier, **options)

    decorated = reads_text(with_classifier)
    for option in reversed(_SETTINGS):
        decorated = option(decorated)
    return decorated


@click.command(cls=TextCommand)
@writes_file("The classifier's file.", required=True)
@_makes_classifier
def train(source: Source, classifier: "Classifier", output: str) -> None:
    """Learn the labels of texts.

    The labels are a table's column, or the names of several files or of a folder's subfolders.
    """
    from ngramkit.storage.saveable import check_mappable

    if output == "-":
        raise InputError("a classifier cannot go to standard output; name a .ngk file")
    check_mappable(output)
    classifier.fit(source.read()).save(output)
    texts, classes = classifier.class_count_.sum(), len(classifier.classes_)
    click.echo(
        f"ngramkit: saved a classifier of {classes:,} classes, from {texts:,} texts", err=True
    )


@click.command(cls=TextCommand)
@click.option("--folds", type=int, metavar="K", help="Of cross-validation. Default: 5.")
@click.option(
    "--held-out", "share", type=float, metavar="SHARE", help="Or test once, on such as 0.2."
)
@click.option(
    "--test",
    multiple=True,
    metavar="FILE",
    help="Or test on this file. Repeat it for a file a class.",
)
@click.option("--compare/--no-compare", default=True, help="Try each method and n. Default: yes.")
@writes_table
@_makes_classifier
def evaluate(
    source: Source,
    classifier: "Classifier",
    folds: int | None,
    share: float | None,
    test: tuple[str, ...],
    compare: bool,
    format_: str | None,
    output: str | None,
) -> None:
    """Measure how well labels can be learned, and by which method and n.

    A table and JSON have all figures; the other formats have the comparison.
    """
    import ngramkit as nk

    format_, texts = table_format(format_, output), source.read()
    split = {"folds": folds, "held_out": share, "test": source.read_also(*test) if test else None}
    found = nk.evaluate(texts, None, classifier, **split, seed=classifier.seed, compare=compare)  # type: ignore[arg-type]
    if format_ in ("table", "json", "jsonl"):
        write_text(
            [str(found) if format_ == "table" else json.dumps(found.to_dict()), "\n"], output
        )
    else:
        write_frames([found.comparison], format_, output)


@click.command(cls=TextCommand)
@click.argument("model")
@_neutral
@click.option("--all", "everything", is_flag=True, help="Give each class's probability.")
@click.option("--explain", is_flag=True, help="Give the n-grams that decided.")
@click.option("--splitter", "split", metavar="NAME", help="The one that it was trained with.")
@keeps_columns
@writes_table
@reads_files
def predict(
    model: str,
    source: Source,
    neutral: float | None,
    everything: bool,
    explain: bool,
    keep: tuple[str, ...],
    format_: str | None,
    output: str | None,
    threads: int | None,
) -> None:
    """Label texts. A classifier of language models gives each class's perplexity too."""
    import polars as pl

    import ngramkit as nk
    from ngramkit.reading.batch import Batch

    format_ = table_format(format_, output)
    if not isinstance(loaded := source.load(model), nk.Classifier):
        raise InputError(f"{model} is no classifier; make one with: ngramkit classify train")
    loaded.set_params(threads=threads, **({} if neutral is None else {"neutral": neutral}))
    perplexities = loaded.perplexities() if loaded.method == "language-model" else None

    documents = source.read()

    def by_class(title: str, values: Any) -> list[pl.Series]:
        named = zip(loaded.classes_.tolist(), values.T, strict=True)
        return [pl.Series(f"{title} {label}", own, nan_to_null=True) for label, own in named]

    def frames() -> Iterator[pl.DataFrame]:
        found = loaded.predict_stream(documents)
        for batch, probabilities, known in chain(
            found, loaded.predict_batches([Batch.of_strings([])])
        ):
            labels = [*map(str, loaded.decide(probabilities, known).tolist())]
            columns = [
                pl.Series("label", labels, pl.String),
                pl.Series("probability", probabilities.max(axis=1)),
            ]
            columns += by_class("probability", probabilities) if everything else []
            columns += by_class("perplexity", perplexities(batch)) if perplexities else []
            columns += [_reasons(loaded, batch)] if explain else []
            yield pl.DataFrame([*columns, texts_of(batch)])

    write_frames(each_beside(frames(), documents.cells(*keep)), format_, output)


def _reasons(classifier: "Classifier", batch: "Batch") -> "pl.Series":
    import polars as pl

    return pl.Series(
        "because", [", ".join(own) for own in classifier.reasons(batch.strings())], pl.String
    )


@click.group(commands=[train, predict, evaluate])
def classify() -> None:
    """Train a classifier on labelled texts, label new ones, and measure how well it does.

    \b
      ngramkit classify evaluate reviews.csv
      ngramkit classify train reviews.csv -o reviews.ngk
      ngramkit classify predict reviews.ngk new.txt
    """
