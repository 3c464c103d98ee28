"""`ngramkit lmplz`: KenLM's command line for training."""

import argparse
import os
from pathlib import Path
from typing import NoReturn

import click

from ngramkit.cli.lm_making import words_in_file
from ngramkit.cli.options import check_output
from ngramkit.cli.output import destination
from ngramkit.errors import InputError

_WITHOUT_EFFECT = "--minimum_block", "--sort_block", "--block_count", "--vocab_estimate"


class _Parser(argparse.ArgumentParser):
    """Click has no options with any number of values, such as `--prune 0 0 1`."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see 'ngramkit lmplz --help'")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise click.exceptions.Exit(status)


def _is_on(value: str) -> bool:
    return value.lower() not in ("0", "false", "no", "off")


def _parser() -> _Parser:
    parser = _Parser("ngramkit lmplz", description=lmplz.help)
    add = parser.add_argument
    add("-o", "--order", type=int, required=True)
    add("--text", default="-", metavar="FILE", help="default: standard input")
    add("--arpa", metavar="FILE", help="default: standard output")
    add("--prune", type=int, nargs="+", default=0, metavar="COUNT")
    add("--limit_vocab_file", metavar="FILE", help="prune the n-grams that hold other words")
    add("--discount_fallback", type=float, nargs="*", metavar="D", help="always on: 0.5 1 1.5")
    add("--interpolate_unigrams", type=_is_on, nargs="?", const=True, default=True, metavar="0|1")
    add("--vocab_pad", type=int, default=0, metavar="N")
    add("--skip_symbols", action="store_true", help="take <s>, </s> and <unk> for white space")
    add("--encoding", metavar="NAME", help="of the text; the model is in UTF-8")
    add("--threads", type=int, metavar="N")
    add("-S", "--memory", metavar="SIZE", help="such as 2G or 80%%; default: half of what is free")
    add("-T", "--temp_prefix", metavar="FOLDER", help="for the work that does not fit in that")
    for flag in _WITHOUT_EFFECT:
        add(flag, metavar="X", help="without effect")
    for flag in "--verbose_header", "--renumber":
        add(flag, action="store_true", help="without effect")
    return parser


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def lmplz(arguments: tuple[str, ...]) -> None:
    """Train a model from pretokenized text to ARPA, with the flags of KenLM's lmplz."""
    flags = _parser().parse_args(arguments)
    check_output(flags.arpa, *filter(None, (flags.text, flags.limit_vocab_file)))

    from ngramkit.lm.arpa_writer import write_arpa
    from ngramkit.lm.recipe import Recipe
    from ngramkit.lm.training import gather, train
    from ngramkit.reading.documents import read
    from ngramkit.resources.job import Job
    from ngramkit.text.tokenizer import Tokenizer

    given = flags.discount_fallback or []
    fallback = (given + given[-1:] * 2)[:3]
    if len(given) > 3 or not all(0 < value <= count for count, value in enumerate(fallback, 1)):
        raise InputError("--discount_fallback takes up to three discounts, at most 1, 2 and 3")
    recipe = Recipe(
        flags.order,
        options={"fallback": fallback} if fallback else {},
        prune=flags.prune,
        only_words=words_in_file(flags.limit_vocab_file) if flags.limit_vocab_file else None,
        least_vocabulary=flags.vocab_pad,
        interpolate_unigrams=flags.interpolate_unigrams,
        skip_symbols=flags.skip_symbols,
    )
    texts, tokenizer = (
        read(flags.text, format="lines", encoding=flags.encoding),
        Tokenizer.pretokenized(),
    )
    # As for lmplz, a number alone is in kibibytes, and the prefix may go on after its folder.
    memory = flags.memory and flags.memory + "K" * flags.memory[-1].isdigit()
    folder = flags.temp_prefix
    if folder and not Path(folder).is_dir() and not folder.endswith(("/", os.sep)):
        folder = Path(folder).parent
    with Job(memory, folder, threads=flags.threads) as job:
        index, vocabulary, _, _ = train(
            gather(job, texts, tokenizer, None, recipe), recipe, None, flags.threads
        )
    with destination(flags.arpa) as stream:
        write_arpa(index, vocabulary, tokenizer, stream, flags.threads)
