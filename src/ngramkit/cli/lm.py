"""`ngramkit lm`."""

import click

from ngramkit.cli.lm_filtering import filter_
from ngramkit.cli.lm_making import compare, convert, mix, prune, train
from ngramkit.cli.lm_using import complete, explain, generate, info, perplexity, score


@click.group(
    commands=[
        train, compare, mix, prune, convert, score, perplexity, filter_, explain, complete,
        generate, info,
    ]
)  # fmt: skip
def lm() -> None:
    """Train language models, and score, complete and generate text with them.

    A MODEL is a file saved by ngramkit, an ARPA file or, for scoring, a KenLM probing binary. A
    FILE is text, a table, HTML or a folder; it may be compressed, or - for standard input.
    """
