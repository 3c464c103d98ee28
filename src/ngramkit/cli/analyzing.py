"""`ngramkit analyze`."""

from itertools import count
from pathlib import Path

import click

from ngramkit.cli.options import reads_numbers, writes_file
from ngramkit.cli.output import destination, write_text
from ngramkit.cli.reading import Source, TextCommand, reads_text
from ngramkit.runtime.terminal import printable

_OUR_MARK = b'<meta name="generator" content="ngramkit '


@click.command(cls=TextCommand)
@writes_file("The page to write. Default: report.html.")
@click.option(
    "--sum",
    "sums",
    multiple=True,
    metavar="COLUMN...",
    help="Add this up for each n-gram. Default: an export's clicks, cost and the like.",
)
@reads_numbers
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Default: 0.")
@reads_text
def analyze(
    source: Source,
    output: str | None,
    sums: tuple[str, ...],
    decimal: str | None,
    seed: int,
    threads: int | None,
) -> None:
    """Write one web page on what the texts say, and print a summary.

    It shows what was read, each label's frequent and distinctive n-grams, which n predicts the
    label best, phrases and topics, and the clicks and cost of search terms. It needs no network.
    """
    import ngramkit as nk
    from ngramkit.report.findings import check_page_name

    check_page_name(output or "")
    tokenizer, texts = source.tokenizer(nk.Tokenizer()), source.read(decimal=decimal)
    output, values = output or _free_name(texts.paths), texts.numbers(*sums) if sums else None
    report = nk.analyze(texts, sums=values, tokenizer=tokenizer, seed=seed, threads=threads)
    page = report.to_html().encode()
    with destination(output) as stream:
        stream.write(page)
    if output != "-":
        write_text([f"{report}\n\nThe report is in {printable(output)}\n"], None)


def _free_name(inputs: list[str]) -> str:
    """Without being asked, it replaces an earlier report and no other file."""

    def is_free(path: Path) -> bool:
        if not path.is_file():
            return not path.exists()
        with path.open("rb") as stream:
            return _OUR_MARK in stream.read(1024) and not any(
                Path(one).exists() and path.samefile(one) for one in inputs
            )

    names = ("report.html" if n == 1 else f"report-{n}.html" for n in count(1))
    return next(name for name in names if is_free(Path(name)))
